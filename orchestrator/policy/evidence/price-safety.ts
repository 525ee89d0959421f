import { within } from '../../base/index.ts'
import { type Head, type Rpc, timeAt, viewAt } from '../../chain/index.ts'
import { Refusal, toRefusal } from '../../model/index.ts'
import type { Swap } from '../../protocols/index.ts'
import type { Policy } from '../policy.ts'
import type { PriceSettings } from '../price-settings.ts'
import { type Readings, readFeeds, verifyReadings } from './chainlink.ts'
import { requestPair } from './insight-client.ts'
import { type ReceiptPair, verifyPair } from './insight-verify.ts'
import { assertFairRate, isExitWithinFloor, type Quote, wholeUnit } from './rate.ts'
import type { WriteVerdict } from './write-policy.ts'

/** The code of a result that rests on an exit's floor, and not on its evidence. */
export const EXIT_WITHIN_FLOOR = 'EXIT_WITHIN_FLOOR'

/** What a price check works with. */
export type PriceCheck = {
  policy: Policy
  settings: PriceSettings & { timeoutMs: number }
  swap: Swap
  rpc: Rpc
  head: Head
  apiKey: string | undefined
}

/** All that was gathered, whether or not it then held. */
type Evidence = { swap: Swap; block?: bigint; insight?: ReceiptPair; chainlink?: Readings }

/** Compares the worst rate that a swap allows with every configured source. It never throws. */
export async function checkPrice(check: PriceCheck): Promise<WriteVerdict> {
  const { policy, settings, swap } = check
  const evidence: Evidence = { swap }
  const isExit = swap.minOut > 0n && isExitWithinFloor(policy.names, settings, swap)
  try {
    if (swap.minOut === 0n)
      throw new Refusal('NO_MINIMUM_OUTPUT', 'the calldata sets no minimum output, so it allows any rate')
    for (const token of [swap.tokenIn, swap.tokenOut]) wholeUnit(policy.names, token)
    const quotes = await gather(check, evidence)
    for (const quote of quotes) assertFairRate(policy.names, swap, quote, settings.toleranceBps)
    // An exit would pass with no evidence at all, so its evidence running out must not stop it.
    const expiresAt = isExit ? undefined : Math.min(...quotes.map((quote) => quote.expiresAt))
    const reason = quotes.find(({ caution }) => caution)?.caution
    return reason
      ? { decision: 'warn', code: 'ORACLE_CAUTION', reason, evidence, expiresAt }
      : { decision: 'allow', code: 'PRICE_OK', evidence, expiresAt }
  } catch (error) {
    const { code, message, retryable } = toRefusal(error)
    if (!isExit) return { decision: 'block', code, reason: message, retryable, evidence }
    const reason = `allowed as an exit within its floor, though ${message}`
    return { decision: 'warn', code: EXIT_WITHIN_FLOOR, reason, evidence }
  }
}

async function gather(check: PriceCheck, evidence: Evidence): Promise<Quote[]> {
  const { policy, settings, swap, rpc, head, apiKey } = check
  const { names, chainId } = policy
  const { insight, chainlink, timeoutMs } = settings
  const done = new AbortController()
  const fromInsight = async (): Promise<Quote[]> => {
    if (!insight) return []
    const trade = { names, chainId, swap, insight }
    evidence.insight = await requestPair({ origin: insight.origin, apiKey, signal: done.signal }, trade)
    return [await verifyPair(trade, evidence.insight, timeAt(head.timestamp))]
  }
  const fromChainlink = async (): Promise<Quote[]> => {
    if (!chainlink) return []
    evidence.block = head.number
    evidence.chainlink = await readFeeds(viewAt(rpc, head.number), names, chainlink, swap)
    return [verifyReadings(names, evidence.chainlink, timeAt(head.timestamp))]
  }
  try {
    const quotes = await within(timeoutMs, Promise.all([fromInsight(), fromChainlink()]), () => {
      throw new Refusal('EVIDENCE_TIMEOUT', `no prices came within ${timeoutMs} ms`, { retryable: true })
    })
    return quotes.flat()
  } finally {
    done.abort()
  }
}
