import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { type Action, NATIVE } from '../orchestrator/model/index.ts'
import { readDraftAlone, scaffold, schemaRef, writeJsonFile } from '../orchestrator/workspace/index.ts'
import { usdcOn } from './base-contracts.ts'
import { clearOldSandbox } from './marker.ts'
import { startPaidApi } from './paid-api/server.ts'
import { type Sandbox, type SandboxOptions, startSandbox } from './sandbox.ts'
import { API, approveUsdc, devPolicy, payUsdc, STRANGER, stockToken } from './world.ts'

const EXAMPLES: Record<string, Action> = {
  'actions/pay-usdc.json': payUsdc('treasury', '2.5 USDC'),
  'actions/pay-eth.json': { to: 'treasury', value: '0.0004 ETH' },
  'actions/approve.json': approveUsdc('exchange', '2 USDC'),
  'actions/pay-stranger.json': payUsdc(STRANGER, '2.5 USDC'),
}

/** A sandbox for a person, with its example actions and what they should know. */
export type Dev = Sandbox & { actions: string[]; notes: string[]; paidApiUrl?: string }

/** Makes a folder a ready workspace on a new local chain. Policy and action files already there are kept. */
export async function startDev(
  options: Pick<SandboxOptions, 'dir' | 'port' | 'keeperhub' | 'node'>,
): Promise<Dev> {
  const dir = resolve(options.dir)
  await clearOldSandbox(dir)
  const { kept } = scaffold(dir, devPolicy())
  const { chainId, names } = readDraftAlone(dir)
  for (const [name, action] of Object.entries(EXAMPLES))
    if (!existsSync(join(dir, name)))
      writeJsonFile(join(dir, name), { $schema: schemaRef('action', '..'), ...action })
  const sandbox = await startSandbox({
    ...options,
    dir,
    chainId,
    async stock(cheats, wallet) {
      const usdc = { name: 'USDC', address: usdcOn(chainId), decimals: 6 }
      for (const token of [usdc, ...names.tokens.values()])
        if (token === usdc || ![usdc.address, NATIVE].includes(token.address))
          await stockToken(cheats, wallet, '1000', token)
    },
  })
  const notes = kept.length > 0 ? [`Anchored as found, so the examples may not fit: ${kept.join(', ')}`] : []
  const api = await startPaidApi({ cheats: sandbox.cheats, chainId, payTo: API })
  const stop = (): Promise<void> => {
    api.close()
    return sandbox.stop()
  }
  return { ...sandbox, actions: Object.keys(EXAMPLES), notes, paidApiUrl: `${api.url}/weather`, stop }
}
