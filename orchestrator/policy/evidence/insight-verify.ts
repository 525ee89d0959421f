import { type Address, encodeAbiParameters, getAddress, type Hex, keccak256 } from 'viem'
import { max, quote } from '../../base/index.ts'
import { type Code, NATIVE, type Names, nameOf, Refusal } from '../../model/index.ts'
import type { Swap } from '../../protocols/index.ts'
import type { InsightSettings } from '../price-settings.ts'
import {
  assertAuthentic,
  type CheckReceipt,
  type ExecutionReceipt,
  requestDigest,
} from './insight-receipt.ts'
import { CLOCK_SKEW, type Quote, wholeUnit } from './rate.ts'

/** The decimals of a receipt's `consensusPrice`. */
export const PRICE_DECIMALS = 8

const COINS = new Map([
  [56, { symbol: 'BNB', slip44: 714 }],
  [137, { symbol: 'POL', slip44: 966 }],
  [43114, { symbol: 'AVAX', slip44: 9005 }],
])

/** A swap on a chain, with the settings that its receipts are held to. */
export type Trade = { names: Names; chainId: number; swap: Swap; insight: InsightSettings }

/** Insight evaluates only a request's source asset, so a swap needs one receipt for each direction. */
export type ReceiptPair = { source: CheckReceipt; destination: CheckReceipt }

/** A chain's own coin, as Insight knows it. */
export function coinOf(chainId: number): { symbol: string; slip44: number } {
  return COINS.get(chainId) ?? { symbol: 'ETH', slip44: 60 }
}

/** A token's CAIP-19 id. ETH and WETH have different ones. */
export function assetId(chainId: number, token: Address): string {
  return `eip155:${chainId}/${token === NATIVE ? `slip44:${coinOf(chainId).slip44}` : `erc20:${getAddress(token)}`}`
}

/** The `evaluatedAssetIdsHash` of a receipt that evaluated this asset alone. */
export function evaluatedHash(id: string): Hex {
  return keccak256(encodeAbiParameters([{ type: 'string[]' }], [[id]]))
}

/** What a swap's input is worth at a price, in millionths of a dollar, rounded up. */
export function tradeValue({ names, swap }: Trade, price: number): bigint {
  const divisor = wholeUnit(names, swap.tokenIn) * 100n
  return max(1n, (swap.maxIn * BigInt(price) + divisor - 1n) / divisor)
}

/** Whether a receipt's amount is the swap's input at the receipt's own price, within 1%. */
export function isSizedFor(trade: Trade, { data }: CheckReceipt): boolean {
  const value = tradeValue(trade, data.consensusPrice)
  const gap = BigInt(data.tradeAmountUsd) - value
  return max(gap, -gap) <= max(1n, value / 100n)
}

/** Verifies a swap's two receipts at a time in seconds, with no network. Throws a `Refusal` if they fail. */
export async function verifyPair(
  trade: Trade,
  { source, destination }: ReceiptPair,
  now: number,
): Promise<Quote> {
  const { tokenIn, tokenOut } = trade.swap
  const expiresAt = Math.min(
    await verifyReceipt(trade, source, [tokenIn, tokenOut], now),
    await verifyReceipt(trade, destination, [tokenOut, tokenIn], now),
  )
  if (!isSizedFor(trade, source) || destination.data.tradeAmountUsd !== source.data.tradeAmountUsd)
    throw new Refusal('EVIDENCE_MISMATCH', "the receipt is for another amount than the swap's")
  const doubted = [source, destination].findIndex(({ data }) => data.verdict === 'CAUTION')
  const price = ({ data }: CheckReceipt) => ({ value: BigInt(data.consensusPrice), decimals: PRICE_DECIMALS })
  return {
    source: 'Insight',
    sold: price(source),
    bought: price(destination),
    expiresAt,
    caution:
      doubted < 0
        ? undefined
        : `Insight says CAUTION for ${nameOf(trade.names, doubted ? tokenOut : tokenIn)}`,
  }
}

/** Gives the last second at which the receipt holds. */
async function verifyReceipt(
  { names, chainId, insight }: Trade,
  receipt: CheckReceipt,
  [from, to]: [Address, Address],
  now: number,
): Promise<number> {
  await assertAuthentic(receipt, insight.keys)
  const { data } = receipt
  const demand = (holds: boolean, code: Code, problem: string, retryable = false): void => {
    if (!holds)
      throw new Refusal(code, `Insight's receipt for ${nameOf(names, from)} ${problem}`, { retryable })
  }
  const isVersion3 = data.schemaVersion === 3 && data.requiredSourceGroupCount !== undefined
  demand(isVersion3, 'EVIDENCE_INVALID', 'is not of schema version 3')

  demand(data.subjectChainId === chainId, 'EVIDENCE_MISMATCH', `is for chain ${data.subjectChainId}`)
  const isIdOf = (id: string, token: Address): boolean =>
    id.toLowerCase() === assetId(chainId, token).toLowerCase()
  const pair = `${quote(data.sourceAssetId)} to ${quote(data.destinationAssetId)}`
  const isPair = isIdOf(data.sourceAssetId, from) && isIdOf(data.destinationAssetId, to)
  demand(isPair, 'EVIDENCE_MISMATCH', `is for another pair, ${pair}`)
  const isRequest =
    data.action === 'swap' &&
    data.requestHash === requestDigest(data) &&
    data.evaluatedAssetIdsHash === evaluatedHash(data.sourceAssetId)
  demand(isRequest, 'EVIDENCE_MISMATCH', 'answers another request')

  const validUntil = Math.min(data.validUntil, data.checkedAt + insight.maxReceiptAge)
  const freshUntil = data.checkedAt - data.maxDataAgeSeconds + insight.maxDataAge
  demand(data.checkedAt <= now + CLOCK_SKEW, 'EVIDENCE_INVALID', 'is dated in the future')
  demand(now <= validUntil, 'EVIDENCE_EXPIRED', 'has expired', true)
  demand(['PASS', 'CAUTION'].includes(data.verdict), 'ORACLE_VERDICT', `says ${quote(data.verdict)}`, true)
  const age = now - data.checkedAt + data.maxDataAgeSeconds
  demand(
    now <= freshUntil,
    'EVIDENCE_STALE',
    `rests on data ${age} s old, over ${insight.maxDataAge} s`,
    true,
  )

  const { participantCount: providers, sourceGroupCount: groups, maxDeviationBps: deviation } = data
  const isQuorate =
    providers >= Math.max(insight.minProviders, data.requiredParticipantCount) &&
    groups >= Math.max(insight.minGroups, data.requiredSourceGroupCount ?? 0) &&
    data.coverageStatus === 'SUFFICIENT' &&
    data.independenceStatus === 'ASSESSED'
  demand(isQuorate, 'EVIDENCE_NO_QUORUM', `has too few providers (${providers}) or groups (${groups})`, true)
  const isAgreed = deviation <= insight.maxDeviationBps
  demand(isAgreed, 'EVIDENCE_DIVERGENT', `shows providers ${deviation} bps apart`, true)
  demand(data.consensusPrice > 0, 'EVIDENCE_INVALID', 'has no price')
  return Math.min(validUntil, freshUntil)
}

/** Throws a `Refusal` unless a trusted key signed this receipt for this transaction and these checks. */
export async function verifyExecution(
  insight: InsightSettings,
  receipt: ExecutionReceipt,
  { source, destination }: ReceiptPair,
  txHash: Hex,
): Promise<void> {
  await assertAuthentic(receipt, insight.keys)
  const { data } = receipt
  const isBound =
    data.txHash === txHash &&
    data.settlementChainId === source.data.subjectChainId &&
    data.preTradeUid === source.uid &&
    data.destinationPreTradeUid === destination.uid
  if (!isBound) throw new Refusal('EVIDENCE_MISMATCH', 'the execution receipt is for another trade')
}
