import type { Row } from './row.ts'
import { type ByType, type Fields, fields, handle, items, records, text } from './values.ts'

/** What a held action waits for. `grounds` are the epoch and the policy that it was held under. */
export type Hold = {
  /** The entry that first held it, which says why. */
  row: Row
  grounds: string
  expiresAt: number
  demands: Fields[]
  approvedBy: string[]
  waiting?: Fields
}

/** All that the trail says of one action, so far. */
export type Action = {
  id: string
  /** The entry that stands for it in lists. */
  first: Row
  title: string
  agent: string
  phase: 'held' | 'reserved' | 'sent' | 'ended'
  /** Its newest decision. One that is on its way to the chain may have none, or an outdated one. */
  decision?: Row
  code: string
  hold?: Hold
  /** The newest entry that tells why it is still on its way. */
  progress?: Row
  signature?: { row: Row; event: string; deadline: number }
}

/** Every action in the trail. All views take an action's state from here. */
export type Actions = {
  /** Oldest first. */
  all: Action[]
  byId: Map<string, Action>
  /** Those that have not ended, and those whose signature has not been seen used or expired. */
  open: Set<Action>
  /** The wallet's present epoch and policy, and the entry that froze it if it is frozen. */
  grounds: string
  frozenBy?: Row
  take(row: Row, payload: Fields): void
}

/** Starts with no entries. */
export function createActions(): Actions {
  function begin(row: Row): Action {
    const known = actions.byId.get(row.id)
    if (known) return known
    const action: Action = { id: row.id, first: row, title: row.title, agent: '', phase: 'ended', code: '' }
    actions.byId.set(row.id, action)
    actions.all.push(action)
    return action
  }

  function advance(row: Row, phase: Action['phase']): void {
    const action = actions.byId.get(row.id)
    if (action) Object.assign(action, { phase, progress: row })
  }

  const takers: ByType<Row, void> = {
    registry({ epoch, digest }) {
      actions.grounds = `${text(epoch)} ${text(digest)}`
    },
    freeze({ event }, row) {
      actions.frozenBy = event === 'cleared' ? undefined : (actions.frozenBy ?? row)
    },
    decision({ status, code, agent, approval, waiting }, row) {
      const isPending = status === 'unknown' && (code === 'PENDING' || code === undefined)
      const phase = status === 'held' ? 'held' : isPending ? 'sent' : 'ended'
      const told = { title: row.title, agent: text(agent), code: text(code) }
      const action = Object.assign(begin(row), told, { phase, decision: row, progress: row })
      if (phase !== 'held') return
      const { expiresAt, demands, approvedBy } = fields(approval)
      action.hold = {
        row: action.hold?.row ?? row,
        grounds: action.hold?.grounds ?? actions.grounds,
        expiresAt: Number(text(expiresAt)),
        demands: records(demands),
        approvedBy: items(approvedBy).map(text),
        waiting: waiting === undefined ? undefined : fields(waiting),
      }
    },
    approval(payload, { id }) {
      const hold = actions.byId.get(id)?.hold
      if (hold && payload.event === 'approved') hold.approvedBy.push(text(payload.approver))
      if (hold && payload.event === 'waiting') hold.waiting = payload
    },
    authorization({ summary, agent }, row) {
      const action = begin(row)
      if (summary) Object.assign(action, { title: text(summary), agent: text(agent) })
      if (action.phase !== 'sent') advance(row, 'reserved')
    },
    attempt: (_, row) => advance(row, 'sent'),
    settlement({ state }, row) {
      if (state === 'reorged') advance(row, 'sent')
    },
    signature({ event, uses }, row) {
      const action = begin(row)
      const deadlines = records(uses).map(({ deadline }) => Number(text(deadline)))
      const live = { row, event: 'live', deadline: deadlines.reduce((a, b) => Math.max(a, b), 0) }
      if (deadlines.length > 0) action.signature = live
      else if (action.signature) action.signature.event = text(event)
    },
  }

  const actions: Actions = {
    all: [],
    byId: new Map(),
    open: new Set(),
    grounds: '',
    take(row, payload) {
      if (row.id || row.type === 'registry' || row.type === 'freeze') handle(takers, row.type, payload, row)
      const action = actions.byId.get(row.id)
      if (!action) return
      if (action.phase !== 'ended' || action.signature?.event === 'live') actions.open.add(action)
      else actions.open.delete(action)
    },
  }
  return actions
}
