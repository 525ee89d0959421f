import type { Address, Hex } from 'viem'
import type { Rule } from './rules.ts'

/** Positions in a list of rules: by each address that a rule's first condition takes, or among the rest. */
type Index = {
  byAddress: Map<unknown, number[]>
  rest: number[]
  /** Every rule's targets, with `undefined` for a rule that takes any. */
  targets: Set<Address | undefined>
}

const PADDING = '0'.repeat(24)
const indexes = new WeakMap<readonly Rule[], Index>()

function indexOf(rules: readonly Rule[]): Index {
  const known = indexes.get(rules)
  if (known) return known
  const targets = new Set(rules.flatMap((rule) => [...(rule.targets ?? [undefined])]))
  const index: Index = { byAddress: new Map(), rest: [], targets }
  for (const [position, { conditions }] of rules.entries()) {
    const [first] = conditions
    // A condition on the items of a list holds for an empty one, with no address in the calldata.
    const addresses =
      first?.type === 'address' && first.steps.every((step) => 'member' in step) && first.oneOf
    if (!addresses) index.rest.push(position)
    for (const address of addresses || [])
      index.byAddress.get(address)?.push(position) ?? index.byAddress.set(address, [position])
  }
  indexes.set(rules, index)
  return index
}

/**
 * A function's rules in order, less those whose first condition lists addresses of which none is a word
 * of the calldata. So a long list of payees is a look-up, and no rule that is left out could have matched.
 */
export function candidatesAmong(rules: readonly Rule[], data: Hex): Rule[] {
  const { byAddress, rest } = indexOf(rules)
  const words = new Set(data.slice(10).toLowerCase().match(/.{64}/g))
  const listed = [...words].flatMap(
    (word) => (word.startsWith(PADDING) && byAddress.get(`0x${word.slice(24)}`)) || [],
  )
  return [...new Set([...rest, ...listed])].sort((a, b) => a - b).map((position) => rules[position] as Rule)
}

/** Whether any of a function's rules is for this target. */
export function anyReaches(rules: readonly Rule[], target: Address): boolean {
  const { targets } = indexOf(rules)
  return targets.has(target) || targets.has(undefined)
}
