import type { Address, Hex } from 'viem'
import { quote } from '../base/index.ts'
import { InputError } from '../model/index.ts'
import type { Rule } from './rules.ts'
import type { PolicyFile } from './schema.ts'

/** The rules that each named agent may use. */
export type Agents = ReadonlyMap<string, ReadonlySet<Rule>>

/** A policy's rules, with the look-ups that matching needs. */
export type RuleBook = {
  /** Those written by hand, then those that presets stand for. */
  rules: Rule[]
  /** Plain transfers are under `0x`. */
  rulesBySelector: ReadonlyMap<Hex, Rule[]>
  /** The names of what may be called on each target that a rule lists, for a refusal's words. */
  functionsByTarget: ReadonlyMap<Address, Set<string>>
  revokeRules: Rule[]
}

/** Builds the look-ups for some rules. */
export function indexRules(rules: Rule[]): RuleBook {
  const rulesBySelector = new Map<Hex, Rule[]>()
  const functionsByTarget = new Map<Address, Set<string>>()
  for (const rule of rules.filter(({ revokes, sign }) => !revokes && !sign)) {
    const selector = rule.fn?.selector ?? '0x'
    rulesBySelector.get(selector)?.push(rule) ?? rulesBySelector.set(selector, [rule])
    const name = rule.fn?.abi.name ?? 'plain transfers'
    for (const target of rule.targets ?? [])
      functionsByTarget.set(target, (functionsByTarget.get(target) ?? new Set<string>()).add(name))
  }
  return { rules, rulesBySelector, functionsByTarget, revokeRules: rules.filter(({ revokes }) => revokes) }
}

/** Resolves `agents`. The name of an entry of `use` stands for all of its rules. */
export function compileAgents(
  written: PolicyFile['agents'] = {},
  rules: readonly Rule[],
  at: string,
): Agents {
  const byName = new Map<string, Rule[]>()
  for (const rule of rules)
    for (const name of rule.use ? [rule.name, rule.use] : [rule.name])
      byName.get(name)?.push(rule) ?? byName.set(name, [rule])
  return new Map(
    Object.entries(written).map(([agent, { rules: listed }]) => {
      const own = listed.flatMap((name, index) => {
        const named = byName.get(name)
        if (named) return named
        throw new InputError(
          `${at}.${agent}.rules[${index}]`,
          `no rule or entry of "use" is named ${quote(name)}`,
          'Name a preset without its version, such as "aave-v3".',
        )
      })
      return [agent, new Set(own)]
    }),
  )
}
