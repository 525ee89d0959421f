import type { Address } from 'viem'
import { type Answer, readAll, type StateView, wordOf, wordQuery } from '../../chain/index.ts'
import { type Names, nameOf, Refusal } from '../../model/index.ts'
import { FEED_GETTERS, type Swap } from '../../protocols/index.ts'
import type { ChainlinkSettings } from '../price-settings.ts'
import { CLOCK_SKEW, type Quote } from './rate.ts'

/** The length of a feed's answer. */
export const ROUND_BYTES = 160
const MAX_DECIMALS = 36n

/** A feed's latest round. Times are in seconds. */
type Round = { feed: Address; roundId: bigint; answer: bigint; startedAt: number; updatedAt: number }

/** One token's price as its feed gave it. */
type Reading = Round & { token: Address; decimals: number; maxAge: number }

/** What the feeds said of a swap's two tokens at one block. */
export type Readings = { sold: Reading; bought: Reading; sequencer?: Round & { gracePeriod: number } }

/** Reads both tokens' feeds and the sequencer's in one call. */
export async function readFeeds(
  view: StateView,
  names: Names,
  { feeds, sequencer }: ChainlinkSettings,
  swap: Swap,
): Promise<Readings> {
  const wanted = [swap.tokenIn, swap.tokenOut].map((token) => {
    const feed = feeds.get(token)
    if (feed) return { token, ...feed }
    throw new Refusal(
      'EVIDENCE_UNAVAILABLE',
      `the policy names no Chainlink feed for ${nameOf(names, token)}`,
    )
  })
  const queries = wanted.flatMap(({ address }) => [
    wordQuery(address, FEED_GETTERS.latestRoundData),
    wordQuery(address, FEED_GETTERS.decimals),
  ])
  if (sequencer) queries.push(wordQuery(sequencer.address, FEED_GETTERS.latestRoundData))
  const answers = await readAll(view, queries, ROUND_BYTES)
  const [sold, bought] = wanted.map(({ token, address, maxAge }, index) => {
    const decimals = wordOf(answers[2 * index + 1])
    if (decimals === undefined || decimals > MAX_DECIMALS) throw notAFeed(address)
    return { ...roundOf(address, answers[2 * index]), token, decimals: Number(decimals), maxAge }
  }) as [Reading, Reading]
  return {
    sold,
    bought,
    sequencer: sequencer && { ...roundOf(sequencer.address, answers[4]), gracePeriod: sequencer.gracePeriod },
  }
}

function notAFeed(address: Address): Refusal {
  return new Refusal('EVIDENCE_UNAVAILABLE', `${address} does not answer as a Chainlink feed`)
}

/** Reads a feed's answer. Throws a `Refusal` if it is none. */
export function roundOf(feed: Address, answer: Answer | undefined): Round {
  if (wordOf(answer, 4) === undefined) throw notAFeed(feed)
  const word = (index: number): bigint => wordOf(answer, index) as bigint
  return {
    feed,
    roundId: word(0),
    answer: BigInt.asIntN(256, word(1)),
    startedAt: Number(word(2)),
    updatedAt: Number(word(3)),
  }
}

/** Throws a `Refusal` unless the sequencer has been up for its grace period. */
export function assertSequencerUp(sequencer: NonNullable<Readings['sequencer']>, now: number): void {
  const later = { retryable: true }
  // An uptime feed answers 0 for "up". A start of 0 means that it was never set.
  if (sequencer.answer !== 0n || sequencer.startedAt === 0)
    throw new Refusal('SEQUENCER_DOWN', 'Chainlink does not report the sequencer as up', later)
  if (now - sequencer.startedAt <= sequencer.gracePeriod)
    throw new Refusal(
      'SEQUENCER_DOWN',
      `the sequencer has been up for under ${sequencer.gracePeriod} s`,
      later,
    )
}

/** Checks what the feeds said at a time in seconds. Throws a `Refusal` if it cannot be relied on. */
export function verifyReadings(names: Names, { sold, bought, sequencer }: Readings, now: number): Quote {
  const later = { retryable: true }
  if (sequencer) assertSequencerUp(sequencer, now)
  for (const { token, answer, updatedAt, maxAge } of [sold, bought]) {
    const price = `Chainlink's price of ${nameOf(names, token)}`
    if (answer <= 0n) throw new Refusal('EVIDENCE_INVALID', `${price} is not above zero`, later)
    if (updatedAt > now + CLOCK_SKEW) throw new Refusal('EVIDENCE_INVALID', `${price} is dated in the future`)
    if (updatedAt === 0 || now - updatedAt > maxAge)
      throw new Refusal('EVIDENCE_STALE', `${price} is ${now - updatedAt} s old, over ${maxAge} s`, later)
  }
  return {
    source: 'Chainlink',
    sold: { value: sold.answer, decimals: sold.decimals },
    bought: { value: bought.answer, decimals: bought.decimals },
    expiresAt: Math.min(sold.updatedAt + sold.maxAge, bought.updatedAt + bought.maxAge),
  }
}
