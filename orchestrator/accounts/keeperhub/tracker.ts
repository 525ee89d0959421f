import type { Hex } from 'viem'
import { canonicalJson, toJson } from '../../base/index.ts'
import type { Attempt, Order } from '../../model/index.ts'
import type { Journal } from '../executor.ts'
import { type Memo, memoOf } from './memo.ts'
import { type ChainView, isForWallet } from './proof.ts'
import { createSearch, type Findings } from './search.ts'

/** The store holds all that safety needs, so the attempts least recently asked about can be forgotten. */
const MAX_TRACKED = 2_000

/** What this process knows of one attempt. */
export type Tracked = {
  order: Order
  attempt: Attempt
  memo: Memo
  isSending: boolean
  /** The transaction it was last found in. The ledger learns of this only a moment later. */
  takenHash?: Hex
  /** The last poll that went into the trail. */
  lastLogged?: string
  polledAt: number
  /** When the last send ended, with a reply or without. */
  answeredAt: number
  search(): Promise<Findings>
}

/** The attempts that this process has seen. */
export type Tracker = {
  /** Takes the newer of the stored memo and this process's own. */
  track(order: Order, attempt: Attempt): Tracked
  /** The other attempts that make the very same call, whose transactions look like this one's. */
  twinsOf(tracked: Tracked): Tracked[]
}

/** An empty tracker. */
export function createTracker(view: ChainView): Tracker {
  const known = new Map<string, Tracked>()
  return {
    track(order, attempt) {
      const memo = memoOf(attempt)
      const tracked = known.get(attempt.id) ?? {
        order,
        attempt,
        memo,
        isSending: false,
        polledAt: 0,
        answeredAt: 0,
        search: createSearch(view.rpc, order, (transaction) =>
          isForWallet(transaction, order.from, view.station),
        ),
      }
      tracked.attempt = attempt
      // Another process may have overwritten the news that the key is spent.
      const isStale = memo.revision < tracked.memo.revision || (tracked.memo.isSpent && !memo.isSpent)
      if (!isStale) tracked.memo = memo
      known.delete(attempt.id)
      known.set(attempt.id, tracked)
      const [oldest] = known.keys()
      if (oldest && known.size > MAX_TRACKED) known.delete(oldest)
      return tracked
    },
    twinsOf: (tracked) =>
      [...known.values()].filter(
        (other) => other !== tracked && other.attempt.payload === tracked.attempt.payload,
      ),
  }
}

/** Stores a memo, if it says anything new. */
export async function remember(tracked: Tracked, memo: Memo, journal: Journal): Promise<void> {
  if (canonicalJson(toJson(memo)) === canonicalJson(toJson(tracked.memo))) return
  // Held before it is stored: should the write fail, this process still knows not to send the key again.
  tracked.memo = { ...memo, revision: tracked.memo.revision + 1 }
  await journal.remember(tracked.attempt, toJson(tracked.memo))
}
