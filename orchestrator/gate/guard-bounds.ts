import { type Address, zeroAddress } from 'viem'
import { addTo, max, sum } from '../base/math.ts'
import type { Declaration } from '../effects/compare.ts'
import type { Outcome } from '../effects/effect.ts'
import type { GuardBound } from '../executors/guard.ts'
import { type Asset, ETHER, grantKey, NATIVE, UNLIMITED } from '../intent/assets.ts'
import type { Call } from '../intent/call.ts'
import type { Bound } from '../intent/declaration.ts'
import type { Names } from '../intent/names.ts'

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

/** The verified bounds, in the form that GuardedAccount checks after the calls. */
export function guardBounds(verification: Verification): GuardBound[] {
  return [...balanceBounds(verification), ...arrivalBounds(verification), ...allowanceBounds(verification)]
}

/** The worst change of a token's balance, over all its ids, that a declaration lets pass. */
function leastChange({ bounds, closed }: Pick<Declaration, 'bounds' | 'closed'>, token: Address): bigint {
  const own = bounds.filter(
    (bound) => (bound.kind === 'send' || bound.kind === 'receive') && bound.token === token,
  )
  if (own.length === 0) return closed ? 0n : -UNLIMITED
  return sum(
    own.map((bound) => (bound.kind === 'send' ? -bound.most : bound.kind === 'receive' ? bound.least : 0n)),
  )
}

function allBounds({ declared, declarations }: Verification): Bound[] {
  return [...(declared ?? []), ...declarations.flat().flatMap(({ bounds }) => bounds)]
}

function assetOf({ names, whole }: Verification, address: Address, id?: bigint): Asset {
  const seen = whole.transfers.find(({ asset }) => asset.address === address)?.asset.standard
  return { standard: names.tokens.get(address)?.standard ?? seen ?? 'erc20', address, id }
}

function balanceBounds(verification: Verification): GuardBound[] {
  const { names, calls, declared, declarations, whole, absent } = verification
  const holder = names.wallet
  const named = allBounds(verification).flatMap((bound) =>
    bound.kind === 'send' || bound.kind === 'receive' ? [bound.token] : [],
  )
  const bounds = [...new Set([...names.tokens.keys(), ...named])].flatMap((token): GuardBound[] => {
    const asset = token === NATIVE ? ETHER : assetOf(verification, token)
    const byCall = sum(
      declarations.map((own) => max(-UNLIMITED, ...own.map((one) => leastChange(one, token)))),
    )
    const byCaller = declared ? leastChange({ bounds: declared, closed: true }, token) : -UNLIMITED
    const least = max(byCall, byCaller) - (names.tokens.get(token)?.tolerance ?? 0n)
    // Nothing but the calls' own value can take the native coin.
    const isCertain = token === NATIVE && least <= -sum(calls.map(({ value }) => value))
    if (isCertain || absent.includes(token) || asset.standard === 'erc1155') return []
    return [{ kind: 'balance', asset, holder, leastChange: max(least, -UNLIMITED) }]
  })
  // A count cannot tell one id from another, and an ERC-1155 collection has none.
  for (const effect of whole.effects) {
    if ((effect.kind !== 'send' && effect.kind !== 'receive') || effect.asset.id === undefined) continue
    const { asset, amount } = effect
    const own = allBounds(verification).filter(
      (bound) => 'token' in bound && bound.token === asset.address && bound.id === asset.id,
    )
    const hasNoOwner = whole.transfers.some(
      (one) =>
        one.asset.address === asset.address &&
        one.asset.id === asset.id &&
        [one.from, one.to].includes(zeroAddress),
    )
    if (asset.standard === 'erc721' && (hasNoOwner || own.length === 0)) continue
    const traced = effect.kind === 'send' ? -amount : amount
    const least =
      own.length > 0
        ? max(
            ...(own.map((bound) => leastChange({ bounds: [bound], closed: true }, asset.address)) as [
              bigint,
            ]),
          )
        : traced
    bounds.push({ kind: 'balance', asset, holder, leastChange: least < traced ? least : traced })
  }
  return bounds
}

function arrivalBounds(verification: Verification): GuardBound[] {
  const { names, whole, calls, declared, declarations } = verification
  const owed = new Map<string, bigint>()
  const bounds = new Map<string, GuardBound>()
  const standIns = declarations.flatMap((own) => own.at(-1)?.bounds ?? [])
  for (const bound of declared ?? standIns) {
    if (bound.kind !== 'send' || !bound.to) continue
    const { token, id, to: holder } = bound
    const asset = token === NATIVE ? ETHER : assetOf(verification, token, id)
    const key = `${token}#${id}@${holder}`
    addTo(owed, key, bound.arrives ?? bound.least)
    const least = (owed.get(key) ?? 0n) - (names.tokens.get(token)?.tolerance ?? 0n)
    const isPaidDirectly = token === NATIVE && calls.some(({ to }) => to === holder)
    const hasGetter = asset.standard !== 'erc1155' || id !== undefined
    // A later call of the bundle may rightly take it on from there.
    if (least > 0n && hasGetter && !isPaidDirectly && whole.arrived(token, id, holder) >= least)
      bounds.set(key, { kind: 'balance', asset, holder, leastChange: least })
  }
  return [...bounds.values()]
}

function allowanceBounds({ declared, steps, whole }: Verification): GuardBound[] {
  const bounds = new Map<string, GuardBound & { kind: 'allowance' }>()
  for (const { effects } of steps) {
    for (const effect of effects) {
      // A spender can only lower an allowance, so one that a call merely draws on needs no bound.
      const isDrawn =
        effect.kind === 'approve' && !effect.isNew && effects.some(({ kind }) => kind === 'send')
      if (effect.kind !== 'approve' || isDrawn || effect.grant.id !== undefined) continue
      const { grant, before, after } = effect
      // The caller's `expect` names no leftover, so the bundle must leave no more than it found.
      const most = declared ? (bounds.get(grantKey(grant))?.most ?? before) : after
      bounds.set(grantKey(grant), { kind: 'allowance', grant, most: max(most, whole.allowanceAfter(grant)) })
    }
  }
  for (const bound of declared ?? []) {
    if (bound.kind === 'approve' && bound.grant.id === undefined)
      bounds.set(grantKey(bound.grant), { kind: 'allowance', grant: bound.grant, most: bound.most })
  }
  return [...bounds.values()]
}
