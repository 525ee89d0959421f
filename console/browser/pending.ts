import { actionsIn, liveSignatures, stateOf } from './action-state.ts'
import type { Action } from './actions.ts'
import { type Child, h } from './dom.ts'
import { holdView } from './hold.ts'
import { actionHref, asAction } from './listing.ts'
import type { Model } from './model.ts'
import { aside, badge, card, MAX_LISTED, notice, overflow, prose, rowLinks, table } from './parts.ts'
import { payloadOf } from './row.ts'
import { clock, records, sentence, shorten, text } from './values.ts'

/** How many things wait for a person, a cap, the chain or a spender. */
export function pendingCount(model: Model): number {
  return actionsIn(model, 'held', 'approved', 'sending', 'sent').length + liveSignatures(model).length
}

function heldActions(model: Model, actions: Action[]): Child {
  const each = actions.slice(0, MAX_LISTED).map((action) => {
    const { label, tone, title, note = '' } = stateOf(model, action)
    return h(
      'div',
      'held',
      h('p', {}, badge(label, tone), ' ', h('a', { href: actionHref(action.id) }, title)),
      label === 'approved' && notice(tone, '', prose(sentence(note))),
      action.hold && holdView(model, action, action.hold),
    )
  })
  return [each, overflow(actions.length)]
}

function signatureRows({ trail: { names } }: Model, { id, signature }: Action): Child[][] {
  return records(payloadOf(signature?.row).uses).map(({ kind, token, amount, party, deadline }) => [
    h('a', { href: actionHref(id) }, `${text(kind)} of ${shorten(names.show(token, amount))}`),
    h('span', { title: text(party) }, shorten(names.party(party))),
    `${clock(Number(text(deadline)) * 1000)} UTC`,
  ])
}

/** Held actions, approved ones that wait, live signatures and actions in flight. */
export function pending(model: Model): Child {
  if (!model.isComplete) return card('Pending', aside('Reading the trail…'))
  const [held, approved] = [actionsIn(model, 'held'), actionsIn(model, 'approved')]
  const signatures = liveSignatures(model).flatMap((action) => signatureRows(model, action))
  const sent = actionsIn(model, 'sending', 'sent')
  return [
    card('Held for a person', held.length > 0 ? heldActions(model, held) : aside('No action is held.')),
    approved.length > 0 && card('Approved, not yet sent', heldActions(model, approved)),
    card(
      'Live signatures',
      table(['Signature', 'For', 'Deadline'], signatures) ?? aside('No signature is outstanding.'),
      signatures.length > 0 && aside('These can still be submitted. A freeze does not stop them.'),
    ),
    card(
      'Waiting for the chain',
      rowLinks(sent, (action) => asAction(model, action), 'No action is waiting for the chain.'),
    ),
  ]
}
