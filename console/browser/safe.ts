import type { SafeStatus } from '../../orchestrator/accounts/index.ts'
import { type Child, h } from './dom.ts'
import type { Model } from './model.ts'
import { aside, card, facts, notice, table, unproven } from './parts.ts'
import { clock, shorten } from './values.ts'

/** What someone with the operator's key could take from a Safe, and what is left of its module's budgets. */
export function safeCard(model: Model, { module, operator, isEnabled, budgets, thief }: SafeStatus): Child {
  const takes = thief?.takes.map(({ text }) => h('p', {}, shorten(text))) ?? []
  const none = thief
    ? 'Nothing that the module measures.'
    : 'Not known, since the rules anchored for the module are not those of the policy in force.'
  const brief = (address: string): Child => h('code', { title: address }, shorten(address))
  return card(
    'What a thief could take',
    unproven(model),
    !isEnabled && notice('wait', 'The module is not enabled,', 'so this holds only once it is.'),
    takes.length > 0 ? takes : aside(none),
    table(
      ['Budget on chain', 'Left'],
      budgets.map(({ name, left, max, freesAt }) => [
        shorten(name),
        [`${left} of ${max}`, freesAt !== undefined && aside(`More from ${clock(freesAt * 1000)} UTC`)],
      ]),
    ),
    thief?.unmeasured.map((what) => aside(`Not measured: ${shorten(what)}.`)),
    facts({ Module: brief(module), Operator: brief(operator) }),
  )
}
