import type { Address } from 'viem'
import { min, sum } from '../base/index.ts'
import {
  type Bound,
  type Call,
  decodeCanonical,
  isPlainTransfer,
  NATIVE,
  type Names,
  type SendBound,
} from '../model/index.ts'
import type { Match } from '../policy/index.ts'
import { decodeDeclaration, TRANSFER } from '../protocols/index.ts'
import { declarationsFor } from './declarations.ts'
import type { Effect } from './effect.ts'

const sendsOf = (bounds: readonly Bound[], token: Address): SendBound[] =>
  bounds.filter((bound): bound is SendBound => bound.kind === 'send' && bound.token === token)

/** The one recipient of some sends, if they all name the same. */
function soleRecipient(sends: readonly { to?: Address }[]): Address | undefined {
  return sends.every(({ to }) => to === sends[0]?.to) ? sends[0]?.to : undefined
}

/** What a call pays, if it is a transfer of ether or of a token and no more. */
function plainPayment(names: Names, call: Call): Bound[] | undefined {
  const { to, value, data } = call
  if (isPlainTransfer(call)) return [{ kind: 'send', token: NATIVE, to, least: value, most: value }]
  return value === 0n && decodeCanonical(TRANSFER, data) ? decodeDeclaration(names, call) : undefined
}

/**
 * Writes the payee of plain transfers into an `expect` that names none, so that an approval of them is not one to pay
 * anyone. A token that was traced paying someone else too, such as a fee, keeps its line as it is.
 */
export function withPayees(
  names: Names,
  calls: readonly Call[],
  declared: readonly Bound[],
  effects: readonly Effect[],
): Bound[] {
  const payments = calls.map((call) => plainPayment(names, call))
  if (payments.includes(undefined)) return [...declared]
  const paid = payments.flatMap((bounds) => bounds ?? [])
  return declared.map((bound) => {
    if (bound.kind !== 'send' || bound.to) return bound
    const { token } = bound
    const to = soleRecipient(sendsOf(paid, token))
    const traced = effects.flatMap((one) => (one.kind === 'send' && one.asset.address === token ? one : []))
    return to && (token === NATIVE || soleRecipient(traced) === to) ? { ...bound, to } : bound
  })
}

/** What the effect stage holds a call to, the caller's `expect` apart. Any one closed declaration bounds all of it. */
function ownBounds(names: Names, match: Match, isDeclared: boolean): readonly Bound[] | undefined {
  const { call } = match
  return declarationsFor(names, match, isDeclared)
    .findLast(({ closed }) => closed)
    ?.bounds.map((bound) =>
      isPlainTransfer(call) && bound.kind === 'send' && bound.token === NATIVE
        ? { ...bound, to: call.to }
        : bound,
    )
}

/** The most that the gate lets some calls do: the caller's `expect` as far as their rules allow it, or else their own bounds. */
export function worstBounds(names: Names, matches: readonly Match[], declared?: readonly Bound[]): Bound[] {
  const each = matches.map((match) => ownBounds(names, match, declared !== undefined))
  const own = each.flatMap((bounds) => bounds ?? [])
  if (!declared) return own
  if (each.includes(undefined)) return [...declared]
  return declared.map((bound) => {
    if (bound.kind !== 'send' || sendsOf(declared, bound.token).length > 1) return bound
    const allowed = sendsOf(own, bound.token)
    // Where the same token also comes in, the bounds are on the net of the two.
    if (own.some((one) => one.kind === 'receive' && one.token === bound.token)) return bound
    const most = min(bound.most, sum(allowed.map((one) => one.most)))
    const isWhole = allowed.every(({ arrives }) => arrives === undefined)
    return { ...bound, most, to: bound.to ?? (isWhole ? soleRecipient(allowed) : undefined) }
  })
}
