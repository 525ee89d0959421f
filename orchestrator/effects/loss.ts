import type { Address } from 'viem'
import { addTo, max, min, sum } from '../base/index.ts'
import {
  type Bound,
  isPlainTransfer,
  NATIVE,
  nameOf,
  ONE,
  Refusal,
  selectorOf,
  UNLIMITED,
  worthOf,
} from '../model/index.ts'
import { allowedLoss, type Exchange, type Match, priceSource } from '../policy/index.ts'
import type { Declaration } from './compare.ts'
import type { Outcome } from './effect.ts'
import { around, type LoanChange, type Scene } from './loans.ts'

/** What one call loses, in dollars. */
export type Loss = {
  /** At its worst, and as traced. The second is negative for a gain. */
  worst: bigint
  traced: bigint
  /** Set unless it is only a payment. */
  exchange?: Exchange
  /** The wallet's traced change in each priced token. */
  changes: Map<Address, bigint>
  /** The least of each gain that nothing limits, at which the exchange stays within its bounds. */
  floors: Bound[]
  /** Why it cannot be valued. */
  fault?: Refusal
}

/** A call's limits: the declarations that it meets, and the caller's, which are on the `whole` action. */
export type Terms = {
  match: Match
  declarations: readonly Pick<Declaration, 'bounds'>[]
  declared: readonly Bound[]
  whole: Outcome
  isEnforced: boolean
}

/** A loss that is below both a cent and a hundredth of a percent is rounding. */
const CENT = ONE / 100n
const ROUNDING_SHARE = 10_000n

/** The loss of an exchange that has no positions or open figures, such as an order. */
export function netLoss(given: bigint, got: bigint): bigint {
  const loss = given - got
  return loss < CENT && loss * ROUNDING_SHARE <= given ? 0n : loss
}

/** The wallet's change in each fungible token. */
function changesIn({ effects }: Outcome): Map<Address, bigint> {
  const changes = new Map<Address, bigint>()
  for (const effect of effects)
    if ('asset' in effect && effect.asset.id === undefined)
      addTo(changes, effect.asset.address, effect.kind === 'send' ? -effect.amount : effect.amount)
  return changes
}

/** The worst change in a token that some lines allow, if they set a limit. */
function floorIn(bounds: readonly Bound[], token: Address): bigint | undefined {
  const lines = bounds
    .filter((bound) => bound.kind === 'send' || bound.kind === 'receive')
    .filter((line) => line.token === token)
  if (
    lines.length === 0 ||
    lines.some(({ isLoose, kind, most }) => isLoose || (kind === 'send' && most >= UNLIMITED))
  )
    return undefined
  return sum(lines.map((line) => (line.kind === 'send' ? -line.most : line.least)))
}

/** The worst change in a token that a call is held to, if anything holds it. */
function floorOf(
  { match, declarations, declared, whole, isEnforced }: Terms,
  token: Address,
  traced: bigint,
): bigint | undefined {
  const swaps = (match.swaps ?? []).filter(({ tokenIn, tokenOut }) => tokenIn === token || tokenOut === token)
  const bySwaps = swaps.map(({ tokenIn, maxIn, minOut }) => (tokenIn === token ? -maxIn : minOut))
  // Once signed, a swap is bound only by its calldata and by the guard.
  if (swaps.length > 0 && !isEnforced) return sum(bySwaps)
  const ofWhole = traced === 0n ? undefined : floorIn(declared, token)
  const [first, ...rest] = [
    ...(swaps.length > 0 ? [sum(bySwaps)] : []),
    ...declarations.flatMap(({ bounds }) => floorIn(bounds, token) ?? []),
    // Any one call can use up all the room that the caller leaves.
    ...(ofWhole === undefined ? [] : [ofWhole - ((changesIn(whole).get(token) ?? 0n) - traced)]),
  ]
  return first === undefined ? undefined : max(first, ...rest)
}

/** The tokens that a call plainly pays: its own, by a transfer, or those for which a rule names a recipient. */
function paidTokens({ policy: { names } }: Scene, { call, rules }: Match): Address[] {
  const isTransfer = names.functions.get(selectorOf(call.data))?.gives?.kind === 'send'
  const named = rules
    .flatMap(({ expect = [] }) => expect)
    .flatMap((line) => (line.kind === 'send' && line.to ? line.token : []))
  return [...named, ...(isPlainTransfer(call) ? [NATIVE] : isTransfer ? [call.to] : [])]
}

/** How a call changes what the wallet owns at the venues that the policy believes, and what it owes anywhere. */
function positionChanges({ policy, positions, index }: Scene, loans: LoanChange): [Address, bigint][] {
  const believed = positions.venues.filter(({ venue }) => policy.places.hosts.has(venue.at))
  const owned = believed.flatMap((reading) => {
    const changes = new Map<Address, bigint>()
    for (const [state, holdings] of around(reading, index).entries())
      for (const { kind, token, amount } of holdings?.positions ?? [])
        if (kind !== 'debt') addTo(changes, token, state === 0 ? -amount : amount)
    return [...changes]
  })
  const owed = [...loans.owed].map(([token, change]): [Address, bigint] => [token, -change])
  return [...owned, ...owed].filter(([, change]) => change !== 0n)
}

/** Values one call at the prices from before the action. */
export function lossOf(scene: Scene, loans: LoanChange, terms: Terms): Loss {
  const { policy, positions, outcome, index } = scene
  const { names, limits } = policy
  const { rateOf, faultOf } = positions.prices
  const worth = ([token, change]: [Address, bigint]): bigint => worthOf(change, rateOf(token) ?? 0n)
  const changes = changesIn(outcome)
  const limited = terms.declarations
    .flatMap(({ bounds }) => bounds)
    .flatMap((line) => ('token' in line ? line.token : []))
  const tokens = [...new Set([...changes.keys(), ...limited])].filter((token) => !outcome.debts?.has(token))
  const floors = new Map(tokens.map((token) => [token, floorOf(terms, token, changes.get(token) ?? 0n)]))
  const atWorst = tokens.map((token): [Address, bigint] => {
    const traced = changes.get(token) ?? 0n
    return [token, min(traced, floors.get(token) ?? traced)]
  })
  const paid = paidTokens(scene, terms.match)
  const isPaid = ([token, change]: [Address, bigint]): boolean => change < 0n && paid.includes(token)
  const held = positionChanges(scene, loans)
  const moves = [...atWorst.filter((move) => !isPaid(move)), ...held]
  const unexplained = sum(loans.unexplained.values())
  const given = unexplained - sum(moves.map(worth).filter((value) => value < 0n))
  const got = sum(moves.map(worth).filter((value) => value > 0n))
  const slippages = positions.venues.map(
    ({ states }) => states[index + 1]?.slippage?.(terms.match.call) ?? 0n,
  )
  const loss = given === 0n ? 0n : netLoss(given, min(got, given - sum(slippages)))
  const payment = -sum(atWorst.filter(isPaid).map(worth))
  const traced = unexplained - sum([...changes, ...held].map(worth))
  const priced = [...atWorst, ...held].filter(
    ([token, change]) => change !== 0n && rateOf(token) !== undefined,
  )
  const isGiven = priced.some(([, change]) => change < 0n)
  const fault = isGiven ? priced.map(([token]) => faultOf(token)).find(Boolean) : undefined
  // A token that is exchanged for its own deposit or debt keeps its worth at any price.
  const isEven =
    loss + payment === 0n &&
    given > 0n &&
    new Set(priced.map(([token]) => priceSource(names, token))).size === 1
  const open = [...changes].filter(
    ([token, change]) => change > 0n && rateOf(token) && floors.get(token) === undefined,
  )
  const room =
    min(allowedLoss(limits, given) ?? given, ...(limits.losses?.windows ?? []).map((cap) => cap.max)) -
    max(0n, given - got)
  const openWorth = sum(open.map(worth))
  const isUnvalued = priced.some(([token]) => faultOf(token))
  return {
    worst: loss + payment,
    traced: isUnvalued || (loss + payment === 0n && traced > 0n) ? 0n : traced,
    exchange: given > 0n ? { given, loss } : undefined,
    changes: new Map([...changes].filter(([token]) => !isUnvalued && rateOf(token) !== undefined)),
    floors: (given > 0n && room < openWorth ? open : []).map(([token, gain]) => ({
      kind: 'receive',
      token,
      least: gain - (gain * max(0n, room) + openWorth - 1n) / openWorth,
      most: UNLIMITED,
    })),
    fault: (isEven ? undefined : fault) ?? unpricedFall(scene, changes, held),
  }
}

/** A position is no token, so no outflow cap sees it leave. Without a price it must reach the wallet. */
function unpricedFall(
  { policy, positions }: Scene,
  changes: Map<Address, bigint>,
  held: [Address, bigint][],
): Refusal | undefined {
  const fall = held.find(([token, change]) => {
    const net =
      sum(held.map(([other, amount]) => (other === token ? amount : 0n))) + (changes.get(token) ?? 0n)
    return change < 0n && positions.prices.rateOf(token) === undefined && -net > -change / ROUNDING_SHARE + 2n
  })
  return (
    fall &&
    new Refusal(
      'NO_PRICE',
      `a position in ${nameOf(policy.names, fall[0])} would be lost, and that token has no price`,
      {
        hint: 'Make the wallet the receiver, or have the owner give the token a "price".',
      },
    )
  )
}
