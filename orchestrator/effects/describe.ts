import { type Bound, type Expect, formatAmount, type Names, nameOf, UNLIMITED } from '../model/index.ts'
import type { Effect } from './effect.ts'

/** Writes bounds as `expect` lines, in the policy's names and units. */
export function describeBounds(names: Names, bounds: readonly Bound[]): Expect[] {
  return bounds.map((bound): Expect => {
    if (bound.kind === 'walletStorage') return bound
    const { token, id } = bound.kind === 'approve' ? bound.grant : bound
    const show = (amount: bigint): string => formatAmount(names, token, amount)
    const asset = { asset: nameOf(names, token), ...(id !== undefined && { id: String(id) }) }
    const exact = bound.least === bound.most ? { amount: show(bound.most) } : undefined
    if (bound.kind === 'receive')
      return { kind: 'receive', ...asset, ...(exact ?? { min: show(bound.least) }) }
    const size = exact ?? { max: show(bound.most) }
    if (bound.kind === 'send') {
      const to = bound.to && { to: nameOf(names, bound.to) }
      return {
        kind: 'send',
        ...asset,
        ...size,
        ...to,
        ...(bound.arrives !== undefined && { min: show(bound.arrives) }),
      }
    }
    const spender = nameOf(names, bound.grant.spender)
    const { via } = bound.grant
    if (via === 'operator' || via === 'authorization')
      return {
        kind: 'operator',
        ...asset,
        spender,
        approved: bound.most === UNLIMITED,
        ...(via !== 'operator' && { via }),
      }
    return {
      kind: 'approve',
      ...asset,
      spender,
      ...size,
      ...(via !== 'token' && { via }),
    }
  })
}

/** The bounds that an effect meets exactly. A change of code can never be declared, so it has none. */
function boundsOf(effects: readonly Effect[]): Bound[] {
  return effects.flatMap((effect): Bound[] => {
    if (effect.kind === 'walletCode') return []
    if (effect.kind === 'walletStorage') return [effect]
    if (effect.kind === 'approve')
      return [{ kind: 'approve', grant: effect.grant, least: effect.after, most: effect.after }]
    const { asset, amount, ...rest } = effect
    return [{ ...rest, token: asset.address, id: asset.id, least: amount, most: amount }]
  })
}

/** Writes an effect so that it can be pasted as `expect`. */
export function describeEffects(names: Names, effects: readonly Effect[]): Expect[] {
  return describeBounds(names, boundsOf(effects))
}
