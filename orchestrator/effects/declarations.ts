import { type Bound, type EventLog, NATIVE, type Names } from '../model/index.ts'
import type { Match } from '../policy/index.ts'
import { decodeDeclaration } from '../protocols/index.ts'
import type { Declaration } from './compare.ts'

/**
 * The declarations that a call must meet besides its caller's `expect`. Every matching rule's bounds apply, and
 * are closed if they name a loss or an allowance. If the caller declared nothing, the call is also held to what
 * its protocol reads from the calldata. If there is neither that nor a closed rule, only its value may leave.
 */
export function declarationsFor(
  names: Names,
  { call, rules }: Match,
  isDeclared: boolean,
  logs: readonly EventLog[] = [],
): Declaration[] {
  const withValue = (bounds: readonly Bound[]): Bound[] => {
    const namesEther = bounds.some((bound) => bound.kind === 'send' && bound.token === NATIVE)
    const isPaid = call.value > 0n && call.to !== names.wallet
    return isPaid && !namesEther
      ? [...bounds, { kind: 'send', token: NATIVE, least: 0n, most: call.value }]
      : [...bounds]
  }
  const fromRules = rules.flatMap(({ name, expect }): Declaration[] => {
    if (!expect) return []
    const closed = expect.length === 0 || expect.some(({ kind }) => kind !== 'receive')
    return [{ bounds: closed ? withValue(expect) : expect, closed, author: `rule "${name}"` }]
  })
  if (isDeclared) return fromRules
  const decoded = decodeDeclaration(names, call, logs)
  if (decoded) return [...fromRules, { bounds: withValue(decoded), closed: true, author: 'its calldata' }]
  if (fromRules.some(({ closed }) => closed)) return fromRules
  return [...fromRules, { bounds: withValue([]), closed: true, author: 'an action with no "expect"' }]
}
