import { encodeFunctionData, type Hex } from 'viem'
import { z } from 'zod'
import { auditAnchorAbi } from '../../../generated/contracts.ts'
import type { Entry } from '../../audit/index.ts'
import { wireWord } from '../../base/index.ts'
import type { Gate } from '../../gate/index.ts'
import { defineNote, trailPages } from '../../ledger/index.ts'
import { callsIntent, type EntryType, Refusal } from '../../model/index.ts'
import { anchorTrail } from '../../owner/index.ts'
import type { WatchEvent } from './events.ts'

/** Entries worth an anchor. The other types only lead up to one of these. */
const NEWS: readonly EntryType[] = [
  'policy',
  'registry',
  'freeze',
  'decision',
  'draw',
  'signature',
  'approval',
  'agent',
  'watch',
  'reconciliation',
]

const scheduleNote = defineNote(
  'anchor-schedule',
  z.object({ at: z.number(), last: z.object({ seq: z.int(), head: wireWord }).optional() }),
)

/** Whether the trail has gained anything since an anchor, besides that anchor's own decision. */
async function hasNews(gate: Gate, last: { seq: number; head: Hex } | undefined): Promise<boolean> {
  if (!last) return true
  const data = encodeFunctionData({ abi: auditAnchorAbi, functionName: 'anchor', args: [last.head] })
  const own = callsIntent(gate.chainId, gate.sender, [{ to: gate.registries.auditAnchor, value: 0n, data }])
  const ownSchema = z.object({ intentHash: z.literal(own.hash) })
  for await (const lines of trailPages(gate.ledger, { after: last.seq, types: NEWS }))
    if (lines.some((line) => !ownSchema.safeParse((JSON.parse(line) as Entry).payload).success)) return true
  return false
}

/** Anchors the trail's head if the interval has passed and there is news. The first call starts the clock. */
export async function anchorIfDue(gate: Gate, everySeconds: number): Promise<WatchEvent[]> {
  const { ledger } = gate
  const schedule = await ledger.read(scheduleNote.read)
  // A turn that a wrong clock dated in the future must not put off the next one.
  const isDue = schedule && Math.abs(Date.now() - schedule.at) >= everySeconds * 1000
  if (schedule && !(isDue && (await hasNews(gate, schedule.last)))) return []
  // The turn is taken first, so that two watchers anchor once and a failure waits out the interval.
  const isMine = await ledger.write(async (tx) => {
    if ((await scheduleNote.read(tx))?.at !== schedule?.at) return false
    await scheduleNote.save(tx, { ...schedule, at: Date.now() })
    return true
  })
  if (!schedule || !isMine) return []
  const { seq, head, by, hash, decision } = await anchorTrail(gate)
  if (!hash) throw new Refusal('NOT_ANCHORED', `the trail's head was not anchored: ${decision?.reason}`)
  await ledger.write((tx) => scheduleNote.save(tx, { at: Date.now(), last: { seq, head } }))
  const message = `the ${by} anchored the trail up to entry ${seq}`
  return [{ event: 'anchored', level: 'info', message, details: { seq, head, hash } }]
}
