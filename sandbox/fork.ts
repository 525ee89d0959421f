import { cpSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { getAddress } from 'viem'
import { wireQuantity } from '../orchestrator/base/index.ts'
import { createRpc, parseNodeUrl } from '../orchestrator/chain/index.ts'
import type { Gate } from '../orchestrator/gate/index.ts'
import { InputError } from '../orchestrator/model/index.ts'
import { POLICY_FILE } from '../orchestrator/policy/index.ts'
import {
  CONFIG_FILE,
  readConfig,
  readDraft,
  SCHEMA_DIR,
  writeJsonSchemas,
} from '../orchestrator/workspace/index.ts'
import type { Dev } from './dev.ts'
import { type SandboxOptions, startSandbox } from './sandbox.ts'
import { copyHoldings } from './stand-in-wallet.ts'
import { throwawayDir } from './throwaway.ts'

/** `dir` is the real workspace. Only its `interlock.json` and its policy folder are read. */
export type ForkOptions = Pick<SandboxOptions, 'dir' | 'port' | 'keeperhub' | 'node'> &
  Pick<Gate, 'onProgress'> & { forkUrl: string }

/**
 * Rehearses a workspace's policy files on a fork, in a temporary folder. A throwaway key stands in for the wallet
 * and takes over its holdings, so the gate runs unchanged and nothing that it signs is valid for the real wallet.
 */
export async function startFork({ dir: real, onProgress, ...options }: ForkOptions): Promise<Dev> {
  const { safe, ...written } = readConfig(real)
  const config = { ...written, wallet: safe?.address ?? written.wallet }
  const { names } = readDraft(real, config.wallet)
  await assertChain(options.forkUrl, config.chainId)
  const dir = throwawayDir('fork')
  const policyDir = dirname(POLICY_FILE)
  cpSync(join(real, policyDir), join(dir, policyDir), { recursive: true, dereference: true })
  writeJsonSchemas(join(dir, SCHEMA_DIR))
  const notes = [
    `The wallet stands in for ${getAddress(config.wallet)}, with its ETH, its policy's ERC-20 balances and its allowances.`,
    'Budgets start empty. NFTs, a delegate, and positions that a protocol keeps by address are not carried over.',
    ...(safe ? ["The stand-in is a plain wallet, so the Safe's module is not rehearsed."] : []),
  ]
  const sandbox = await startSandbox({
    ...options,
    dir,
    chainId: config.chainId,
    stock: async (cheats, standIn) =>
      void notes.push(...(await copyHoldings(cheats, { config, names, standIn, onProgress }))),
  })
  return { ...sandbox, actions: [], notes }
}

/** The fork is given the workspace's chain id, which would hide a URL of another chain. */
async function assertChain(url: string, chainId: number): Promise<void> {
  parseNodeUrl(url, '--fork')
  const rpc = createRpc({ urls: [url] })
  const served = Number(await rpc.request('eth_chainId', [], wireQuantity).finally(rpc.close))
  if (served !== chainId)
    throw new InputError(
      '--fork',
      `${rpc.origin} serves chain ${served}, but ${CONFIG_FILE}: chainId is ${chainId}`,
      `Give a node of chain ${chainId}.`,
    )
}
