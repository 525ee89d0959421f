import { type Address, keccak256, slice, toHex, zeroAddress } from 'viem'
import { describeAmount, InputError, type Names, nameOf, UNLIMITED } from '../../model/index.ts'
import { INVARIANTS_FILE, type OutflowCap, type Policy } from '../../policy/index.ts'

/** As a budget's recipient, gives each recipient a meter of its own. */
export const EACH_RECIPIENT: Address = '0xffffffffffffffffffffffffffffffffffffffff'

/** The window of a cap for all time. */
export const FOR_EVER: number = 2 ** 32 - 1

const MAX_CAP = 2n ** 96n - 1n

/** Each costs the owner about 180,000 gas to anchor, and one transaction must hold them all. */
const MAX_BUDGETS = 64

/** An outflow cap as the module holds it. `recipient` is zero if it counts all that leaves. */
export type ModuleBudget = {
  key: Address
  token: Address
  recipient: Address
  window: number
  cap: bigint
  rule?: string
  /** Which spending it counts, such as `USDC to treasury in 24h`. */
  name: string
  /** The key of the budget that counts the same spending over the next longer window. */
  longer?: Address
}

/** Whether a cap can be one of the module's budgets. The chain does not see which agent asked. */
export function isForModule(names: Names, { token, max, agent }: OutflowCap): boolean {
  return !agent && max !== UNLIMITED && ['native', 'erc20'].includes(names.tokens.get(token)?.standard ?? '')
}

function nameFor(names: Names, { token, to, perRecipient, rule, window }: OutflowCap): string {
  const whom = to ? ` to ${nameOf(names, to)}` : perRecipient ? ' to each recipient' : ''
  return `${nameOf(names, token)}${whom}${rule ? ` under rule "${rule}"` : ''} in ${window?.text ?? 'all'}`
}

/**
 * A policy's caps as the module's budgets. A key holds no figure and no window, so that a budget keeps its meter
 * when those change. A token's own address is the key of its longest budget on all that leaves.
 */
export function budgetsOf({ names, limits }: Policy): ModuleBudget[] {
  const windowOf = ({ window }: OutflowCap): number => Math.min(window?.seconds ?? FOR_EVER, FOR_EVER)
  const caps = limits.outflows
    .filter((cap) => isForModule(names, cap))
    .toSorted((a, b) => windowOf(b) - windowOf(a) || (a.max < b.max ? -1 : Number(a.max > b.max)))

  const budgets: ModuleBudget[] = []
  for (const cap of caps) {
    const { token, rule, max } = cap
    const [window, name] = [windowOf(cap), nameFor(names, cap)]
    const recipient = cap.to ?? (cap.perRecipient ? EACH_RECIPIENT : zeroAddress)
    const alike = budgets.filter(
      (one) => one.token === token && one.recipient === recipient && one.rule === rule,
    )
    if (alike.at(-1)?.window === window) continue
    if (max > MAX_CAP || cap.to === zeroAddress || cap.to === EACH_RECIPIENT)
      throw new InputError(
        `${INVARIANTS_FILE}: outflows[${limits.outflows.indexOf(cap)}]`,
        `the module cannot hold the cap on ${name}`,
        `Give it a real recipient or none, and at most ${describeAmount(names, token, MAX_CAP)}.`,
      )
    const isMain = recipient === zeroAddress && !rule && alike.length === 0
    const key = isMain ? token : slice(keccak256(toHex([token, recipient, rule, alike.length].join())), 12)
    budgets.push({ key, token, recipient, window, cap: max, rule, name, longer: alike.at(-1)?.key })
  }
  if (budgets.length <= MAX_BUDGETS) return budgets
  throw new InputError(
    `${INVARIANTS_FILE}: outflows`,
    `has ${budgets.length} caps, and the module holds at most ${MAX_BUDGETS}`,
    'One cap with "perRecipient" can stand for many with "to".',
  )
}

/** Whether a budget counts what goes to a party. With no party, whether it counts what goes to anyone. */
export function covers(budget: ModuleBudget, token: Address, party: Address | undefined): boolean {
  const { recipient } = budget
  const isFor = party !== undefined && (recipient === party || recipient === EACH_RECIPIENT)
  return budget.token === token && (recipient === zeroAddress || isFor)
}

/** Names the meter on which a budget counts what goes to a party. */
export function meterOf({ key, recipient }: ModuleBudget, party: Address | undefined): string {
  return recipient === EACH_RECIPIENT ? `${key}:${party}` : key
}
