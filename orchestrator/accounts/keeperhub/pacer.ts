const MINUTE_MS = 60_000
const MAX_PAUSE_MS = 5 * MINUTE_MS

/** Keeps requests under a limit per rolling minute, and silent for as long as the server asks. */
export type Pacer = {
  /** How long until a request may go, if it is to stay within `share` of the limit. */
  waitMs(share?: number): number
  /** Counts a request that goes now. */
  count(): void
  /** Obeys a `Retry-After`. */
  pause(ms: number): void
}

/** A pacer for one API key. `now` is the clock, in milliseconds. */
export function createPacer(perMinute: number, now: () => number = Date.now): Pacer {
  let recent: number[] = []
  let pausedUntil = 0
  return {
    waitMs(share = 1) {
      const blocking = recent.at(-Math.ceil(perMinute * share)) ?? -MINUTE_MS
      return Math.max(0, pausedUntil - now(), blocking + MINUTE_MS - now())
    },
    count() {
      recent = [...recent.filter((time) => time > now() - MINUTE_MS), now()]
    },
    pause(ms) {
      pausedUntil = Math.max(pausedUntil, now() + Math.min(ms, MAX_PAUSE_MS))
    },
  }
}
