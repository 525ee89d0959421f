import { z } from 'zod'
import type { Json } from '../../base/index.ts'
import { defineNote, type Note, recordEvent, type Tx } from '../../ledger/index.ts'

/** Something that the watcher saw or did. An `alert` needs a person. One that may recur has a `details.subject`. */
export type WatchEvent = {
  event: string
  level: 'info' | 'alert'
  message: string
  details?: { [key: string]: Json | undefined }
}

// A node that comes and goes, or a revoke that is tried again, raises the same alert without end. The trail and the
// webhook get each one. People get the first, and then a sum every hour, so that a fault which returns is not lost.

/** More of what has been told waits this long. */
export const REPEAT_MS = 3_600_000

const subjectsSchema = z.record(
  z.string(),
  z.object({
    toldAt: z.number(),
    untold: z.object({ times: z.int(), at: z.string(), event: z.string(), message: z.string() }).optional(),
  }),
)

/** By subject: when people last heard of it, in milliseconds since 1970, and what has come since. */
export const subjectsNote: Note<z.output<typeof subjectsSchema>> = defineNote(
  'alert-subjects',
  subjectsSchema,
)

/** Whether the hour since people were told is over. */
export const isOver = (toldAt: number, now: number): boolean => Math.abs(now - toldAt) >= REPEAT_MS

/** Marks an alert as a `repeat` if its `subject` was told of within the hour. An `info` event ends its subject. */
async function markRepeat(tx: Tx, one: WatchEvent): Promise<WatchEvent> {
  const { event, level, message, details } = one
  const subject = details?.subject
  if (typeof subject !== 'string') return one
  const { [subject]: known, ...subjects } = (await subjectsNote.read(tx)) ?? {}
  const now = new Date()
  const isRepeat = level === 'alert' && known !== undefined && !isOver(known.toldAt, now.getTime())
  const untold = { times: (known?.untold?.times ?? 0) + 1, at: now.toISOString(), event, message }
  if (level === 'alert') subjects[subject] = isRepeat ? { ...known, untold } : { toldAt: now.getTime() }
  await subjectsNote.save(tx, subjects)
  return isRepeat ? { ...one, details: { ...details, repeat: true } } : one
}

/** Appends events to the trail, in the transaction of the state that they describe. */
export async function recordEvents(tx: Tx, events: readonly WatchEvent[]): Promise<void> {
  for (const event of events) await recordEvent(tx, 'watch', await markRepeat(tx, event))
}
