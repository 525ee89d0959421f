import type { Address } from 'viem'
import { type Head, readAll, type StateView, timeAt, viewAt, wordOf, wordQuery } from '../chain/index.ts'
import { delegatedIn, isIndebted, type Positions, readPositions, totalDebt } from '../effects/index.ts'
import type { Gate } from '../gate/index.ts'
import {
  type Allowance,
  formatAmount,
  formatHealth,
  formatUsd,
  nameOf,
  type Position,
  Refusal,
  UNLIMITED,
  type Venue,
  worthOf,
} from '../model/index.ts'
import type { Policy } from '../policy/index.ts'
import { POSITION_GETTERS, positionVenue, TOKEN_GETTERS } from '../protocols/index.ts'

/** The most positions of one manager that are listed. */
const MAX_POSITIONS = 50

/** What the wallet owns and owes besides plain balances. A `value` is left out where there is no price to rely on. */
export type ValueStatus = {
  positions: {
    at: string
    kind: Position['kind']
    asset: string
    amount: string
    baseUnits: string
    value?: string
  }[]
  /** The health factor of each loan. */
  loans: { at: string; health?: string; minHealth?: string; isLow: boolean }[]
}

/** The policy's pools and markets, and the positions that its managers hold for the wallet. */
async function ownVenues(view: StateView, { places, names: { wallet } }: Policy): Promise<Venue[]> {
  const counts = await readAll(
    view,
    places.managers.map((at) => wordQuery(at, TOKEN_GETTERS.balanceOf, wallet)),
  )
  const queries = places.managers.flatMap((at, manager) => {
    const count = wordOf(counts[manager]) ?? 0n
    const length = Math.min(MAX_POSITIONS, Number(count))
    return Array.from({ length }, (_, index) =>
      wordQuery(at, POSITION_GETTERS.byIndex, wallet, count - 1n - BigInt(index)),
    )
  })
  const ids = await readAll(view, queries)
  return [
    ...places.venues,
    ...queries.map(({ target }, index) => positionVenue(target, wordOf(ids[index]) ?? 0n)),
  ]
}

/** Reads the wallet's positions and loans. `debt` is all that it owes, if that can be valued. */
export async function readValueStatus(
  gate: Gate,
  policy: Policy,
  head: Head,
  held: { balances: ReadonlyMap<Address, bigint>; allowances: readonly Allowance[] },
): Promise<ValueStatus & Pick<Positions, 'prices'> & { debt?: bigint; warnings: string[] }> {
  const { names, limits } = policy
  const view = viewAt(gate.rpc, head)
  const read = await readPositions(policy, [view], await ownVenues(view, policy), timeAt(head.timestamp))
  const { prices } = read
  const row = (at: string, { kind, token, amount }: Position): ValueStatus['positions'] => {
    const rate = prices.faultOf(token) ? undefined : prices.rateOf(token)
    const value = rate === undefined ? undefined : formatUsd(worthOf(amount, rate))
    const figures = { amount: formatAmount(names, token, amount), baseUnits: String(amount), value }
    return amount > 0n ? [{ at, kind, asset: nameOf(names, token), ...figures }] : []
  }
  const tokens = [...names.tokens.values()].filter(({ standard }) => standard === 'erc20')
  const byTokens = tokens.flatMap(({ address: token, name, price, debtOf }) =>
    price && 'token' in price
      ? row(name, { kind: debtOf ? 'debt' : 'supply', token, amount: held.balances.get(token) ?? 0n })
      : [],
  )
  const { minHealth } = limits
  const loans = read.venues
    .filter(({ states: [holdings] }) => isIndebted(holdings))
    .map(({ venue, states: [holdings] }) => ({
      at: venue.describe(names),
      health: holdings?.health === undefined ? undefined : formatHealth(holdings.health),
      minHealth: formatHealth(minHealth),
      isLow: (holdings?.health ?? UNLIMITED) < minHealth,
    }))
  const warnings = [
    ...tokens.flatMap(({ address }) => prices.faultOf(address)?.message ?? []),
    ...read.venues.flatMap(({ venue, states: [holdings] }) =>
      holdings ? [] : `${venue.describe(names)} cannot be read`,
    ),
  ]
  let debt: bigint | undefined
  try {
    const balances = new Map([...held.balances].filter(([token]) => names.tokens.get(token)?.debtOf))
    if (limits.debts) debt = totalDebt(names, read, 0, { balances, delegated: delegatedIn(held.allowances) })
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    warnings.push(error.message)
  }
  const byVenues = read.venues.flatMap(({ venue, states: [holdings] }) =>
    (holdings?.positions ?? []).flatMap((position) => row(venue.describe(names), position)),
  )
  return { positions: [...byTokens, ...byVenues], loans, prices, debt, warnings: [...new Set(warnings)] }
}
