import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { lowerAddress } from '../orchestrator/base/index.ts'
import { type Action, NATIVE } from '../orchestrator/model/index.ts'
import { DEV_APPROVER } from '../orchestrator/owner/index.ts'
import { readDraftAlone, scaffold, schemaRef, writeJsonFile } from '../orchestrator/workspace/index.ts'
import { usdcOn } from './base-contracts.ts'
import { approverKeyOf, createApproverToken, type DevApprover, keepApproverKey } from './dev-approver.ts'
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

const HELD_EXAMPLE = { 'actions/pay-vendor.json': payUsdc('vendor', '90 USDC') }

/** A sandbox for a person, with its example actions and what they should know. */
export type Dev = Sandbox & {
  actions: string[]
  notes: string[]
  paidApiUrl?: string
  approver?: DevApprover
}

/** Makes a folder a ready workspace on a new local chain. Policy and action files already there are kept. */
export async function startDev(
  options: Pick<SandboxOptions, 'dir' | 'port' | 'keeperhub' | 'node'>,
): Promise<Dev> {
  const dir = resolve(options.dir)
  await clearOldSandbox(dir)
  const person = approverKeyOf(dir)
  const { kept } = scaffold(dir, devPolicy(person.address))
  keepApproverKey(dir, person.key)
  const { chainId, names } = readDraftAlone(dir)
  const isApprover = names.labels.has(lowerAddress(person.address))
  const examples = { ...EXAMPLES, ...(isApprover && HELD_EXAMPLE) }
  for (const [name, action] of Object.entries(examples))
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
  if (!isApprover)
    notes.push(
      `To try an approval, list the approver as "${DEV_APPROVER}", and name it under a rule's "approval".`,
    )
  const token = await createApproverToken(dir).catch(async (error) => {
    await sandbox.stop()
    throw error
  })
  const api = await startPaidApi({ cheats: sandbox.cheats, chainId, payTo: API })
  const stop = (): Promise<void> => {
    api.close()
    return sandbox.stop()
  }
  const [actions, approver] = [Object.keys(examples), { ...person, token }]
  return { ...sandbox, actions, notes, approver, paidApiUrl: `${api.url}/weather`, stop }
}
