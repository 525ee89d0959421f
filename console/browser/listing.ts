import { stateOf } from './action-state.ts'
import type { Action } from './actions.ts'
import type { Model } from './model.ts'
import type { Row } from './row.ts'
import type { Summary } from './summary.ts'

/** One line of a list. */
export type Item = Summary & Pick<Row, 'seq' | 'time'> & { href: string }

/** The address of an entry. */
export function hrefOf({ index }: Row): string {
  return `#/timeline/${index}`
}

/** The address of an action. Alerts link to it. */
export function actionHref(id: string): string {
  return `#/action/${encodeURIComponent(id.replace(/\p{Cs}/gu, ''))}`
}

/** An action in its present state. */
export function asAction(model: Model, action: Action): Item {
  const { note, ...state } = stateOf(model, action)
  const { id, agent, first } = action
  const told = [agent && `agent ${agent}`, note].filter(Boolean).join(' · ')
  return { ...state, note: told, seq: first.seq, time: first.time, href: actionHref(id) }
}

/** An entry. One that later entries have overtaken does not read as the present. */
export function asEntry(model: Model, row: Row): Item {
  const { label, tone, title, note, seq, time, type, fault } = row
  const item = { label, tone, title, note, seq, time, href: hrefOf(row) }
  const { actions, alerts } = model.trail
  if (fault) return { ...item, label: 'broken', tone: 'bad', note: fault }
  if (type === 'watch' && tone === 'bad')
    return alerts.open.has(row)
      ? { ...item, label: 'alert' }
      : { ...item, label: 'past alert', tone: 'plain' }
  const action = type === 'decision' ? actions.byId.get(row.id) : undefined
  if (!action) return item
  const state = stateOf(model, action)
  const isPresent = action.decision === row && (action.phase === 'ended' || state.label === label)
  if (isPresent) return { ...item, label: state.label, tone: state.tone }
  return { ...item, label: `was ${label === 'unknown' ? 'sent' : label}`, tone: 'plain' }
}

/** The action that a row stands for in a list of actions, if it is the first of one. */
export function actionAt({ trail }: Model, row: Row): Action | undefined {
  const action = trail.actions.byId.get(row.id)
  return action?.first === row ? action : undefined
}
