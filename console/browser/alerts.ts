import type { Row } from './row.ts'
import { type Fields, fields, text } from './values.ts'

/** The watcher's alerts that still need a person. Any other is over. */
export type Alerts = { open: Map<Row, string>; take(row: Row, payload: Fields): void }

/** What the owner acknowledges by ending a freeze. */
const ACKNOWLEDGED = 'acknowledged'

/** The condition that an event begins or ends. */
function subjectOf(event: string, { duty, destination, key, at, token, spender, via }: Fields): string {
  if (event === 'problem' || event === 'recovered') return `duty ${text(duty ?? destination)}`
  const [, gauge] = /^(\w+)-(low|restored)$/.exec(event) ?? []
  if (gauge) return `${gauge} ${text(key ?? at)}`
  if (token && (event === 'revoke-failed' || event === 'revoked'))
    return `grant ${[token, spender, via].map(text)}`
  const isAboutFlag = event === 'cleared' || event === 'revoke-failed' || event.endsWith('-changed')
  return spender && isAboutFlag ? `spender ${text(spender)}` : ACKNOWLEDGED
}

/** Starts with no entries. */
export function createAlerts(): Alerts {
  const open = new Map<Row, string>()
  function end(subject: string): void {
    for (const [row, its] of open) if (its === subject) open.delete(row)
  }
  return {
    open,
    take(row, { event, level, details }) {
      if (row.type === 'freeze' && event === 'cleared') end(ACKNOWLEDGED)
      if (row.type !== 'watch') return
      const subject = subjectOf(text(event), fields(details))
      if (subject !== ACKNOWLEDGED) end(subject)
      // Watchers that named no duty recorded no recovery either, so their problems would stand for ever.
      if (level === 'alert' && subject !== 'duty ') open.set(row, subject)
    },
  }
}
