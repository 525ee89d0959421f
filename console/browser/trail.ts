import type { LineFault } from '../../orchestrator/audit/lines.ts'
import { createLinks } from '../../orchestrator/audit/links.ts'
import { readEntry } from '../../orchestrator/audit/read-entry.ts'
import { type Actions, createActions } from './actions.ts'
import { type Alerts, createAlerts } from './alerts.ts'
import { createOutflow, type Outflow } from './outflow.ts'
import type { Row } from './row.ts'
import { summarize } from './summary.ts'
import { type Fields, fields, parseLoosely, text } from './values.ts'
import { createVocabulary, type Vocabulary } from './vocabulary.ts'

/** The trail so far, with what the views look up in it. An entry that fails its hash is listed and nothing more. */
export type Trail = {
  rows: Row[]
  firstBroken?: Row
  byHash: Map<string, Row>
  byId: Map<string, Row[]>
  byType: Map<string, Row[]>
  actions: Actions
  alerts: Alerts
  outflow: Outflow
  names: Vocabulary
  /** Verifies the next line and takes it in. */
  add(line: string | LineFault): void
}

function file(index: Map<string, Row[]>, key: string, row: Row): void {
  index.get(key)?.push(row) ?? index.set(key, [row])
}

/** Starts before entry 0. */
export function createTrail(): Trail {
  const links = createLinks()
  const trail: Trail = {
    rows: [],
    byHash: new Map(),
    byId: new Map(),
    byType: new Map(),
    actions: createActions(),
    alerts: createAlerts(),
    outflow: createOutflow(),
    names: createVocabulary(),
    add(source) {
      const line = typeof source === 'string' ? source : ''
      const entry = typeof source === 'string' ? readEntry(source) : source
      if ('code' in entry)
        return mark(list(line, { ...fields(parseLoosely(line)), seq: links.skip() }), entry.reason)
      const row = list(line, entry)
      const problem = links.follow(entry)
      const blamesEarlier = problem?.code === 'BROKEN_LINK' && problem.seq !== entry.seq
      if (problem) mark((blamesEarlier && trail.rows.at(-2)) || row, problem.reason)
      // A copy of an earlier entry must not count twice, nor turn an action back.
      if (trail.byHash.has(entry.hash)) return
      trail.byHash.set(entry.hash, row)
      take(row, fields(entry.payload))
    },
  }

  function list(line: string, entry: Fields): Row {
    const [type, payload] = [text(entry.type) || 'unreadable', fields(entry.payload)]
    const { label, tone, title, note } = summarize(type, payload, trail.names.show)
    const [index, seq, time] = [trail.rows.length, text(entry.seq), Date.parse(text(entry.timestamp))]
    const row = { index, seq, time, type, id: text(payload.id), line, label, tone, title, note }
    trail.rows.push(row)
    return row
  }

  function mark(row: Row, reason: string): void {
    row.fault ??= reason
    trail.firstBroken ??= row
  }

  function take(row: Row, payload: Fields): void {
    const { type, id } = row
    file(trail.byType, type, row)
    if (id) file(trail.byId, id, row)
    trail.names.take(type, payload)
    trail.outflow.take(type, payload, row.time)
    trail.actions.take(row, payload)
    trail.alerts.take(row, payload)
  }

  return trail
}
