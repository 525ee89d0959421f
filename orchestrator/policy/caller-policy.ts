import { quote } from '../base/index.ts'
import { Refusal } from '../model/index.ts'
import { indexRules } from './agents.ts'
import type { OutflowCap } from './limits.ts'
import type { Policy } from './policy.ts'
import type { Rule } from './rules.ts'

/**
 * A policy as it stands for one caller. Only a rule of `allowing` lets an action pass. Then every matching rule of
 * `binding` makes its demands: those, and the rules that are no agent's, so that naming agents sheds no approval.
 */
export type CallerPolicy = { allowing: Policy; binding: Policy }

const narrowed = new WeakMap<ReadonlySet<Rule>, CallerPolicy>()

/** Narrows a policy to an agent's rules. A caller with no name has them all. */
export function policyFor(policy: Policy, agent: string | undefined): CallerPolicy {
  if (agent === undefined) return { allowing: policy, binding: policy }
  const own = policy.agents.get(agent)
  if (!own)
    throw new Refusal('UNKNOWN_AGENT', `the policy names no agent ${quote(agent)}`, {
      hint: 'The owner adds it to "agents" in policy.json, and runs `interlock policy anchor`.',
    })
  const known = narrowed.get(own)
  if (known) return known
  const isGiven = (rule: Rule): boolean => [...policy.agents.values()].some((rules) => rules.has(rule))
  const only = (test: (rule: Rule) => boolean): Policy => ({
    ...policy,
    ...indexRules(policy.rules.filter(test)),
  })
  const made = {
    allowing: only((rule) => own.has(rule)),
    binding: only((rule) => own.has(rule) || !isGiven(rule)),
  }
  narrowed.set(own, made)
  return made
}

/** Matches an action for a caller, and gives the match whose rules bind. */
export function matchFor<Found>(
  { allowing, binding }: CallerPolicy,
  match: (policy: Policy) => Found,
): Found {
  const allowed = match(allowing)
  return binding.rules.length === allowing.rules.length ? allowed : match(binding)
}

/** Whether a cap can count what a caller spends. */
export function mayBind(
  policy: Policy,
  agent: string | undefined,
  cap: Pick<OutflowCap, 'agent' | 'rule'>,
): boolean {
  if (agent === undefined) return true
  const { rules } = policyFor(policy, agent).binding
  return (cap.agent ?? agent) === agent && (!cap.rule || rules.some(({ name }) => name === cap.rule))
}
