import type { Address, Hex } from 'viem'
import { generatePrivateKey, privateKeyToAddress } from 'viem/accounts'
import { lowerAddress } from '../orchestrator/base/index.ts'
import type { Registries } from '../orchestrator/chain/index.ts'
import { planPolicyAnchor, submit } from '../orchestrator/owner/index.ts'
import { deployWorkspace, openUndeployed } from '../orchestrator/workspace/index.ts'

/** A fresh key. */
export function newKey(): { key: Hex; address: Address } {
  const key = generatePrivateKey()
  return { key, address: lowerAddress(privateKeyToAddress(key)) }
}

/** Deploys the registries for a workspace, affirms its wallet and anchors its policy. */
export async function govern(dir: string, ownerKey: Hex): Promise<Registries> {
  // Not the process's environment, which may name a real node, database or key.
  const workspace = await openUndeployed({ dir, env: { INTERLOCK_OWNER_KEY: ownerKey } })
  const { gate, keys } = workspace
  try {
    const { registries } = await deployWorkspace(workspace)
    await submit(gate, (await planPolicyAnchor(gate)).calls, await keys.need('owner'))
    return registries
  } finally {
    await workspace.close()
  }
}
