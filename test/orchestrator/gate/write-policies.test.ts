import { type LocalAccount, maxUint256, parseEther, type TransactionSerializable } from 'viem'
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest'
import { verifyTrail } from '../../../orchestrator/audit/index.ts'
import { timeAt } from '../../../orchestrator/chain/index.ts'
import { signingQueue } from '../../../orchestrator/gate/lifecycle/sign.ts'
import { type Action, createInterlock, type WritePolicy } from '../../../orchestrator/index.ts'
import { storeLines } from '../../../orchestrator/ledger/index.ts'
import { explainDecision } from '../../../orchestrator/servers/outcome.ts'
import type { InsightStandIn } from '../../../sandbox/insight.ts'
import { STRANGER } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import {
  BAD_EVIDENCE,
  insightSettings,
  ROUTER,
  startMarketInsight,
  swapAction,
  swapPolicy,
} from '../../support/price.ts'
import { deployProtocols, type Protocols } from '../../support/protocols.ts'
import { setUpTrader, type Trader } from '../../support/trading.ts'
import { approve, closeWorkspaces, transfer, useChain } from '../../support/workspace.ts'

const AMOUNT = '0.1 WETH'
const SWAP = swapAction({ amountIn: AMOUNT, minOut: '198.5 USDC' })
const ALLOW = { decision: 'allow', code: 'OK' } as const

const chain = await useChain()
let p: Protocols
let insight: InsightStandIn

beforeAll(async () => {
  p = await deployProtocols(chain)
  insight = await startMarketInsight(p)
})
afterEach(() => {
  insight.faults = {}
  vi.restoreAllMocks()
})
afterAll(async () => {
  await closeWorkspaces()
  await insight.close()
})

async function trader(settings: object = {}, { mode = 'enforce', guarded = false } = {}): Promise<Trader> {
  const hook = 'kind' in settings ? settings : { insight: insightSettings(insight), ...settings }
  const { writePolicy } = swapPolicy(p, hook, mode)
  const env = { INSIGHT_API_KEY: insight.apiKey }
  const w = await setUpTrader(chain, p, { extra: { writePolicy }, env, guarded })
  await w.lands(approve('WETH', 'router', '1 WETH'))
  return w
}

const evidenceOf = async (w: Trader, phase: string) =>
  (await w.trail())
    .filter(({ type }) => type === 'evidence')
    .map(({ payload }) => payload as { phase: string })
    .filter((payload) => payload.phase === phase)

describe('enforce', () => {
  let w: Trader
  beforeAll(async () => {
    w = await trader({ timeoutMs: 2_000, insight: { ...insightSettings(insight), executionReceipts: true } })
  })

  test('the swap lands on PASS, and the trail holds intent, receipt and transaction together', async () => {
    const { intentHash, transactions, writePolicy } = await w.lands(SWAP)
    expect(writePolicy).toMatchObject([{ policy: 'price-safety', decision: 'allow', code: 'PRICE_OK' }])
    const signed = { signature: expect.stringMatching(/^0x/) }
    expect(await evidenceOf(w, 'after')).toMatchObject([
      {
        record: {
          intentHash,
          txHash: transactions[0]?.hash,
          evidence: { insight: { source: signed, destination: signed } },
          executionReceipt: signed,
        },
      },
    ])
  })

  test.each(BAD_EVIDENCE)('$name never reaches the executor', async ({ faults, code }) => {
    const [send, prepare] = [
      vi.spyOn(w.gate.account.executor, 'send'),
      vi.spyOn(w.gate.account.executor, 'prepare'),
    ]
    insight.faults = faults
    const decision = await w.refuses({ ...SWAP, safetyContext: { verdict: 'PASS' } }, 'invariants', code)
    expect(decision.writePolicy).toMatchObject([{ decision: 'block', code }])
    expect([send.mock.calls, prepare.mock.calls]).toEqual([[], []])
  })

  test('other calls ask for no evidence, and the command line reports a block', async () => {
    insight.faults = { signed: { verdict: 'DANGER' } }
    expect((await w.lands(transfer('USDC', 'payee', '1 USDC'))).writePolicy).toBeUndefined()
    const { code, json } = await runCli(['send', '-', '--json'], { ...w, input: JSON.stringify(SWAP) })
    expect([code, json]).toMatchObject([3, { code: 'ORACLE_VERDICT', writePolicy: [{ decision: 'block' }] }])
  })

  test('a pool that was pushed off the price is refused, whatever minimum is asked', async () => {
    const id = await chain.client.snapshot()
    await chain.write(p.weth, 'approve(address,uint256)', [p.swapRouter, maxUint256])
    await chain.write(p.swapRouter, ROUTER.exactInputSingle, [
      [p.weth, p.usdc, 3000, STRANGER, parseEther('50'), 0n, 0n],
    ])
    await w.refuses(SWAP, 'simulate', 'WOULD_REVERT')
    await w.refuses(
      swapAction({ amountIn: AMOUNT, minOut: '175 USDC' }),
      'invariants',
      'PRICE_OUT_OF_TOLERANCE',
    )
    await w.refuses(swapAction({ amountIn: AMOUNT, minOut: '0' }), 'effect', 'NO_MINIMUM_OUTPUT')
    await chain.client.revert({ id })
  })

  test('every receipt in the trail verifies again offline, and no API key is in it', async () => {
    const report = await verifyTrail({ lines: storeLines(w.gate.ledger) })
    expect(report).toMatchObject({ ok: true, problems: [] })
    expect(report.evidenceChecked).toBeGreaterThan(BAD_EVIDENCE.length)
    expect(JSON.stringify(await w.trail())).not.toContain(insight.apiKey)
  })
})

describe('between the check and the signature', () => {
  let w: Trader
  beforeAll(async () => {
    w = await trader()
  })

  test('evidence that expires is not signed on', async () => {
    const validUntil = timeAt((await chain.client.getBlock()).timestamp) + 15
    insight.faults = { signed: { validUntil } }
    const prepare = vi.spyOn(w.gate.account.executor, 'prepare')
    const authorizations = async () => (await w.trail()).filter(({ type }) => type === 'authorization').length
    const before = await authorizations()
    // Time passes while signing waits its turn, as it would behind a slow hardware signer.
    void signingQueue(w.gate)(async () => {
      await vi.waitUntil(async () => (await authorizations()) > before, 60_000)
      vi.spyOn(Date, 'now').mockReturnValue((validUntil + 1) * 1000)
    })
    const decision = await w.refuses(SWAP, 'execute', 'EVIDENCE_EXPIRED')
    expect(decision.writePolicy).toMatchObject([{ decision: 'allow' }])
    expect(prepare).not.toHaveBeenCalled()
  })

  test.each<Partial<TransactionSerializable>>([
    { chainId: 1 },
    { to: STRANGER },
    { value: 1n },
    { data: '0x12345678' },
  ])('a signer that changes %o has nothing sent', async (change) => {
    const honest = w.wallet.account
    const account: LocalAccount = {
      ...honest,
      signTransaction: (fields) =>
        honest.signTransaction({ ...fields, ...change } as TransactionSerializable),
    }
    const interlock = await createInterlock({ dir: w.dir, env: w.env, account })
    const decision = await interlock.send(SWAP).finally(interlock.close)
    expect(decision).toMatchObject({ status: 'blocked', code: 'INTENT_CHANGED', transactions: [] })
    expect(await chain.nonce(w.wallet.address)).toBe(1)
  })
})

describe('in a bundle', () => {
  const calls = [approve('WETH', 'shop', '0.1 WETH'), SWAP]

  test.each([false, true])('each call passes its hook before any is signed, guarded %s', async (guarded) => {
    const w = await trader({}, { guarded })
    const giveaway = swapAction({ amountIn: AMOUNT, minOut: '1 USDC' })
    const refused = await w.refuses({ calls: [...calls, giveaway] }, 'invariants', 'PRICE_OUT_OF_TOLERANCE')
    expect(refused.writePolicy).toMatchObject([
      { callIndex: 1, decision: 'allow' },
      { callIndex: 2, decision: 'block' },
    ])
    const { transactions, writePolicy } = await w.lands({ calls })
    expect(writePolicy).toMatchObject([{ callIndex: 1, decision: 'allow' }])
    expect(await evidenceOf(w, 'after')).toMatchObject([{ record: { txHash: transactions.at(-1)?.hash } }])
  })

  test('evidence that turns bad after the first step stops the rest, and the decision shows it', async () => {
    const w = await trader()
    const { send } = w.gate.account.executor
    vi.spyOn(w.gate.account.executor, 'send').mockImplementation((...args) => {
      insight.faults = { signed: { verdict: 'DANGER' } }
      return send(...args)
    })
    expect(await w.send({ calls })).toMatchObject({
      status: 'partial',
      code: 'ORACLE_VERDICT',
      writePolicy: [{ callIndex: 1, decision: 'block' }],
    })
    expect(await chain.allowance(p.weth, w.wallet.address, w.shop)).toBe(0n)
  })
})

test('warn attaches the finding and lets the swap land', async () => {
  const w = await trader({}, { mode: 'warn' })
  insight.faults = { signed: { verdict: 'DANGER' } }
  const { writePolicy, warnings } = await w.lands({ ...SWAP, safetyContext: { note: 'urgent' } })
  expect(writePolicy).toMatchObject([{ mode: 'warn', decision: 'block', safetyContext: { note: 'urgent' } }])
  expect(warnings.join()).toContain('price-safety')
})

test('an exit stays open without evidence, down to its floor', async () => {
  const w = await trader({ exits: [{ sell: 'WETH', buy: 'USDC', floor: '1500 USDC' }] })
  insight.faults = { status: 500 }
  const exit = (minOut: string): Action => swapAction({ amountIn: AMOUNT, minOut })
  await w.refuses(exit('149.999999 USDC'), 'invariants')
  expect((await w.lands(exit('150 USDC'))).writePolicy).toMatchObject([{ code: 'EXIT_WITHIN_FLOOR' }])
  expect(await verifyTrail({ lines: storeLines(w.gate.ledger) })).toMatchObject({ ok: true })
})

test('a registered hook decides, and its failing afterWrite is recorded and changes nothing', async () => {
  const w = await trader({ kind: 'registered' })
  await w.refuses(SWAP, 'invariants', 'HOOK_UNAVAILABLE')
  const hook = {
    beforeWrite: vi.fn<WritePolicy['beforeWrite']>(() => ALLOW),
    afterWrite: vi.fn().mockRejectedValue(new Error('the archive is down')),
  }
  hook.beforeWrite.mockReturnValueOnce({ decision: 'block', code: 'NOT_TODAY' })
  const interlock = await createInterlock({ dir: w.dir, env: w.env, writePolicies: { 'price-safety': hook } })
  expect(await interlock.send(SWAP)).toMatchObject({ status: 'blocked', code: 'NOT_TODAY' })
  // Unlike the line's answer of the same name, this is a verdict.
  hook.beforeWrite.mockReturnValueOnce({ decision: 'block', code: 'BUSY' })
  const busy = await interlock.send(SWAP)
  expect(busy).toMatchObject({ stage: 'invariants', code: 'BUSY' })
  expect(explainDecision(busy)).toContain('refused this at the invariants stage')
  expect((await w.trail()).findLast(({ type }) => type === 'decision')?.payload).toMatchObject({
    id: busy.id,
  })
  const { status, intentHash, transactions } = await interlock.send(SWAP).finally(interlock.close)
  expect(status).toBe('executed')
  expect(hook.beforeWrite).toHaveBeenLastCalledWith(expect.objectContaining({ to: p.swapRouter, intentHash }))
  expect(hook.afterWrite.mock.calls).toMatchObject([[{ intentHash, txHash: transactions[0]?.hash }]])
  expect(await evidenceOf(w, 'after')).toMatchObject([
    { record: { error: expect.stringContaining('archive') } },
  ])
})
