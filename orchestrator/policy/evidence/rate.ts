import type { Address } from 'viem'
import { describeAmount, type Names, nameOf, Refusal } from '../../model/index.ts'
import type { Swap } from '../../protocols/index.ts'
import type { PriceSettings } from '../price-settings.ts'

/** Below this, the last digit of a price is worth over a hundredth of a basis point. */
const COARSE_BELOW = 1_000_000n

/** How far, in seconds, a source's clock may run ahead of ours. */
export const CLOCK_SKEW = 30

/** The price of one whole token: `value` / 10^`decimals`. It is above zero. */
export type Price = { value: bigint; decimals: number }

/** One source's verified prices for both sides of a swap, good until `expiresAt`. */
export type Quote = { source: string; sold: Price; bought: Price; expiresAt: number; caution?: string }

/** The base units in one whole token. Throws a `Refusal` if the policy does not pin its decimals. */
export function wholeUnit(names: Names, token: Address): bigint {
  const known = names.tokens.get(token)
  if (known) return 10n ** BigInt(known.decimals)
  throw new Refusal(
    'TOKEN_NOT_IN_POLICY',
    `${nameOf(names, token)} is not a token of the policy, so it has no price`,
  )
}

/** Throws a `Refusal` if the worst rate that a swap allows is further below a quote's than the tolerance. */
export function assertFairRate(names: Names, swap: Swap, quote: Quote, toleranceBps: number): void {
  const { sold, bought } = quote
  // A coarse price counts at the end of its last digit that is worse for the swap.
  const doubt = ({ value }: Price): bigint => (value < COARSE_BELOW ? 1n : 0n)
  const given =
    swap.maxIn * (sold.value + doubt(sold)) * 10n ** BigInt(bought.decimals) * wholeUnit(names, swap.tokenOut)
  const perUnit =
    (bought.value - doubt(bought)) * 10n ** BigInt(sold.decimals) * wholeUnit(names, swap.tokenIn)
  if (perUnit === 0n)
    throw new Refusal('EVIDENCE_INVALID', `the price from ${quote.source} is too coarse to use`)
  const divisor = perUnit * 10_000n
  const least = (given * BigInt(10_000 - toleranceBps) + divisor - 1n) / divisor
  if (swap.minOut >= least) return
  const show = (amount: bigint): string => describeAmount(names, swap.tokenOut, amount)
  throw new Refusal(
    'PRICE_OUT_OF_TOLERANCE',
    `the swap accepts ${show(swap.minOut)} for ${describeAmount(names, swap.tokenIn, swap.maxIn)}, but the prices from ${quote.source} ask for at least ${show(least)} within ${toleranceBps} bps`,
  )
}

/** Whether a swap is one of the configured exits, and its worst rate meets that exit's floor. */
export function isExitWithinFloor(names: Names, { exits }: PriceSettings, swap: Swap): boolean {
  const own = exits.filter(({ sell, buy }) => sell === swap.tokenIn && buy === swap.tokenOut)
  return (
    own.length > 0 &&
    own.every(({ sell, floor }) => swap.minOut * wholeUnit(names, sell) >= swap.maxIn * floor)
  )
}
