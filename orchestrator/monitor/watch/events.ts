import type { Json } from '../../base/index.ts'
import { recordEvent, type Tx } from '../../ledger/index.ts'

/** Something that the watcher saw or did. An `alert` needs a person. */
export type WatchEvent = {
  event: string
  level: 'info' | 'alert'
  message: string
  details?: { [key: string]: Json | undefined }
}

/** Appends events to the trail, in the transaction of the state that they describe. */
export async function recordEvents(tx: Tx, events: readonly WatchEvent[]): Promise<void> {
  for (const event of events) await recordEvent(tx, 'watch', event)
}
