import type { Hex } from 'viem'
import { type Entry, GENESIS } from './entry.ts'
import type { TrailProblem } from './report.ts'

/** Follows the hash chain, and picks it up again after a break, so that one fault is not reported for ever. */
export type Links = {
  /** Passes over a line that is no sound entry. Gives the `seq` that belongs there. */
  skip(): number
  follow(entry: Entry): TrailProblem | undefined
}

/** Starts before entry 0. */
export function createLinks(): Links {
  let next = 0
  let lastHash: Hex = GENESIS
  let skipped = 0
  return {
    skip: () => next + skipped++,
    follow({ seq, prevHash, hash }) {
      const [due, follows, latest] = [next, lastHash, next + skipped]
      if (seq >= due - 1) [next, lastHash, skipped] = [seq + 1, hash, 0]
      if (seq < due)
        return {
          // Of two different entries with one number side by side, either may be the stranger.
          seq: seq === due - 1 && hash !== follows ? seq : latest,
          code: 'OUT_OF_ORDER',
          reason: `entry ${seq} stands where entry ${latest} belongs: an entry was moved, repeated or inserted`,
        }
      if (seq > latest) {
        const which = seq - latest === 1 ? `entry ${latest} was` : `entries ${latest} to ${seq - 1} were`
        return { seq: latest, code: 'MISSING', reason: `${which} deleted or moved; entry ${seq} stands here` }
      }
      if (seq > due || prevHash === follows) return undefined
      if (seq === 0) return { seq, code: 'BROKEN_LINK', reason: 'the "prevHash" of entry 0 is not zero' }
      return {
        seq: seq - 1,
        code: 'BROKEN_LINK',
        reason: `entry ${seq - 1} is not the one that entry ${seq} follows: one of them was replaced and hashed again`,
      }
    },
  }
}
