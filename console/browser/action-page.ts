import { stateOf } from './action-state.ts'
import type { Action } from './actions.ts'
import { decisionView, verdictOf } from './decision.ts'
import { TRUST, trustOf } from './detail.ts'
import { type Child, h } from './dom.ts'
import { holdView } from './hold.ts'
import { actionHref, asEntry } from './listing.ts'
import type { Model } from './model.ts'
import { aside, badge, code, facts, notice, prose, rowLinks, transaction } from './parts.ts'
import { payloadOf, type Row } from './row.ts'
import { clock, fields, sentence, text } from './values.ts'

/** What is on its way has no decision yet, or only the one that held it. */
function onItsWay(model: Model, { agent }: Action, rows: readonly Row[]): Child {
  const newest = (type: string): Row | undefined => rows.findLast((row) => row.type === type)
  const { attempt, nonce, executor } = payloadOf(newest('attempt'))
  return facts({
    Agent: agent,
    Authorized: newest('authorization')?.note,
    Executor: text(executor),
    Transaction: nonce !== undefined && transaction(model, attempt),
  })
}

function present(model: Model, action: Action, rows: readonly Row[]): Child {
  const { label, tone, note } = stateOf(model, action)
  const { phase, hold } = action
  const decision = payloadOf(action.decision)
  const told = note && notice(tone, '', prose(sentence(note)))
  if (phase === 'reserved' || phase === 'sent') return [told, onItsWay(model, action, rows)]
  if (phase === 'held' && hold) {
    const isOpen = label === 'held' || label === 'approved'
    // The reason of a hold that nobody has answered is the first of its facts.
    return [note !== hold.row.note && told, isOpen && holdView(model, action, hold)]
  }
  const renewedAs = text(fields(decision.details).renewedAs)
  return [
    verdictOf(decision, tone) || told,
    renewedAs && h('p', {}, h('a', { href: actionHref(renewedAs) }, 'Show the try that took its approval')),
    hold && facts({ 'Approved by': hold.approvedBy.map(model.trail.names.party).join(', ') }),
    action.decision && decisionView(model, decision),
  ]
}

/** One action in its present state, with its history. */
export function actionPage(model: Model, id: string): Child {
  const action = model.trail.actions.byId.get(id)
  if (!action)
    return model.isComplete
      ? notice(
          'wait',
          'This trail holds no such action:',
          code(id),
          aside("The link may be for another wallet's console."),
        )
      : aside('Reading the trail…')
  const { label, tone, title } = stateOf(model, action)
  const rows = model.trail.byId.get(id) ?? []
  return [
    aside(badge(label, tone), ' Action ', code(id), `, ${clock(action.first.time)} UTC`),
    h('h2', {}, title),
    present(model, action, rows),
    h('h3', {}, 'History'),
    rowLinks(rows, (row) => asEntry(model, row)),
    facts({ Standing: TRUST[trustOf(model, rows.at(-1) ?? action.first)] }),
  ]
}
