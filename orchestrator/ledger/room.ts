import { z } from 'zod'
import { jsonBytes } from '../base/index.ts'
import { Refusal } from '../model/index.ts'
import type { Tx } from './ledger.ts'
import { defineNote } from './rows/notes.ts'
import { append } from './trail.ts'

// Bounds how fast the store grows by what costs a caller no gas. The books are in the store,
// so they hold across processes and restarts.

const MB = 1_000_000
const DAY_MS = 86_400_000
/** Replicas' clocks may differ by this much. A time further ahead was written by a clock that was wrong. */
const MAX_SKEW_MS = 3_600_000
/** What an entry takes besides its payload. */
export const ENTRY_BYTES = 400

const roomSchema = z.object({
  left: z.number(),
  at: z.number(),
  omitted: z.object({ since: z.string(), counts: z.record(z.string(), z.int()) }).optional(),
})

/** Bytes that come back at `perDay`, up to `most`. The last one to take from them may overdraw. */
function defineRoom(name: string, most: number, perDay: number) {
  const note = defineNote(`trail-room:${name}`, roomSchema)
  return {
    save: note.save,
    async read(tx: Tx): Promise<z.output<typeof roomSchema>> {
      const now = Date.now()
      const room = (await note.read(tx)) ?? { left: most, at: now }
      if (room.at > now) return room.at > now + MAX_SKEW_MS ? { ...room, at: now } : room
      return { ...room, left: Math.min(most, room.left + ((now - room.at) * perDay) / DAY_MS), at: now }
    },
  }
}

// They are apart so that a flood of refusals cannot stop a signature.
const answers = defineRoom('answers', 64 * MB, 32 * MB)
const requests = defineRoom('requests', 256 * MB, 128 * MB)

/** Why `roomForAnswer` said no, for a warning. */
export const NO_ROOM = 'too many refusals and dry runs have come lately, so it was only counted'

/**
 * Takes room for a record that nothing depends on, such as a refusal's. With none left it is
 * counted under `kind`, and the counts enter the trail before the next record that has room.
 */
export async function roomForAnswer(tx: Tx, kind: string, bytes: number): Promise<boolean> {
  const { left, at, omitted } = await answers.read(tx)
  if (left <= 0) {
    const { since = new Date().toISOString(), counts = {} } = omitted ?? {}
    counts[kind] = (counts[kind] ?? 0) + 1
    await answers.save(tx, { left, at, omitted: { since, counts } })
    return false
  }
  if (omitted) await append(tx, 'omitted', omitted)
  await answers.save(tx, { left: left - bytes - (omitted ? jsonBytes(omitted) + ENTRY_BYTES : 0), at })
  return true
}

/** Takes room for a signature or a held action. Those must be stored whole, so with none left they are refused. */
export async function roomForRequest(tx: Tx, stored: object): Promise<void> {
  const { left, at } = await requests.read(tx)
  if (left <= 0)
    throw new Refusal('TRAIL_FULL', 'signatures and held actions are filling the store too fast', {
      hint: 'Try again in a few minutes. Transactions that need no approval are not affected.',
      retryable: true,
    })
  // Once in the ledger, and once in the trail.
  await requests.save(tx, { left: left - 2 * (jsonBytes(stored) + ENTRY_BYTES), at })
}
