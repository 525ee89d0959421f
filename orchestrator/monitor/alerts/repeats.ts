import { count } from '../../base/index.ts'
import type { Ledger } from '../../ledger/index.ts'
import { isOver, recordEvents, subjectsNote, type WatchEvent } from '../watch/events.ts'

/** Sums up, as a `repeated` event, each subject that has had repeats and whose hour is over. */
export async function raiseRepeats(ledger: Ledger, now = Date.now()): Promise<WatchEvent[]> {
  const before = Object.values((await ledger.read(subjectsNote.read)) ?? {})
  if (!before.some(({ toldAt }) => isOver(toldAt, now))) return []
  return ledger.write(async (tx) => {
    const subjects = (await subjectsNote.read(tx)) ?? {}
    const events: WatchEvent[] = []
    for (const [subject, { toldAt, untold }] of Object.entries(subjects)) {
      if (!isOver(toldAt, now)) continue
      delete subjects[subject]
      if (!untold) continue
      subjects[subject] = { toldAt: now }
      const { times, at, event, message: last } = untold
      const message = `${count(times, 'more time')}, last at ${at.slice(11, 16)} UTC: ${last}`
      events.push({ event: 'repeated', level: 'info', message, details: { event, times } })
    }
    await subjectsNote.save(tx, subjects)
    await recordEvents(tx, events)
    return events
  })
}
