import type { Address } from 'viem'
import { addTo, max, sum } from '../base/index.ts'
import { readVenues, type StateView } from '../chain/index.ts'
import {
  type Allowance,
  type Holdings,
  type Names,
  nameOf,
  Refusal,
  UNLIMITED,
  type Venue,
  worthOf,
} from '../model/index.ts'
import { NO_PRICES, type Policy, type Prices, readPrices } from '../policy/index.ts'

/** What the wallet has at one venue, state by state. A state in which the venue does not answer has nothing. */
export type VenueReading = { venue: Venue; states: (Holdings | undefined)[] }

/** The prices in the first of some states, and the wallet's positions in each. */
export type Positions = { prices: Prices; venues: VenueReading[] }

/** Whether a policy bounds losses or debts. If not, no price is read for it. */
function boundsValue({ limits }: Policy): boolean {
  return limits.losses !== undefined || limits.debts !== undefined
}

/** Reads prices and positions in one round trip. `now` is in seconds. */
export async function readPositions(
  policy: Policy,
  views: readonly StateView[],
  venues: readonly Venue[],
  now: number,
): Promise<Positions> {
  const { names } = policy
  const [prices, answers] = await Promise.all([
    boundsValue(policy) ? readPrices(views[0] as StateView, policy, now) : NO_PRICES,
    readVenues(views, venues, names.wallet),
  ])
  return {
    prices,
    venues: venues.map((venue, index) => ({
      venue,
      states: venue.read(answers[index] ?? [], names, prices.rateOf),
    })),
  }
}

/** Whether the wallet owes anything at a venue. */
export function isIndebted(holdings: Holdings | undefined): boolean {
  return (holdings?.health ?? UNLIMITED) < UNLIMITED || debtsAt(holdings).size > 0
}

/** What the wallet owes at a venue besides what tokens show, by token. */
export function debtsAt(holdings: Holdings | undefined): Map<Address, bigint> {
  const owed = new Map<Address, bigint>()
  for (const { kind, token, amount } of holdings?.positions ?? [])
    if (kind === 'debt' && amount > 0n) addTo(owed, token, amount)
  return owed
}

/**
 * All that the wallet owes in one state, in dollars. `balances` are its debt tokens', and `delegated` what others may
 * add to them. Throws a `Refusal` if that needs a price which is missing or cannot be relied on.
 */
export function totalDebt(
  names: Names,
  { prices, venues }: Positions,
  state: number,
  { balances, delegated }: Record<'balances' | 'delegated', ReadonlyMap<Address, bigint>>,
): bigint {
  const holdings = venues.map(({ states }) => states[state])
  const worth = ([token, amount]: [Address, bigint]): bigint => {
    const [rate, fault] = [prices.rateOf(token), prices.faultOf(token)]
    if (amount === 0n) return 0n
    if (fault) throw fault
    if (rate !== undefined) return worthOf(amount, rate)
    throw new Refusal(
      'NO_PRICE',
      `a debt in ${nameOf(names, token)} has no price, so the total owed is not known`,
      {
        hint: 'The owner lists the token with a "price", and the market in a rule.',
      },
    )
  }
  // A pool's own figure covers its debt tokens, listed or not, so the greater of the two counts.
  const byPools = sum(holdings.map((one) => one?.debtUsd ?? 0n))
  const byTokens = [...balances].filter(([token]) => byPools === 0n || prices.rateOf(token) !== undefined)
  const others = [...holdings.flatMap((one) => [...debtsAt(one)]), ...delegated]
  return max(byPools, sum(byTokens.map(worth))) + sum(others.map(worth))
}

/** How much of each debt token others may borrow against the wallet. */
export function delegatedIn(allowances: Iterable<Allowance>): Map<Address, bigint> {
  const delegated = new Map<Address, bigint>()
  for (const { grant, amount } of allowances)
    if (grant.via === 'delegation') addTo(delegated, grant.token, amount)
  return delegated
}
