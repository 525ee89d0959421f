import { z } from 'zod'
import type { ControlChange } from '../../accounts/index.ts'
import { storedBigint, wireAddress } from '../../base/index.ts'
import { readTogether, type Snapshot, viewAt } from '../../chain/index.ts'
import type { Gate } from '../../gate/index.ts'
import { defineNote } from '../../ledger/index.ts'
import { recordEvents, type WatchEvent } from './events.ts'

/** The controls as last seen. The stored names speak of a Safe, but `safe` is the wallet, whatever its kind. */
const seenNote = defineNote(
  'safe-controls',
  z.object({ safe: wireAddress, block: storedBigint, controls: z.record(z.string(), z.array(z.string())) }),
)

function changesBetween(before: Record<string, string[]>, after: Record<string, string[]>): ControlChange[] {
  return Object.entries(before).flatMap(([control, was]) => {
    const now = after[control] ?? []
    const added = now.filter((one) => !was.includes(one))
    const removed = was.filter((one) => !now.includes(one))
    return added.length + removed.length > 0 ? [{ control, added, removed }] : []
  })
}

/** Alerts to each change in who can move the wallet's funds. The first review of a wallet only takes note of it. */
export async function reviewControls(
  { rpc, ledger, wallet, account }: Gate,
  { head }: Snapshot,
): Promise<WatchEvent[]> {
  const { controls } = account
  if (!controls) return []
  const [now] = await readTogether(viewAt(rpc, head), controls.read)
  return ledger.write(async (tx) => {
    const saved = await seenNote.read(tx)
    const seen = saved?.safe === wallet ? saved : undefined
    if (seen && seen.block > head.number) return []
    const events = changesBetween(seen?.controls ?? {}, now).map((change): WatchEvent => {
      const { event, message } = controls.describe(change)
      return { event, level: 'alert', message, details: change }
    })
    if (!seen || events.length > 0)
      await seenNote.save(tx, { safe: wallet, block: head.number, controls: now })
    await recordEvents(tx, events)
    return events
  })
}
