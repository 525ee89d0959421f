import { z } from 'zod'
import { defineNote, type Ledger } from '../../ledger/index.ts'
import { ignoreRefusal } from '../../model/index.ts'
import { recordEvents, type WatchEvent } from './events.ts'

/** The duties whose alert has yet to be followed by a recovery. It outlives the watcher that raised it. */
const openNote = defineNote('open-problems', z.array(z.string()))

/** Keeps the trail true about a watcher's problems: each alert is followed by a `recovered` once the duty is done again. */
export type Problems = {
  begin(duty: string, event: WatchEvent): Promise<void>
  /** Gives the event that it recorded, if the duty had a problem. A store that is down leaves it for the next time. */
  end(duty: string): Promise<WatchEvent[]>
}

/** The store is read once for each duty, and again only after a problem. */
export function createProblems(ledger: Ledger): Problems {
  const sound = new Set<string>()

  async function close(duty: string): Promise<WatchEvent[]> {
    if (!(await ledger.read(openNote.read))?.includes(duty)) return []
    const event: WatchEvent = {
      event: 'recovered',
      level: 'info',
      message: `can ${duty} again`,
      details: { duty },
    }
    return ledger.write(async (tx) => {
      await openNote.save(tx, (await openNote.read(tx))?.filter((other) => other !== duty) ?? [])
      await recordEvents(tx, [event])
      return [event]
    })
  }

  return {
    begin(duty, event) {
      sound.delete(duty)
      return ledger.write(async (tx) => {
        await openNote.save(tx, [...new Set([...((await openNote.read(tx)) ?? []), duty])])
        await recordEvents(tx, [event])
      })
    },
    async end(duty) {
      const events = sound.has(duty) ? [] : await close(duty).catch(ignoreRefusal)
      if (events) sound.add(duty)
      return events ?? []
    },
  }
}
