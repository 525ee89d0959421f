import type { Address, LocalAccount } from 'viem'
import type { Registries } from '../chain/index.ts'
import { type AdminIntent, findDeployed, type Gate, sendAdmin } from '../gate/index.ts'
import { startLedger } from '../ledger/index.ts'
import { InputError } from '../model/index.ts'

/** Who governs a set of registries. The zero address means no guardian. */
export type Roles = { owner: Address; guardian: Address }

/** Refuses a role for the wallet, which could then loosen or sidestep its own rules. */
export function assertNotWallet(gate: Gate, role: keyof Roles, address: Address): void {
  if (address === gate.sender)
    throw new InputError(
      `the ${role}`,
      'is the wallet itself',
      `Give the ${role} a key or a Safe of its own.`,
    )
}

function creationOf(contract: keyof Registries, { owner, guardian }: Roles): AdminIntent {
  return { contract, functionName: 'constructor', args: contract === 'auditAnchor' ? [] : [owner, guardian] }
}

/** Whether the gate's registries are those of a deployment, with these roles, that did not run to its end. */
export async function isDeploymentUnfinished(gate: Gate, roles: Roles): Promise<boolean> {
  return (await findDeployed(gate, creationOf('freezeSwitch', roles))) === gate.registries.freezeSwitch
}

/**
 * Deploys the three registries, or those that an interrupted run left undone. `payer` only pays for that, and gets
 * no role by it. Call `forgetAdmin` once their addresses are safe.
 */
export async function deployRegistries(gate: Gate, payer: LocalAccount, roles: Roles): Promise<Registries> {
  assertNotWallet(gate, 'owner', roles.owner)
  assertNotWallet(gate, 'guardian', roles.guardian)
  await startLedger(gate.ledger, gate.chainId, gate.sender)
  const deploy = async (contract: keyof Registries): Promise<Address> =>
    (await sendAdmin(gate, payer, creationOf(contract, roles), { isResumable: true })).created as Address
  return {
    freezeSwitch: await deploy('freezeSwitch'),
    policyRegistry: await deploy('policyRegistry'),
    auditAnchor: await deploy('auditAnchor'),
  }
}
