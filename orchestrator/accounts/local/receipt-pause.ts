const PAUSE_MS = { shortest: 1, first: 200, longest: 1_000 }

/** How long to wait between a plain send and the first look for its receipt. */
export type ReceiptPause = {
  /** Zero on a node that mines at once. */
  readonly ms: number
  /** Records whether a look after `pausedMs` found its receipt. */
  learn(pausedMs: number, isFound: boolean): void
}

/** Learns how long a receipt takes, so that one look mostly finds it. */
export function createReceiptPause(): ReceiptPause {
  let ms = PAUSE_MS.first
  // The pause halves until a look first comes too soon, and from then on creeps down.
  let shrink = 0.5
  return {
    get ms() {
      return ms < PAUSE_MS.shortest ? 0 : ms
    },
    learn(pausedMs, isFound) {
      if (!isFound) shrink = 0.96
      ms = isFound ? ms * shrink : Math.min(pausedMs * 1.2 + 50, PAUSE_MS.longest)
    },
  }
}
