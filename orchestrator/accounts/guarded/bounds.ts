import { type Address, zeroAddress } from 'viem'
import { max, min, sum } from '../../base/index.ts'
import { type Declaration, type Outcome, ROUNDING } from '../../effects/index.ts'
import {
  type AllowanceChange,
  type Asset,
  assetKey,
  type Bound,
  type Call,
  ETHER,
  type Grant,
  grantKey,
  isRight,
  NATIVE,
  type Names,
  type ReceiveBound,
  type SendBound,
  UNLIMITED,
} from '../../model/index.ts'
import type { GuardBound } from './envelope.ts'

/** What was verified of a guarded transaction: the caller's bounds on the whole, and each call's own. */
export type Verification = {
  names: Names
  calls: readonly Call[]
  declared: readonly Bound[] | undefined
  declarations: readonly Declaration[][]
  whole: Outcome
  steps: readonly Outcome[]
  /** Tokens of the policy that have no code, and so no getter. */
  absent: readonly Address[]
}

type Move = SendBound | ReceiveBound
type Terms = Pick<Declaration, 'bounds' | 'closed'>

/** The verified bounds, in the form that GuardedAccount checks after the calls. */
export function guardBounds(verification: Verification): GuardBound[] {
  // The guard has no getter for a right. The call that sets one says how large it will be.
  const allowances = allowanceCeilings(verification)
    .filter(({ grant }) => !isRight(grant))
    .map(({ grant, after }): GuardBound => ({ kind: 'allowance', grant, most: after }))
  return [
    ...tokenBounds(verification),
    ...idBounds(verification),
    ...arrivalBounds(verification),
    ...allowances,
  ]
}

const movesIn = (bounds: readonly Bound[]): Move[] =>
  bounds.filter((bound) => bound.kind === 'send' || bound.kind === 'receive')

function allMoves({ declared = [], declarations }: Verification): Move[] {
  return movesIn([...declared, ...declarations.flat().flatMap(({ bounds }) => bounds)])
}

/** The least that a figure can be. All of a call's declarations bind it, and the caller's binds the sum. */
function leastOf({ declared, declarations }: Verification, under: (terms: Terms) => bigint): bigint {
  const byCall = sum(declarations.map((own) => max(-UNLIMITED, ...own.map(under))))
  return max(byCall, declared ? under({ bounds: declared, closed: true }) : -UNLIMITED, -UNLIMITED)
}

function toleranceOf({ names, whole }: Verification, token: Address): bigint {
  return max(names.tokens.get(token)?.tolerance ?? 0n, whole.accruing?.has(token) ? ROUNDING : 0n)
}

/** The worst change of the wallet's balance that the lines which `count` let pass. */
function leastChange(verification: Verification, token: Address, counts: (move: Move) => boolean): bigint {
  const tolerance = toleranceOf(verification, token)
  return leastOf(verification, ({ bounds, closed }) => {
    const own = movesIn(bounds).filter((move) => move.token === token && counts(move))
    if (own.length === 0) return closed ? 0n : -UNLIMITED
    return sum(own.map((move) => (move.kind === 'send' ? -move.most : move.least))) - tolerance
  })
}

function assetOf({ names, whole }: Verification, address: Address, id?: bigint): Asset {
  if (address === NATIVE) return ETHER
  const seen = whole.transfers.find(({ asset }) => asset.address === address)?.asset.standard
  return { standard: names.tokens.get(address)?.standard ?? seen ?? 'erc20', address, id }
}

/** An ERC-721 getter reverts for an id that is not yet minted, or is burned. */
function isMintedOrBurned({ whole }: Verification, token: Address, id: bigint | undefined): boolean {
  return whole.transfers.some(
    ({ asset, from, to }) => asset.address === token && asset.id === id && [from, to].includes(zeroAddress),
  )
}

/** A bound on each token that is in the policy or declared, over all its ids. */
function tokenBounds(verification: Verification): GuardBound[] {
  const { names, calls, absent } = verification
  const named = allMoves(verification).map(({ token }) => token)
  return [...new Set([...names.tokens.keys(), ...named])].flatMap((token): GuardBound[] => {
    const asset = assetOf(verification, token)
    const least = leastChange(verification, token, () => true)
    // Nothing but the calls' own value can take the native coin.
    const isCertain = token === NATIVE && least <= -sum(calls.map(({ value }) => value))
    if (
      isCertain ||
      absent.includes(token) ||
      verification.whole.debts?.has(token) ||
      asset.standard === 'erc1155'
    )
      return []
    return [{ kind: 'balance', asset, holder: names.wallet, leastChange: least }]
  })
}

/** A count cannot tell one id from another, and an ERC-1155 collection has none. */
function idBounds(verification: Verification): GuardBound[] {
  const { names, whole } = verification
  const moves = allMoves(verification)
  const traced = new Map<string, bigint>()
  const assets = moves.map(({ token, id }) => assetOf(verification, token, id))
  for (const effect of whole.effects) {
    if (effect.kind !== 'send' && effect.kind !== 'receive') continue
    traced.set(assetKey(effect.asset), effect.kind === 'send' ? -effect.amount : effect.amount)
    assets.push(effect.asset)
  }
  const ids = [...new Map(assets.map((one) => [assetKey(one), one])).values()].filter(
    ({ id }) => id !== undefined,
  )
  return ids.flatMap((asset): GuardBound[] => {
    const { standard, address, id } = asset
    const change = traced.get(assetKey(asset)) ?? 0n
    const hasLine = (lineId?: bigint) => moves.some((move) => move.token === address && move.id === lineId)
    if (
      standard !== 'erc1155' &&
      (change === 0n || !hasLine(id) || isMintedOrBurned(verification, address, id))
    )
      return []
    // A line with no id bounds a sum, which the contract cannot: several ids under one are each held to the trace.
    const isShared = hasLine(undefined) && ids.some((other) => other.address === address && other.id !== id)
    const covers = (move: Move): boolean => move.id === id || move.id === undefined
    const least = isShared ? change : min(change, leastChange(verification, address, covers))
    return [{ kind: 'balance', asset, holder: names.wallet, leastChange: least }]
  })
}

/** A bound on what each declared recipient gains. */
function arrivalBounds(verification: Verification): GuardBound[] {
  const { whole, calls } = verification
  const keyOf = ({ token, id, to }: SendBound): string => `${token}#${id}@${to}`
  const sendsIn = (moves: Move[]): SendBound[] => moves.filter((move) => move.kind === 'send')
  const sends = new Map(sendsIn(allMoves(verification)).map((send) => [keyOf(send), send]))
  return [...sends].flatMap(([key, { token, id, to: holder }]): GuardBound[] => {
    if (!holder) return []
    const tolerance = toleranceOf(verification, token)
    const least = leastOf(verification, ({ bounds }) => {
      const own = sendsIn(movesIn(bounds)).filter((send) => keyOf(send) === key)
      return max(0n, sum(own.map((send) => send.arrives ?? send.least)) - tolerance)
    })
    const asset = assetOf(verification, token, id)
    const isPaidDirectly = token === NATIVE && calls.some(({ to }) => to === holder)
    const hasGetter =
      asset.standard === 'erc1155'
        ? id !== undefined
        : id === undefined || !isMintedOrBurned(verification, token, id)
    // A later call of the bundle may rightly take it on from there.
    const stays = whole.arrived(token, id, holder) >= least
    return least > 0n && hasGetter && !isPaidDirectly && stays
      ? [{ kind: 'balance', asset, holder, leastChange: least }]
      : []
  })
}

/**
 * Each allowance that the calls set or the caller names, from what it was to the most that it may end at. A spender
 * that draws less than it did in the trace leaves more, so the invariants must judge these figures.
 */
export function allowanceCeilings(verification: Verification): AllowanceChange[] {
  const { declared = [], steps, whole } = verification
  const known = new Map<string, AllowanceChange & { isBound: boolean }>()
  const open = (grant: Grant, before: bigint) => {
    const entry = known.get(grantKey(grant)) ?? { grant, before, after: before, isBound: false }
    known.set(grantKey(grant), entry)
    return entry
  }
  for (const { effects } of steps) {
    for (const effect of effects.filter((one) => one.kind === 'approve')) {
      const entry = open(effect.grant, effect.before)
      // A spender can only lower an allowance, so one that a call merely draws on needs no bound.
      const isDrawn = !effect.isNew && effects.some(({ kind }) => kind === 'send')
      if (!isDrawn) Object.assign(entry, { after: effect.after, isBound: true })
    }
  }
  const lines = declared.filter((bound) => bound.kind === 'approve')
  for (const { grant, most } of lines) {
    const entry = open(grant, whole.allowanceAfter(grant))
    Object.assign(entry, { after: min(entry.after, most), isBound: true })
  }
  return [...known].flatMap(([key, { grant, before, after, isBound }]) => {
    if (!isBound || (grant.id !== undefined && isMintedOrBurned(verification, grant.token, grant.id)))
      return []
    const left = whole.allowanceAfter(grant)
    // Unless the trace leaves some over or the caller allows for it, the calls must leave no more than they found.
    const mayRise = left > before || lines.some((line) => grantKey(line.grant) === key)
    return [{ grant, before, after: max(left, mayRise ? after : min(after, before)) }]
  })
}
