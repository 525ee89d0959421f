import { execFileSync } from 'node:child_process'
import { mkdirSync, rmSync } from 'node:fs'
import { resolve } from 'node:path'
import { type Hex, parseEther } from 'viem'
import { afterAll, expect, it, vi } from 'vitest'
import { reconcile } from '../../orchestrator/monitor/index.ts'
import { approvalRequest, approve, signApproval } from '../../orchestrator/owner/index.ts'
import { interlockOf, openWorkspace } from '../../orchestrator/workspace/index.ts'
import { assertTrailVerifies } from '../support/executor-checks.ts'
import { useChain } from '../support/workspace.ts'

// Runs the source of the last release from git, so it needs a clone with its history.

const RELEASE = '698ed9d'
const ROOT = resolve('cache/release')

const chain = await useChain()
mkdirSync(ROOT, { recursive: true })
afterAll(() => rmSync(ROOT, { recursive: true }))
const archive = execFileSync(
  'git',
  ['archive', RELEASE, 'orchestrator', 'generated', 'test/support', 'package.json'],
  { maxBuffer: 2 ** 28 },
)
execFileSync('tar', ['-x', '-C', ROOT], { input: archive })

it('a released workspace with an open step, a held action and a guarded wallet carries on', async () => {
  const support = await import(`${ROOT}/test/support/workspace.ts`)
  const { installGuard } = await import(`${ROOT}/orchestrator/admin/guard.ts`)
  const [treasury, approver] = [chain.newAddress(), await chain.newAccount()]
  const approval = { approvers: [approver.address], above: '0.5 ETH' }
  const old = await support.setUpWorkspace(chain, {
    policy: {
      addresses: { treasury },
      rules: [{ name: 'pay', to: ['treasury'], maxValue: '1 ETH', approval }],
    },
    invariants: { outflows: [{ asset: 'ETH', max: '1 ETH' }] },
  })
  const pay = (value: string) => ({ to: 'treasury', value, idempotencyKey: value })
  await installGuard(old.gate, { owner: old.owner.account, payer: async () => old.owner.account })
  const landed = await old.lands(pay('0.1 ETH'))
  const held = await old.send(pay('0.6 ETH'))
  old.gate.settings.waitMs = 0
  vi.spyOn(old.gate.executor, 'send').mockRejectedValue(new Error('the process died'))
  const open = await old.send(pay('0.2 ETH'))
  expect([held.status, open.code]).toEqual(['held', 'PENDING'])
  await old.close()

  const workspace = await openWorkspace({ dir: old.dir, env: old.env })
  const [{ gate }, interlock] = [workspace, interlockOf(workspace)]
  expect(await interlock.send(pay('0.2 ETH'))).toMatchObject({ id: open.id, status: 'executed' })
  expect(await interlock.send(pay('0.1 ETH'))).toMatchObject({ id: landed.id, status: 'executed' })
  const signature = await signApproval(approver.account, (await approvalRequest(gate, held.id)).request)
  const released = await approve(gate, held.id, signature)
  expect(released).toMatchObject({ status: 'executed' })
  const { to } = await chain.client.getTransaction({ hash: released.transactions[0]?.hash as Hex })
  expect(to).toBe(gate.wallet)
  expect(await interlock.check(pay('0.11 ETH'))).toMatchObject({ code: 'OUTFLOW_CAP' })
  expect(await chain.balanceOf('ETH', treasury)).toBe(parseEther('0.9'))
  expect(await interlock.status()).toMatchObject({ guarded: true, frozen: false, open: [] })
  expect(await reconcile(gate)).toMatchObject({ status: 'clean' })
  await assertTrailVerifies(gate)
  await interlock.close()
  await support.closeWorkspaces()
})
