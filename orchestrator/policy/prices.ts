import { type Address, parseUnits } from 'viem'
import { type Answer, readAll, type StateView, wordOf, wordQuery } from '../chain/index.ts'
import {
  InputError,
  type Names,
  nameOf,
  ONE,
  type Price,
  RATE_UNITS,
  type RateOf,
  Refusal,
  resolveAddress,
  type Token,
} from '../model/index.ts'
import { FEED_GETTERS, VAULT_GETTERS } from '../protocols/index.ts'
import { assertSequencerUp, ROUND_BYTES, roundOf } from './evidence/chainlink.ts'
import { CLOCK_SKEW } from './evidence/rate.ts'
import { listedToken } from './listed-token.ts'
import type { PolicyFile } from './schema.ts'
import type { Sequencer } from './sequencer.ts'

/** The policy's prices in one state. A price that cannot be relied on has a fault, and a stand-in for a rate. */
export type Prices = { rateOf: RateOf; faultOf(token: Address): Refusal | undefined }

/** How many shares a vault is asked about, so that its rounding does not show. */
const SHARES = 10n ** 30n
const MAX_DECIMALS = 36
/** Above any token's price, so that a change which is next to nothing at this price is so at the true one. */
const STAND_IN = 1_000_000n * ONE

type TokenInput = NonNullable<PolicyFile['tokens']>[string]

/** Resolves a token's `price`. A debt has the price of what is owed, and a vault's share what the vault says. */
export function compilePrice(
  names: Names,
  input: TokenInput,
  where: string,
): Pick<Token, 'price' | 'debtOf'> {
  const { price, debtOf, underlying, standard = 'erc20', decimals = 0 } = input
  const listed = (text: string, field: string): Address =>
    listedToken(names, text, `${where}.${field}`).address
  if ((price || debtOf) && (standard !== 'erc20' || decimals > MAX_DECIMALS))
    throw new InputError(
      where,
      `only an ERC-20 token of up to ${MAX_DECIMALS} decimals can have a price or be a debt`,
    )
  if (price && debtOf) throw new InputError(`${where}.price`, 'cannot stand beside "debtOf"', 'Remove it.')
  if (debtOf)
    return { debtOf: listed(debtOf, 'debtOf'), price: { kind: 'as', token: listed(debtOf, 'debtOf') } }
  if (!price)
    return underlying ? { price: { kind: 'vault', token: resolveAddress(names, underlying, where) } } : {}
  if ('chainlink' in price) {
    const feed = resolveAddress(names, price.chainlink, `${where}.price.chainlink`)
    return { price: { kind: 'feed', feed, maxAge: price.maxAge.seconds } }
  }
  if ('as' in price) {
    const token = listed(price.as, 'price.as')
    // One share is rarely worth one of its asset, and the vault knows by how much.
    return {
      price: { kind: underlying && listed(underlying, 'underlying') === token ? 'vault' : 'as', token },
    }
  }
  const usd = parseUnits(price.usd, 18)
  if (usd === 0n)
    throw new InputError(`${where}.price.usd`, 'is zero, so it could leave for free', 'Remove the price.')
  return { price: { kind: 'fixed', usd } }
}

/** The tokens that a price rests on, from the token itself to the last. A circle ends where it closes. */
function chainOf({ tokens }: Names, token: Address): Token[] {
  const chain: Token[] = []
  for (let next = tokens.get(token); next && !chain.includes(next); ) {
    chain.push(next)
    next = next.price && 'token' in next.price ? tokens.get(next.price.token) : undefined
  }
  return chain
}

/** The token whose fixed price or feed gives this one its price. Nothing if it has none. */
export function priceSource(names: Names, token: Address): Address | undefined {
  const last = chainOf(names, token).at(-1)
  return last?.price && !('token' in last.price) ? last.address : undefined
}

/** Refuses prices that only point at one another. */
export function assertNoCircle(names: Names, file: string): void {
  for (const { address, name, price } of names.tokens.values()) {
    const last = chainOf(names, address).at(-1)?.price
    if (price?.kind === 'as' && last && 'token' in last && last.token === address && name !== 'ETH')
      throw new InputError(
        `${file}: tokens.${name}`,
        'takes its price from itself',
        'Give one token a "usd" or "chainlink" price.',
      )
  }
}

function feedPrice(
  price: Price & { kind: 'feed' },
  [round, decimals]: Answer[],
  now: number,
): bigint | string {
  const places = wordOf(decimals)
  if (wordOf(round, 4) === undefined || places === undefined || places > MAX_DECIMALS)
    return 'comes from an address that does not answer as a Chainlink feed'
  const { answer, updatedAt } = roundOf(price.feed, round)
  const usd = (answer * ONE) / 10n ** places
  if (usd <= 0n) return 'is not above zero'
  if (updatedAt > now + CLOCK_SKEW) return 'is dated in the future'
  return now - updatedAt > price.maxAge ? `is ${now - updatedAt} s old, over ${price.maxAge} s` : usd
}

function sequencerFault(
  sequencer: Sequencer | undefined,
  answer: Answer | undefined,
  now: number,
): Refusal | undefined {
  try {
    if (sequencer) assertSequencerUp({ ...roundOf(sequencer.address, answer), ...sequencer }, now)
    return undefined
  } catch (error) {
    if (error instanceof Refusal) return error
    throw error
  }
}

/** Reads every price of a policy in one call, or in none if all are fixed. `now` is in seconds. */
export async function readPrices(
  view: StateView,
  { names, sequencer }: { names: Names; sequencer?: Sequencer },
  now: number,
): Promise<Prices> {
  const asked = [...names.tokens.values()].flatMap(({ address, price }) => {
    if (price?.kind === 'vault' && priceSource(names, address))
      return {
        address,
        queries: [{ ...wordQuery(address, VAULT_GETTERS.convertToAssets, SHARES), isTotal: true }],
      }
    if (price?.kind !== 'feed') return []
    const getters = [FEED_GETTERS.latestRoundData, FEED_GETTERS.decimals]
    return { address, queries: getters.map((getter) => wordQuery(price.feed, getter)) }
  })
  const hasFeeds = asked.some(({ queries }) => queries.length > 1)
  const uptime = sequencer && hasFeeds ? [wordQuery(sequencer.address, FEED_GETTERS.latestRoundData)] : []
  const answers = await readAll(view, [...asked.flatMap(({ queries }) => queries), ...uptime], ROUND_BYTES)
  const answered = new Map(asked.map(({ address, queries }) => [address, answers.splice(0, queries.length)]))
  const outage = hasFeeds ? sequencerFault(sequencer, answers[0], now) : undefined
  const unavailable = (token: Address, why: string): Refusal =>
    new Refusal('PRICE_UNAVAILABLE', `the price of ${nameOf(names, token)} ${why}`, {
      retryable: true,
      hint: 'Try again once it is back. Revokes and repayments need no price.',
    })

  function quote({ address, decimals, price }: Token): { rate: bigint; fault?: Refusal } {
    const perUnit = (usd: bigint): bigint => (usd * RATE_UNITS) / 10n ** BigInt(decimals)
    const own = answered.get(address) ?? []
    if (price?.kind === 'fixed') return { rate: perUnit(price.usd) }
    if (price?.kind === 'feed') {
      const usd = feedPrice(price, own, now)
      if (typeof usd === 'string') return { rate: perUnit(STAND_IN), fault: unavailable(address, usd) }
      return { rate: perUnit(usd), fault: outage }
    }
    const other = names.tokens.get(price?.token as Address) as Token
    const { rate, fault } = quote(other)
    if (price?.kind === 'as')
      return { rate: (rate * 10n ** BigInt(other.decimals)) / 10n ** BigInt(decimals), fault }
    const assets = wordOf(own[0])
    return assets === undefined
      ? { rate: 0n, fault: unavailable(address, 'cannot be read from its vault') }
      : { rate: (rate * assets) / SHARES, fault }
  }
  const priced = [...names.tokens.values()].filter(({ address }) => priceSource(names, address))
  const quotes = new Map(priced.map((token) => [token.address, quote(token)]))
  return { rateOf: (token) => quotes.get(token)?.rate, faultOf: (token) => quotes.get(token)?.fault }
}

/** The prices of a policy that bounds no value, and so reads none. */
export const NO_PRICES: Prices = { rateOf: () => undefined, faultOf: () => undefined }
