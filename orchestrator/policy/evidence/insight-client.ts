import { type Address, formatUnits, type Hex } from 'viem'
import { z } from 'zod'
import { readUpTo } from '../../base/index.ts'
import { NATIVE, nameOf, Refusal } from '../../model/index.ts'
import {
  assertAuthentic,
  type CheckReceipt,
  checkReceiptSchema,
  type ExecutionReceipt,
  executionReceiptSchema,
} from './insight-receipt.ts'
import {
  coinOf,
  isSizedFor,
  PRICE_DECIMALS,
  type ReceiptPair,
  type Trade,
  tradeValue,
} from './insight-verify.ts'

/** The route of a pre-trade check. */
export const PRE_TRADE_PATH = '/api/v1/safety/pre-trade'
/** The route that issues an execution receipt. */
export const EXECUTION_PATH = '/api/v1/execution/attestation/issue'

const MAX_BODY_BYTES = 256 * 1024

const answerSchema = z.object({ success: z.literal(true), data: z.object({ attestation: z.unknown() }) })
// A service's own words may repeat the request's headers, so only a plain code is kept.
const failureSchema = z.object({ error: z.object({ code: z.string().regex(/^[A-Z_]{1,40}$/) }) })

/** One conversation with Insight. `signal` ends all of it. */
export type Session = { origin: string; apiKey: string | undefined; signal: AbortSignal }

/**
 * Asks for a swap's two receipts. A request states its size in dollars before any price is known, so
 * the first takes the input for a dollar coin, and is asked again if its signed price says otherwise.
 */
export async function requestPair(session: Session, trade: Trade): Promise<ReceiptPair> {
  const { names, chainId, swap, insight } = trade
  const symbolOf = (token: Address): string =>
    insight.symbols.get(token) ?? (token === NATIVE ? coinOf(chainId).symbol : nameOf(names, token))
  const check = (from: Address, to: Address, amount: bigint): Promise<CheckReceipt> => {
    const query = new URLSearchParams({
      asset: symbolOf(from),
      destinationAsset: symbolOf(to),
      chainId: String(chainId),
      action: 'swap',
      tradeAmountUsd: formatUnits(amount, 6),
      schemaVersion: '3',
    })
    return ask(session, `${PRE_TRADE_PATH}?${query}`, checkReceiptSchema)
  }
  const first = await check(swap.tokenIn, swap.tokenOut, tradeValue(trade, 10 ** PRICE_DECIMALS))
  await assertAuthentic(first, insight.keys)
  const isSized = isSizedFor(trade, first)
  const amount = isSized ? BigInt(first.data.tradeAmountUsd) : tradeValue(trade, first.data.consensusPrice)
  const [source, destination] = await Promise.all([
    isSized ? first : check(swap.tokenIn, swap.tokenOut, amount),
    check(swap.tokenOut, swap.tokenIn, amount),
  ])
  return { source, destination }
}

/** Asks for a receipt of a mined swap. */
export function requestExecution(
  session: Session,
  { source, destination }: ReceiptPair,
  { txHash, taker }: { txHash: Hex; taker: Address },
): Promise<ExecutionReceipt> {
  const { data } = source
  return ask(session, EXECUTION_PATH, executionReceiptSchema, {
    preTradeUid: source.uid,
    destinationPreTradeUid: destination.uid,
    requestHash: data.requestHash,
    txHash,
    taker,
    sourceAssetId: data.sourceAssetId,
    destinationAssetId: data.destinationAssetId,
    subjectChainId: data.subjectChainId,
    settlementChainId: data.subjectChainId,
    participantCount: data.participantCount,
    sourceGroupCount: data.sourceGroupCount,
    preTradeSignedAt: data.checkedAt,
    quotedPrice: data.consensusPrice / destination.data.consensusPrice,
    preTradeAttestations: { source: withEnvelope(source), destination: withEnvelope(destination) },
  })
}

/** A receipt with the unsigned members that Insight sends around it, rebuilt from the signed ones. */
export function withEnvelope<Receipt extends CheckReceipt | ExecutionReceipt>(receipt: Receipt): Receipt {
  const { data } = receipt
  const { schemaVersion, validUntil } = data
  const at = 'verdict' in data ? data.checkedAt : data.executedAt
  const signedAt = new Date(at * 1000).toISOString()
  return { ...receipt, schemaVersion, signedAt, validUntil, validForSeconds: validUntil - at }
}

async function ask<T>(session: Session, path: string, schema: z.ZodType<T>, body?: object): Promise<T> {
  const { status, json } = await exchange(session, path, body)
  if (status !== 200) {
    const code = failureSchema.safeParse(json).data?.error.code ?? ''
    throw new Refusal('EVIDENCE_UNAVAILABLE', `Insight answered HTTP ${status} ${code}`.trim(), {
      retryable: status === 429 || status >= 500,
    })
  }
  const attestation = answerSchema.safeParse(json).data?.data.attestation
  if (attestation === null)
    throw new Refusal('EVIDENCE_UNAVAILABLE', "Insight's answer is not signed", { retryable: true })
  const receipt = schema.safeParse(attestation)
  if (receipt.success) return receipt.data
  throw new Refusal('EVIDENCE_INVALID', "Insight's answer holds no receipt of a known shape")
}

async function exchange(
  { origin, apiKey, signal }: Session,
  path: string,
  body?: object,
): Promise<{ status: number; json: unknown }> {
  if (!apiKey) throw new Refusal('EVIDENCE_UNAVAILABLE', 'INSIGHT_API_KEY is not set')
  try {
    const response = await fetch(origin + path, {
      method: body ? 'POST' : 'GET',
      headers: { 'x-api-key': apiKey, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
      // A redirect would carry the key to wherever it points.
      redirect: 'manual',
      signal,
    })
    return { status: response.status, json: await readJson(response) }
  } catch {
    // The cause is left out: an error about a header quotes the key.
    throw signal.aborted
      ? new Refusal('EVIDENCE_TIMEOUT', 'Insight did not answer in time', { retryable: true })
      : new Refusal('EVIDENCE_UNAVAILABLE', `Insight could not be reached at ${origin}`, { retryable: true })
  }
}

/** Gives `undefined` for a body that is too large or is not JSON. */
async function readJson(response: Response): Promise<unknown> {
  const { bytes, isCut } = await readUpTo(response.body, MAX_BODY_BYTES)
  if (isCut) return undefined
  return new Response(bytes).json().catch((error) => {
    if (error instanceof SyntaxError) return undefined
    throw error
  })
}
