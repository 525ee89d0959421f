import { z } from 'zod'
import { count, printable, stringify } from '../../base/index.ts'
import type { Gate } from '../../gate/index.ts'
import { defineNote, trailEvents } from '../../ledger/index.ts'
import { PAYLOADS } from '../../model/index.ts'
import { REPEAT_MS, recordEvents, type WatchEvent } from '../watch/events.ts'
import { lastOlderThan } from './backlog.ts'
import { CHAT_INTEREST } from './chat.ts'

/** A burst is told of once it has paused for this long, or has gone on for this long. */
const GATHER = { pauseMs: 3_000, longestMs: 10_000 }
/** A write policy makes up its own codes, of which there could be any number. */
const MOST_CODES = 8
const OTHER = 'other codes'
/** An approver ended the first and knows. The second is a later try taking a payment's place. */
const NO_NEWS = ['REJECTED', 'RENEWED']

const refusalSchema = PAYLOADS.decision.pick({
  id: true,
  status: true,
  agent: true,
  code: true,
  reason: true,
  summary: true,
})
type Refused = z.output<typeof refusalSchema>

/** One caller's refusals. Times are in milliseconds since 1970. */
const groupSchema = z.object({
  agent: z.string().optional(),
  told: z.object({ at: z.number(), codes: z.array(z.string()) }).optional(),
  untold: z
    .object({
      firstAt: z.number(),
      lastAt: z.number(),
      counts: z.array(z.tuple([z.string(), z.int()])),
      example: z.object({ id: z.string(), summary: z.string(), why: z.string() }),
    })
    .optional(),
})
type Group = z.output<typeof groupSchema>

const groupsNote = defineNote('refusal-groups', z.object({ after: z.int(), groups: z.array(groupSchema) }))

function add(group: Group, { id, code: given = OTHER, summary, reason = '' }: Refused, at: number): void {
  const { told, untold } = group
  const counts = new Map(untold?.counts)
  const known = new Set([...(told?.codes ?? []), ...counts.keys()])
  const code = known.has(given) || known.size < MOST_CODES ? given : OTHER
  counts.set(code, (counts.get(code) ?? 0) + 1)
  // The example is of the newest code, since that is why a message goes out.
  const example =
    untold && known.has(code) ? untold.example : { id, summary: printable(summary), why: printable(reason) }
  group.untold = { firstAt: untold?.firstAt ?? at, lastAt: at, counts: [...counts], example }
}

function isDue({ told, untold }: Group, now: number, gathers: boolean): boolean {
  if (!untold) return false
  const hasNewCode = untold.counts.some(([code]) => !told?.codes.includes(code))
  if (told && !hasNewCode) return Math.abs(now - told.at) >= REPEAT_MS
  const hasPaused = Math.abs(now - untold.lastAt) >= GATHER.pauseMs
  return !gathers || hasPaused || now - untold.firstAt >= GATHER.longestMs
}

/** Gives a group's event, and starts its count again. */
function tell(group: Group, now: number): WatchEvent[] {
  const { agent, told, untold } = group
  if (!untold) return []
  const { counts, example } = untold
  const total = counts.reduce((sum, [, one]) => sum + one, 0)
  const stillTold = told && now - told.at < REPEAT_MS ? told.codes : []
  group.told = { at: now, codes: [...new Set([...stillTold, ...counts.map(([code]) => code)])] }
  group.untold = undefined
  const actions = `${count(total, told ? 'more action' : 'action')}${agent ? ` of agent "${agent}"` : ''}`
  const codes = counts.map(([code, one]) => (counts.length > 1 ? `${code} (${one})` : code)).join(', ')
  const message = `${actions} ${total === 1 ? 'was' : 'were'} refused: ${codes}`
  const details = { ...example, agent, counts: Object.fromEntries(counts) }
  // The gate did its job, so a receiver that pages someone for each `alert` should not for this.
  return [{ event: 'refused', level: 'info', message, details }]
}

/**
 * Folds the trail's new refusals into one event for each caller: soon for a code that is new, and otherwise once an
 * hour. Unless it `gathers`, it does not wait for a burst to end.
 */
export async function raiseRefusals(
  { ledger }: Gate,
  gathers: boolean,
  now = Date.now(),
): Promise<WatchEvent[]> {
  const before = await ledger.read(groupsNote.read)
  const groups = structuredClone(before?.groups ?? [])
  let after = before?.after ?? (await ledger.read((db) => lastOlderThan(db, CHAT_INTEREST.backlogMs)))
  for await (const { seq, timestamp, payload } of trailEvents(ledger, { decision: refusalSchema }, after)) {
    after = seq
    const { status, agent, code = '' } = payload
    if (status !== 'blocked' || NO_NEWS.includes(code)) continue
    const group = groups.find((one) => one.agent === agent) ?? { agent }
    if (!groups.includes(group)) groups.push(group)
    add(group, payload, Date.parse(timestamp))
  }
  const events = groups.filter((group) => isDue(group, now, gathers)).flatMap((group) => tell(group, now))
  const kept = groups.filter(({ told, untold }) => untold || (told && now - told.at < REPEAT_MS))
  const next = { after, groups: kept }
  if (stringify(next) === stringify(before ?? null)) return []
  return ledger.write(async (tx) => {
    // Another process may have counted the same refusals meanwhile.
    if (stringify((await groupsNote.read(tx)) ?? null) !== stringify(before ?? null)) return []
    await groupsNote.save(tx, next)
    await recordEvents(tx, events)
    return events
  })
}
