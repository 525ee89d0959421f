import type { Address } from 'viem'
import { addTo, max, min, sum } from '../base/index.ts'
import {
  type Bound,
  describeAmount,
  type Grant,
  grantKey,
  type Names,
  nameOf,
  type Range,
  type ReceiveBound,
  type SendBound,
  UNLIMITED,
} from '../model/index.ts'
import type { Effect, Outcome } from './effect.ts'

/** Bounds on an effect, and who set them. If `closed`, anything adverse that they do not name breaks them. */
export type Declaration = { bounds: readonly Bound[]; closed: boolean; author: string }

/** All that is declared and observed of one asset. */
type Flow = {
  token: Address
  id?: bigint
  sends: SendBound[]
  receives: ReceiveBound[]
  loss: bigint
  gain: bigint
}

/** Every way in which an outcome breaks a declaration, in words. */
export function findMismatches(names: Names, declaration: Declaration, outcome: Outcome): string[] {
  const { bounds, closed } = declaration
  const found = flowsOf(bounds, outcome.effects)
    .filter(({ token }) => !outcome.debts?.has(token))
    .flatMap((flow) => flowMismatches(names, flow, outcome, closed))
  const declaredGrants = new Set<string>()
  for (const bound of bounds) {
    if (bound.kind !== 'approve') continue
    declaredGrants.add(grantKey(bound.grant))
    const after = outcome.allowanceAfter(bound.grant)
    const show = (amount: bigint): string => describeAmount(names, bound.grant.token, amount)
    if (after < bound.least || after > bound.most)
      found.push(
        `${describeGrant(names, bound.grant)} would be ${show(after)}, not ${describeRange(bound, show)}`,
      )
  }
  for (const effect of closed ? outcome.effects : []) {
    if (effect.kind === 'approve' && effect.isNew && !declaredGrants.has(grantKey(effect.grant))) {
      const amount = describeAmount(names, effect.grant.token, effect.after)
      found.push(`${describeGrant(names, effect.grant)} would become ${amount}, which is not declared`)
    }
    if (effect.kind === 'walletCode') found.push("the wallet's own code would change")
    if (effect.kind === 'walletStorage' && !bounds.some(({ kind }) => kind === 'walletStorage'))
      found.push("the wallet's own storage would change, which is not declared")
  }
  return found
}

function flowsOf(bounds: readonly Bound[], effects: readonly Effect[]): Flow[] {
  const flows = new Map<string, Flow>()
  const open = (token: Address, id?: bigint): Flow => {
    const key = `${token}#${id}`
    const flow = flows.get(key) ?? { token, id, sends: [], receives: [], loss: 0n, gain: 0n }
    flows.set(key, flow)
    return flow
  }
  for (const bound of bounds) {
    if (bound.kind === 'send') open(bound.token, bound.id).sends.push(bound)
    if (bound.kind === 'receive') open(bound.token, bound.id).receives.push(bound)
  }
  for (const effect of effects) {
    if (effect.kind !== 'send' && effect.kind !== 'receive') continue
    const { address, id } = effect.asset
    // A line with no id covers every id that has no line of its own.
    const flow = flows.get(`${address}#${id}`) ?? flows.get(`${address}#undefined`) ?? open(address, id)
    flow[effect.kind === 'send' ? 'loss' : 'gain'] += effect.amount
  }
  return [...flows.values()]
}

function total(ranges: readonly Range[]): Range {
  return { least: sum(ranges.map(({ least }) => least)), most: sum(ranges.map(({ most }) => most)) }
}

function flowMismatches(names: Names, flow: Flow, outcome: Outcome, closed: boolean): string[] {
  const { token, id, sends, receives, loss, gain } = flow
  const tolerance = names.tokens.get(token)?.tolerance ?? 0n
  const show = (amount: bigint): string =>
    `${describeAmount(names, token, amount)}${id === undefined ? '' : ` (id ${id})`}`
  const misses = (amount: bigint, { least, most }: Range): boolean =>
    amount + tolerance < least || amount > most + tolerance
  const [out, back] = [total(sends), total(receives)]
  const found: string[] = []

  // Getters show only the net of a payment and its change.
  if (sends.length > 0 && receives.length > 0 && (loss === 0n || gain === 0n)) {
    if (misses(gain - loss, { least: back.least - out.most, most: back.most - out.least })) {
      const net = loss > 0n ? `lose ${show(loss)}` : `gain ${show(gain)}`
      found.push(
        `the wallet would ${net} net, not send ${describeRange(out, show)} and receive ${describeRange(back, show)}`,
      )
    }
  } else {
    if (sends.length === 0 && loss > 0n && closed)
      found.push(`the wallet would lose ${show(loss)}, which is not declared`)
    if (sends.length > 0 && misses(loss, out))
      found.push(`the wallet would send ${show(loss)}, not ${describeRange(out, show)}`)
    if (receives.length > 0 && misses(gain, back))
      found.push(`the wallet would receive ${show(gain)}, not ${describeRange(back, show)}`)
  }
  if (found.length > 0) return found

  // What each recipient must get, and then whether all that left is accounted for.
  const owed = new Map<Address, bigint>()
  const mayAbsorb = new Map<Address, bigint>()
  let accounted = 0n
  for (const { to, arrives, least, most } of sends) {
    if (to) addTo(owed, to, arrives ?? least)
    if (to && arrives === undefined) addTo(mayAbsorb, to, most)
    else accounted += most
  }
  const arrivedAt = (to: Address): bigint => max(0n, outcome.arrived(token, id, to))
  for (const [to, amount] of owed) {
    if (arrivedAt(to) + tolerance < amount)
      found.push(`${nameOf(names, to)} would get ${show(arrivedAt(to))}, not ${show(amount)}`)
  }
  for (const [to, most] of mayAbsorb) accounted += min(most, arrivedAt(to))
  if (found.length === 0 && mayAbsorb.size > 0 && loss > accounted + tolerance) {
    const recipients = [...mayAbsorb.keys()].map((to) => nameOf(names, to)).join(' or ')
    found.push(`${show(loss - accounted)} of the ${show(loss)} sent would not reach ${recipients}`)
  }
  return found
}

function describeRange({ least, most }: Range, show: (amount: bigint) => string): string {
  if (least === most) return show(most)
  return least === 0n && most < UNLIMITED ? `at most ${show(most)}` : `at least ${show(least)}`
}

/** A grant in words, such as `the USDC allowance of router`. */
export function describeGrant(names: Names, { via, token, spender, id }: Grant): string {
  const what = {
    token: id === undefined ? 'allowance' : `approval for id ${id}`,
    operator: 'operator approval',
    permit2: 'Permit2 allowance',
    delegation: 'credit delegation',
    authorization: 'authorization',
  }
  return `the ${nameOf(names, token)} ${what[via]} of ${nameOf(names, spender)}`
}
