import type { Address } from 'viem'
import type { Act } from '../../accounts/index.ts'
import { max, sum } from '../../base/index.ts'
import { describeGrant } from '../../effects/index.ts'
import {
  type Bound,
  describeAmount,
  grantKey,
  NATIVE,
  type Names,
  nameOf,
  type Plan,
} from '../../model/index.ts'
import { grantIn, transfersIn } from '../../protocols/index.ts'
import { amountOf, type StepBounds } from './books.ts'

function tracedChange({ effects }: Plan, token: Address): bigint {
  return sum(
    effects.map((effect) => {
      if (!('asset' in effect) || effect.asset.address !== token) return 0n
      return effect.kind === 'receive' ? effect.amount : -effect.amount
    }),
  )
}

/**
 * What a step may do: lose no more than was reserved, and meet its own bounds and the caller's.
 * The caller's cover the whole action, so each step is given all the slack that the trace left.
 */
export function boundsOfStep(plan: Plan, siblings: readonly Plan[], declared: readonly Bound[]): StepBounds {
  const { outflows, approvals } = plan.claim
  const moved = plan.effects.flatMap((effect) => ('asset' in effect ? [effect.asset.address] : []))
  const all = [...plan.bounds, ...declared]
  return {
    changes: [...new Set([...moved, ...outflows.map(({ token }) => token)])].map((token) => {
      const traced = tracedChange(plan, token)
      const lines = (bounds: readonly Bound[], kind: 'send' | 'receive') =>
        bounds.flatMap((bound) =>
          'token' in bound && bound.kind === kind && bound.token === token ? [bound] : [],
        )
      const reserved = amountOf(outflows, token)
      const others = sum(siblings.map((sibling) => tracedChange(sibling, token))) - traced
      const [own, whole] = [lines(plan.bounds, 'receive'), lines(declared, 'receive')]
      const floors = [
        ...own.map(({ least }) => least - reserved),
        ...(whole.length > 0 ? [sum(whole.map(({ least }) => least)) - reserved - others] : []),
      ]
      // A gain that nobody bounded may shrink, but not vanish.
      const floor = floors.length === 0 && traced > 0n ? 1n : max(-reserved, ...floors)
      const sends = traced < 0n ? lines(siblings.length > 1 ? plan.bounds : all, 'send') : []
      const owed = lines(all, 'receive').length > 0 ? 0n : max(0n, ...sends.map(({ least }) => least))
      return {
        token,
        least: floor < traced ? floor : traced,
        most: owed > 0n ? max(-owed, traced) : undefined,
        recipients: sends.flatMap((one) =>
          'to' in one && one.to && one.least > 0n && token !== NATIVE ? [one.to] : [],
        ),
      }
    }),
    grants: approvals.map(({ grant, after }) => {
      const key = grantKey(grant)
      const limits = all.flatMap((bound) =>
        bound.kind === 'approve' && grantKey(bound.grant) === key ? [bound.most] : [],
      )
      return { key, most: max(after, ...limits) }
    }),
    outflows: outflows.map(({ token, amount }) => ({ token, amount })),
    unlogged: plan.unlogged,
  }
}

/** Every way in which a successful act broke its step's bounds, in words. `unknown` tokens are not judged. */
export function findBreaks(
  names: Names,
  bounds: StepBounds,
  act: Act,
  unknown: readonly Address[],
): string[] {
  const tokens = new Set([...bounds.changes.map(({ token }) => token), ...act.changes.keys()])
  const moves = act.logs.flatMap(transfersIn)
  const breaks = [...tokens].flatMap((token) => {
    const bound = bounds.changes.find((one) => one.token === token)
    if (unknown.includes(token) || (!bound && !names.tokens.has(token)) || names.tokens.get(token)?.debtOf)
      return []
    const { least = 0n, most, recipients = [] } = bound ?? {}
    const [change, tolerance] = [act.changes.get(token) ?? 0n, names.tokens.get(token)?.tolerance ?? 0n]
    const show = (amount: bigint): string => describeAmount(names, token, amount < 0n ? -amount : amount)
    const did = `the wallet ${change < 0n || (change === 0n && least <= 0n) ? 'lost' : 'received'} ${show(change)}`
    if (change + tolerance < least)
      return [`${did}, and was to ${least > 0n ? 'receive at least' : 'lose at most'} ${show(least)}`]
    if (most !== undefined && change - tolerance > most) return [`${did}, and was to send ${show(most)}`]
    const logged = moves.filter(({ asset }) => asset.address === token)
    return recipients
      .filter((recipient) => logged.length > 0 && !logged.some(({ to }) => to === recipient))
      .map((recipient) => `no ${nameOf(names, token)} reached ${nameOf(names, recipient)}`)
  })
  return [...breaks, ...findStrayGrants(names, bounds, act)]
}

function findStrayGrants(names: Names, bounds: StepBounds, { logs, changes }: Act): string[] {
  // A later event for a grant replaces an earlier one.
  const last = new Map(
    logs.flatMap((log) => {
      const claimed = grantIn(log, names.wallet)
      return claimed ? [[grantKey(claimed.grant), { ...claimed, data: log.data }] as const] : []
    }),
  )
  return [...last].flatMap(([key, { grant, stands, data }]) => {
    // Many tokens announce what is left of an allowance each time it is drawn on.
    if (!stands || !names.tokens.has(grant.token) || (changes.get(grant.token) ?? 0n) < 0n) return []
    const allowed = bounds.grants.find((one) => one.key === key)?.most
    const size = grant.via === 'token' && data.length === 66 ? BigInt(data) : 1n
    // An allowance that changes nothing is in no plan, and some tokens store "unlimited" in fewer bits.
    const isRestated = allowed === undefined && bounds.grants.length + bounds.changes.length === 0
    if (isRestated || (allowed !== undefined && (size <= allowed || allowed >= 2n ** 96n - 1n))) return []
    return [`${describeGrant(names, grant)} was set above what was authorized`]
  })
}
