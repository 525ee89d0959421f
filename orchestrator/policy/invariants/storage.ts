import type { Hex } from 'viem'
import { type Names, nameOf, Refusal } from '../../model/index.ts'
import type { WatchedSlot } from '../limits.ts'

/** A watched slot's value at the snapshot, and after each step. */
export type SlotReading = WatchedSlot & { values: Hex[] }

/** Refuses an action that changes a watched slot. A slot that is off its pinned value lets only revokes pass. */
export function checkSlots(names: Names, readings: readonly SlotReading[], isRevoke: boolean): void {
  for (const { address, slot, equals, values } of readings) {
    const [before] = values
    const changed = values.find((value) => value !== before)
    const which = `slot ${slot} of ${nameOf(names, address)}`
    if (changed)
      throw new Refusal('STORAGE_CHANGED', `${which} would change from ${before} to ${changed}`, {
        hint: 'The slot is watched under "storage" in invariants.json.',
      })
    if (equals && before !== equals && !isRevoke)
      throw new Refusal('STORAGE_CHANGED', `${which} holds ${before}, not ${equals}`, {
        hint: 'Find out why it changed. The owner can then update "storage" in invariants.json.',
      })
  }
}
