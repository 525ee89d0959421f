/** Providers count by the second. The rest allows for calls that arrive closer together than they left. */
const WINDOW_MS = 1_030
/** The share of the calls that a provider was seen to take in a second, which is kept to. */
const MARGIN = 0.98
/** A first refusal of a few calls says little, as others may share the key. */
const LOWEST_FIRST_RATE = 10
/** After this long at the full rate with no refusal the rate is a tenth higher, and it then grows ever faster. */
const PROBE_SECONDS = 10

/** A provider that has refused all for this long has no rate to keep to: its quota is spent. */
const SPENT_MS = 3_000

/** A call that has left. */
export type Sent = { at: number; isRefused?: boolean }

/** What is known of a provider's rate limit. Times are those of `performance.now`. */
export type Rate = {
  /** The calls a second to keep to; nothing until one has been refused. */
  perSecond(): number | undefined
  /** How long the next call must wait, in milliseconds. */
  wait(now: number): number
  /** Counts a call. One that `hasWaited` shows that there is more to send than the rate allows. */
  take(now: number, hasWaited: boolean): Sent
  /** Lowers the rate to what the provider took around the time that it refused a call. */
  refuse(call: Sent, now: number): void
  /** Says that the provider took a call. */
  serve(): void
}

/** Starts with no limit, and learns one from refusals. */
export function createRate(): Rate {
  let sent: Sent[] = []
  let cut: { at: number; from: number | undefined; to: number; waited: number } | undefined
  /** When the calls so far would all have left, if they had left evenly. */
  let evenAt = 0
  let refusedSince: number | undefined

  const perSecond = (): number | undefined =>
    cut && cut.to * (1 + 0.1 * (cut.waited / cut.to / PROBE_SECONDS) ** 3)
  const takenAround = (at: number): Sent[] =>
    sent.filter((call) => !call.isRefused && at - call.at < WINDOW_MS)

  return {
    perSecond,

    wait(now) {
      const rate = perSecond()
      if (rate === undefined) return 0
      const oldest = takenAround(now).at(-Math.round(rate))
      // Half a second's calls may go at once, so that a lone action is not slowed.
      return Math.max(0, evenAt - now - WINDOW_MS / 2, oldest ? oldest.at + WINDOW_MS - now : 0)
    },

    take(now, hasWaited) {
      const call = { at: now }
      if (now - (sent[0]?.at ?? now) > 4 * WINDOW_MS) sent = sent.filter(({ at }) => now - at < 3 * WINDOW_MS)
      sent.push(call)
      evenAt = Math.max(evenAt, now) + 1000 / (perSecond() ?? Number.POSITIVE_INFINITY)
      if (cut && hasWaited) cut.waited++
      return call
    },

    serve() {
      refusedSince = undefined
    },

    refuse(call, now) {
      call.isRefused = true
      if (now - (refusedSince ?? now) > SPENT_MS) {
        // What waits may as well go, and fail or fall back in its own time.
        cut = undefined
        return
      }
      refusedSince ??= now
      // The calls that left before a cut are refused for the same cause, and only sharpen its measure.
      const { at, from } = cut && call.at <= cut.at ? cut : { at: now, from: perSecond() }
      const taken = takenAround(call.at).filter((one) => one.at <= at).length * MARGIN
      const to = from
        ? Math.max(1, Math.min(from * MARGIN, Math.max(taken, from * 0.7)))
        : Math.max(taken, LOWEST_FIRST_RATE)
      cut = { at, from, to, waited: 0 }
      evenAt = Math.max(evenAt, now + WINDOW_MS / 2)
    },
  }
}
