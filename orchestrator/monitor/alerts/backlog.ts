import { z } from 'zod'
import type { Entry } from '../../audit/index.ts'
import type { Gate } from '../../gate/index.ts'
import { type Db, defineNote, leaseRecord, type Note, trailHead, trailPage } from '../../ledger/index.ts'
import { CHAT_INTEREST } from './chat.ts'
import { DESTINATIONS, type DestinationName, type Interest } from './destination.ts'
import { WEBHOOK_INTEREST } from './webhook.ts'

// The trail is the queue. Each destination has its place in it, in the store, so any process can deliver what
// another wrote, and a restart loses nothing.

/** How much of a backlog is counted, so that a long one does not slow every scrape. */
const COUNTED_PAGES = 12
/** Whoever delivers to a failing destination tries it again sooner than this. */
const GIVEN_UP_MS = 900_000

const quietSchema = z.object({ from: z.number(), until: z.number() })

/** The pause that a service asked for, in milliseconds since 1970. */
export type Quiet = z.output<typeof quietSchema>

const deliverySchema = z.object({
  /** Who has a request on its way. */
  holder: leaseRecord.optional(),
  quiet: quietSchema.optional(),
  failure: z.object({ problem: z.string(), since: z.string(), at: z.number(), tries: z.int() }).optional(),
})

/** The last entry that a destination is done with. */
export const cursorOf = (name: DestinationName): Note<number> => defineNote(`${name}-cursor`, z.int())

/** How delivery to a destination stands. */
export const deliveryOf = (name: DestinationName): Note<z.output<typeof deliverySchema>> =>
  defineNote(`${name}-delivery`, deliverySchema)

const interestOf = (name: DestinationName): Interest =>
  name === 'webhook' ? WEBHOOK_INTEREST : CHAT_INTEREST

/** The last entry that is older than some milliseconds, or -1. */
export async function lastOlderThan(db: Db, ageMs: number): Promise<number> {
  let [older, newer] = [-1, ((await trailHead(db))?.seq ?? -1) + 1]
  while (newer - older > 1) {
    const middle = Math.floor((older + newer) / 2)
    const [row] = (await trailPage(db, { after: middle - 1, last: middle })).rows
    if (row && Date.now() - Date.parse(JSON.parse(row.line).timestamp) > ageMs) older = middle
    else newer = middle
  }
  return older
}

/** A destination's place in the trail. A new one has yet to save it. */
export async function readCursor(db: Db, name: DestinationName): Promise<number> {
  return (await cursorOf(name).read(db)) ?? lastOlderThan(db, interestOf(name).backlogMs)
}

/** What a destination wants of the next page of the trail. `end` is where that page ends. */
export async function readWanted(
  gate: Gate,
  name: DestinationName,
  after: number,
): Promise<{ entries: Entry[]; end: number; hasMore: boolean }> {
  const { types, wants } = interestOf(name)
  const { rows, hasMore } = await gate.ledger.read((db) => trailPage(db, { after, types }))
  const entries: Entry[] = []
  for (const { line } of rows) {
    const entry: Entry = JSON.parse(line)
    if (await wants(gate, entry)) entries.push(entry)
  }
  return { entries, end: rows.at(-1)?.seq ?? after, hasMore }
}

/** How a destination is doing. Times are in ISO 8601. */
export type DestinationStatus = {
  destination: DestinationName
  /** Alerts that wait for it. Of a very long backlog, only the start is counted. */
  undelivered: number
  oldestAt?: string
  /** Why the last request failed, if it did. */
  problem?: string
  failingSince?: string
}

/**
 * Reads how the named destinations are doing, and any other that some process is failing to reach: a server may have
 * settings that this process lacks. It needs no node.
 */
export async function readDestinations(
  gate: Gate,
  named: readonly { name: DestinationName }[],
): Promise<DestinationStatus[]> {
  const statuses: DestinationStatus[] = []
  for (const name of DESTINATIONS) {
    const { failure } = (await gate.ledger.read(deliveryOf(name).read)) ?? {}
    const isFailing = failure !== undefined && Date.now() - failure.at < GIVEN_UP_MS
    if (!isFailing && !named.some((one) => one.name === name)) continue
    const waiting: Entry[] = []
    let after = await gate.ledger.read((db) => readCursor(db, name))
    for (let page = 0; page < COUNTED_PAGES; page++) {
      const { entries, end, hasMore } = await readWanted(gate, name, after)
      waiting.push(...entries)
      if (!hasMore) break
      after = end
    }
    statuses.push({
      destination: name,
      undelivered: waiting.length,
      oldestAt: waiting[0]?.timestamp,
      problem: failure?.problem,
      failingSince: failure?.since,
    })
  }
  return statuses
}
