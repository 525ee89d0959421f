import { existsSync, readFileSync } from 'node:fs'
import { type Hex, zeroHash } from 'viem'
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest'
import { lowerAddress } from '../../../orchestrator/base/index.ts'
import { createRpc } from '../../../orchestrator/chain/index.ts'
import {
  assertReviewHolds,
  type Call,
  callsIntent,
  type PolicyResult,
} from '../../../orchestrator/model/index.ts'
import { writeReviewSchema } from '../../../orchestrator/model/review.ts'
import {
  assertAuthentic,
  executionReceiptSchema,
} from '../../../orchestrator/policy/evidence/insight-receipt.ts'
import {
  checkReceiptSchema,
  createHooks,
  evaluatedHash,
  type Hooks,
  receiptDigest,
  requestDigest,
  reverifyRecord,
  reverifyResult,
} from '../../../orchestrator/policy/index.ts'
import type { TrustedKey } from '../../../orchestrator/policy/price-settings.ts'
import type { InsightStandIn } from '../../../sandbox/insight.ts'
import { calldata } from '../../support/chain.ts'
import {
  BAD_EVIDENCE,
  etherSwapAction,
  insightSettings,
  ROUTER,
  startMarketInsight,
  swapAction,
  swapData,
  swapPolicy,
} from '../../support/price.ts'
import { compile, HEAD, intentOf, MARKET, WALLET } from './rig.ts'

const TX: Hex = `0x${'77'.repeat(32)}`
let insight: InsightStandIn
let hooks: Hooks

// Insight needs no node, so this client is never used.
const hooksWith = (insightApiKey?: string) =>
  createHooks({ rpc: createRpc({ urls: [insight.url] }), dir: '.', insightApiKey })

beforeAll(async () => {
  insight = await startMarketInsight(MARKET)
  hooks = hooksWith(insight.apiKey)
})
afterAll(() => insight.close())
beforeEach(() => {
  insight.faults = {}
  insight.requests.length = 0
})

async function check(
  action: object = swapAction(),
  { mode = 'enforce', trust = {}, settings = {}, using = hooks } = {},
) {
  const timeoutMs = insight.faults.hang ? 100 : 20_000
  const policy = compile(
    swapPolicy(MARKET, { insight: { ...insightSettings(insight), ...trust }, timeoutMs, ...settings }, mode),
  )
  const intent = intentOf(policy, action)
  const review = await using.beforeWrite(policy, intent, { head: HEAD, safetyContext: { verdict: 'PASS' } })
  expect(writeReviewSchema.parse(review)).toEqual(review)
  expect(JSON.stringify(review)).not.toContain(insight.apiKey)
  return { policy, intent, review, result: review.results[0] as PolicyResult }
}

const multicall = (...calls: Hex[]) => ({ to: 'router', data: calldata(ROUTER.multicall, [calls]) })

describe('price-safety on Insight', () => {
  it('allows a fair swap on a receipt for each asset, sized in dollars', async () => {
    const { review, result, intent } = await check()
    expect(review).toMatchObject({ warnings: [], results: [{ decision: 'allow', code: 'PRICE_OK' }] })
    expect(result.evidence).toMatchObject({
      insight: {
        source: { data: { tradeAmountUsd: 2_000e6, consensusPrice: 2_000e8 } },
        destination: { data: { tradeAmountUsd: 2_000e6, consensusPrice: 1e8 } },
      },
    })
    expect(() => assertReviewHolds(review, intent.hash, result.checkedAt)).not.toThrow()
  })

  it('asks about ETH, not WETH, when ETH pays', async () => {
    const { result } = await check(etherSwapAction())
    expect(result).toMatchObject({
      decision: 'allow',
      evidence: { insight: { source: { data: { sourceAssetId: 'eip155:84532/slip44:60' } } } },
    })
  })

  it.each(BAD_EVIDENCE)('refuses $name', async ({ faults, code }) => {
    insight.faults = faults
    const { review, result, intent } = await check()
    expect([result.decision, review.refusal?.code]).toEqual(['block', code])
    expect(() => assertReviewHolds(review, intent.hash, 0)).toThrow(review.refusal?.reason)
    expect(insight.requests).not.toContain('/moved')
  })

  it('refuses a key outside its window, and a missing or unusable API key', async () => {
    const keys = [{ address: insight.signers.attester, validUntil: '2020-01-01' }]
    expect((await check(swapAction(), { trust: { keys } })).review.refusal?.code).toBe(
      'EVIDENCE_KEY_OUTSIDE_WINDOW',
    )
    for (const key of [undefined, 'ins_wrong_key', `${insight.apiKey}\nx`])
      expect((await check(swapAction(), { using: hooksWith(key) })).review.refusal?.code).toBe(
        'EVIDENCE_UNAVAILABLE',
      )
  })

  it('holds the tolerance to the base unit, and blocks a minimum of zero', async () => {
    const codeFor = async (minOut: string) => (await check(swapAction({ minOut }))).result.code
    expect(await codeFor('1980 USDC')).toBe('PRICE_OK')
    expect(await codeFor('1979.999999 USDC')).toBe('PRICE_OUT_OF_TOLERANCE')
    expect(await codeFor('0')).toBe('NO_MINIMUM_OUTPUT')
  })

  it('takes a coarse price at its worse end', async () => {
    insight.faults = { only: 'WETH', signed: { consensusPrice: 50 } }
    const codeFor = async (minOut: string) =>
      (await check(swapAction({ amountIn: '100000000 WETH', minOut }))).result.code
    expect(await codeFor('50 USDC')).toBe('PRICE_OUT_OF_TOLERANCE')
    expect(await codeFor('50.49 USDC')).toBe('PRICE_OK')
  })

  it('warns on CAUTION', async () => {
    insight.faults = { only: 'USDC', signed: { verdict: 'CAUTION' } }
    const { review } = await check()
    expect(review.refusal).toBeUndefined()
    expect(review.warnings).toEqual(['write policy "price-safety": Insight says CAUTION for USDC'])
  })

  it('never blocks in warn, and asks nothing when off or off target', async () => {
    insight.faults = { signed: { verdict: 'BLOCK' } }
    const warned = await check(swapAction(), { mode: 'warn' })
    expect(warned.review).toMatchObject({
      warnings: [expect.stringContaining('BLOCK')],
      results: [{ decision: 'block' }],
    })
    expect(() => assertReviewHolds(warned.review, warned.intent.hash, 2 ** 40)).not.toThrow()
    insight.requests.length = 0
    expect((await check(swapAction(), { mode: 'off' })).review.results).toEqual([])
    expect(
      (await check({ to: 'USDC', function: 'transfer(address,uint256)', args: ['router', 1] })).review
        .results,
    ).toEqual([])
    expect(insight.requests).toEqual([])
  })

  it('sees a listed swap inside a multicall, and refuses what it cannot read', async () => {
    const poor = await check(multicall(swapData(MARKET, WALLET, { minOut: 1n })))
    expect(poor.review.refusal?.code).toBe('PRICE_OUT_OF_TOLERANCE')
    const unread = [
      swapAction({ amountIn: '0' }),
      multicall(swapData(MARKET, WALLET), '0x12345678'),
      { to: 'router', data: swapData(MARKET, WALLET).slice(0, 74) },
    ]
    for (const action of unread) {
      const { result, review } = await check(action)
      expect([result.decision, review.refusal?.code]).toEqual(['not-evaluated', 'CALLDATA_NOT_UNDERSTOOD'])
    }
    const other = await check({ to: 'router', function: ROUTER.refundETH })
    expect([other.result.decision, other.review.refusal]).toEqual(['not-evaluated', undefined])
  })

  it('refuses at signing after expiry, or after any change to the intent', async () => {
    const { review, result, intent } = await check()
    const expiresAt = result.expiresAt as number
    expect(() => assertReviewHolds(review, intent.hash, expiresAt)).not.toThrow()
    expect(() => assertReviewHolds(review, intent.hash, expiresAt + 1)).toThrow(/expired/)
    const call = intent.calls[0] as Call
    const changes = [{ to: MARKET.dai }, { value: 1n }, { data: swapData(MARKET, WALLET, { minOut: 1n }) }]
    const changed = [
      callsIntent(1, WALLET, [call]),
      ...changes.map((change) => callsIntent(84532, WALLET, [{ ...call, ...change }])),
    ]
    for (const { hash } of changed) expect(() => assertReviewHolds(review, hash, 0)).toThrow(/not what/)
  })

  it('keeps a configured exit open within its floor, in its direction only', async () => {
    const settings = { exits: [{ sell: 'WETH', buy: 'USDC', floor: '1500 USDC' }] }
    for (const faults of [{ hang: true }, { signed: { verdict: 'BLOCK' } }]) {
      insight.faults = faults
      const { review, result, policy } = await check(swapAction({ minOut: '1500 USDC' }), { settings })
      expect([result.code, review.refusal]).toEqual(['EXIT_WITHIN_FLOOR', undefined])
      expect(await reverifyResult(policy, result, result.checkedAt)).toBeUndefined()
    }
    const entry = { ...swapAction(), args: [['USDC', 'WETH', 3000, 'self', '2000 USDC', '1 WETH', 0]] }
    for (const action of [swapAction({ minOut: '1499.999999 USDC' }), entry])
      expect((await check(action, { settings })).review.refusal?.code).toBe('ORACLE_VERDICT')
  })
})

describe('the trail', () => {
  const edited = <T>(value: T, from: string, to: string): T =>
    JSON.parse(JSON.stringify(value).replaceAll(from, to))

  it('re-verifies a result offline, and finds an edit', async () => {
    const { policy, result } = await check()
    const verify = (stored: PolicyResult, later = 0) =>
      reverifyResult(policy, stored, result.checkedAt + later)
    expect(await verify(result)).toBeUndefined()
    expect(await verify(result, 700)).toMatch(/expired/)
    expect(await verify(edited(result, '"participantCount":5', '"participantCount":9'))).toMatch(/signature/)
    expect(await verify(edited(result, '"1985000000"', '"1"'))).toMatch(/at least 1980 USDC/)
    expect(await verify(edited(result, '"insight"', '"other"'))).toMatch(/missing/)
  })

  it('records an execution receipt, or the failure to get one', async () => {
    const { policy, review, intent, result } = await check(swapAction(), {
      trust: { executionReceipts: true },
    })
    const recordOf = async () => (await hooks.afterWrite(policy, review, { callIndex: 0, txHash: TX }))[0]
    const record = await recordOf()
    expect(record).toMatchObject({
      intentHash: intent.hash,
      txHash: TX,
      evidence: result.evidence,
      executionReceipt: { data: { txHash: TX } },
    })
    expect(await reverifyRecord(policy, record)).toBeUndefined()
    expect(await reverifyRecord(policy, { ...(record as object), txHash: zeroHash })).toMatch(/another trade/)
    insight.faults = { status: 503 }
    expect(await recordOf()).toMatchObject({ txHash: TX, error: 'Insight answered HTTP 503 INTERNAL_ERROR' })
    insight.faults = { signer: 'sample' }
    expect(await recordOf()).toMatchObject({ error: expect.stringContaining('sample key') })
  })
})

const DATA = new URL('../../../../shared/data/insight/', import.meta.url)

describe.skipIf(!existsSync(DATA))(
  'signatures by the real keys (skipped without ../shared/data/insight)',
  () => {
    const read = (name: string) => JSON.parse(readFileSync(new URL(`${name}.json`, DATA), 'utf8'))
    // The sample key is pinned here as if it were an attester.
    const published = (): TrustedKey[] =>
      read('oracle-keys').public_keys.map(
        (key: { public_key: string; validFrom: string; validUntil: string | null }) => ({
          address: lowerAddress(key.public_key),
          from: Date.parse(key.validFrom) / 1000,
          until: key.validUntil ? Date.parse(key.validUntil) / 1000 : Number.POSITIVE_INFINITY,
          revoked: false,
          sample: false,
        }),
      )

    it('recovers the production key, inside its window at the signed time', async () => {
      const receipt = checkReceiptSchema.parse(read('check-v2-production-key'))
      await expect(assertAuthentic(receipt, published())).resolves.toBeUndefined()
      expect(requestDigest(receipt.data)).toBe(receipt.data.requestHash)
      expect(evaluatedHash(receipt.data.sourceAssetId)).toBe(receipt.data.evaluatedAssetIdsHash)
      const forged = { ...receipt.data, consensusPrice: 1 }
      await expect(
        assertAuthentic({ ...receipt, data: forged, uid: receiptDigest(forged) }, published()),
      ).rejects.toThrow(/signature/)
    })

    it('recovers the sample key and refuses it, even when pinned', async () => {
      const receipts = [
        checkReceiptSchema.parse(read('check-v3-sample-key')),
        executionReceiptSchema.parse(read('execution-v5-sample-key')),
      ]
      for (const receipt of receipts)
        await expect(assertAuthentic(receipt, published())).rejects.toThrow(
          '0xa41d5ee795d95b87b3aa988150fc2d5e5fe5a534 is a sample key',
        )
    })
  },
)
