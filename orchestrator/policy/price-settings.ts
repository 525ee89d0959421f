import type { Address } from 'viem'
import { InputError, type Names, parseAmount, resolveAddress } from '../model/index.ts'
import { listedToken } from './listed-token.ts'
import { resolveSequencer, type Sequencer } from './sequencer.ts'
import { MIN_GROUPS, MIN_PROVIDERS, type PriceSafetyInput } from './write-policy-schema.ts'

/** A receipt's usual lifetime, so that one with a longer window gains nothing from it. */
const DEFAULT_RECEIPT_AGE = 600
/** Insight counts a feed that updates once a day as healthy. The extra hour lets an update land and a receipt be used. */
const DEFAULT_DATA_AGE = 25 * 3600
/** Where Insight's own DANGER begins. Its thresholds are not signed, and may move. */
const DEFAULT_DEVIATION_BPS = 300

/** A pinned signing key. Its window is in seconds, ends included. */
export type TrustedKey = { address: Address; from: number; until: number; revoked: boolean; sample: boolean }

/** Where Insight is, and what its receipts must show. Ages are in seconds. */
export type InsightSettings = {
  origin: string
  keys: TrustedKey[]
  symbols: ReadonlyMap<Address, string>
  maxReceiptAge: number
  maxDataAge: number
  maxDeviationBps: number
  minProviders: number
  minGroups: number
  executionReceipts: boolean
}

/** Chainlink's feeds by token, all in one quote currency. Ages are in seconds. */
export type ChainlinkSettings = {
  feeds: ReadonlyMap<Address, { address: Address; maxAge: number }>
  sequencer?: Sequencer
}

/** A `price-safety` policy. An exit's `floor` is in base units of `buy` for one whole `sell`. */
export type PriceSettings = {
  toleranceBps: number
  insight?: InsightSettings
  chainlink?: ChainlinkSettings
  exits: { sell: Address; buy: Address; floor: bigint }[]
}

/** Resolves a `price-safety` policy's names, units and defaults. */
export function compilePriceSettings(names: Names, input: PriceSafetyInput, where: string): PriceSettings {
  const { toleranceBps, insight, chainlink } = input
  if (!insight && !chainlink)
    throw new InputError(where, 'has no source of prices', 'Add "insight", "chainlink" or both.')
  const exits = (input.exits ?? []).map((exit, index) => {
    const at = `${where}.exits[${index}]`
    const buy = listedToken(names, exit.buy, `${at}.buy`).address
    const floor = parseAmount(names, exit.floor, `${at}.floor`, buy)
    if (floor === 0n)
      throw new InputError(
        `${at}.floor`,
        'is zero, which would allow any rate',
        'Give the least you would take.',
      )
    return { sell: listedToken(names, exit.sell, `${at}.sell`).address, buy, floor }
  })
  return {
    toleranceBps,
    insight: insight && compileInsight(names, insight, `${where}.insight`),
    chainlink: chainlink && compileChainlink(names, chainlink, `${where}.chainlink`),
    exits,
  }
}

function compileInsight(
  names: Names,
  input: NonNullable<PriceSafetyInput['insight']>,
  where: string,
): InsightSettings {
  const keys = input.keys.map(({ address, validFrom, validUntil, revoked = false, role }, index) => {
    if (input.keys.findIndex((key) => key.address === address) !== index)
      throw new InputError(`${where}.keys[${index}].address`, 'is listed twice', 'Keep one.')
    const from = validFrom ? Date.parse(validFrom) / 1000 : 0
    const until = validUntil ? Date.parse(validUntil) / 1000 : Number.POSITIVE_INFINITY
    return { address, from, until, revoked, sample: role === 'sample' }
  })
  const symbols = Object.entries(input.symbols ?? {}).map(
    ([name, symbol]) => [listedToken(names, name, `${where}.symbols`).address, symbol] as const,
  )
  return {
    origin: parseOrigin(input.url, `${where}.url`),
    keys,
    symbols: new Map(symbols),
    maxReceiptAge: input.maxReceiptAge?.seconds ?? DEFAULT_RECEIPT_AGE,
    maxDataAge: input.maxDataAge?.seconds ?? DEFAULT_DATA_AGE,
    maxDeviationBps: input.maxDeviationBps ?? DEFAULT_DEVIATION_BPS,
    minProviders: input.minProviders ?? MIN_PROVIDERS,
    minGroups: input.minGroups ?? MIN_GROUPS,
    executionReceipts: input.executionReceipts ?? false,
  }
}

/** The policy's text enters the trail, so its URL may hold nothing that could be a secret. */
function parseOrigin(text: string, where: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined
  const isLoopback = url?.protocol === 'http:' && ['127.0.0.1', '[::1]', 'localhost'].includes(url.hostname)
  if (url && (url.protocol === 'https:' || isLoopback) && url.href === `${url.origin}/`) return url.origin
  throw new InputError(
    where,
    'must be an https origin (http only on loopback) with no path, query or credentials',
    'Write it like "https://www.oracleinsight.xyz". The key goes in INSIGHT_API_KEY.',
  )
}

function compileChainlink(
  names: Names,
  { feeds, sequencer }: NonNullable<PriceSafetyInput['chainlink']>,
  where: string,
): ChainlinkSettings {
  const entries = Object.entries(feeds).map(([name, feed]) => {
    const token = listedToken(names, name, `${where}.feeds`).address
    const address = resolveAddress(names, feed.address, `${where}.feeds.${name}.address`)
    return [token, { address, maxAge: feed.maxAge.seconds }] as const
  })
  return {
    feeds: new Map(entries),
    sequencer: sequencer && resolveSequencer(names, sequencer, `${where}.sequencer`),
  }
}
