/** The executor's clocks and pace. */
export type Timing = {
  /** Between two looks at an open execution. */
  pollMs: number
  /** For the answer to anything but a write. */
  requestMs: number
  /** For the answer to a write, which blocks until it has an outcome. */
  writeMs: number
  /** After a send with no clear outcome, before the chain is searched and the key may go again. */
  quietMs: number
  /** The age past which a key is not sent. KeeperHub forgets it after 24 hours and would execute again. */
  keyLifeMs: number
  /** The longest wait for a rate limit inside one call. */
  patienceMs: number
  /** KeeperHub allows 60 tool calls and 120 POSTs a minute, so pacing POSTs under 60 meets both. */
  requestsPerMinute: number
}

/** Suits the live service's published limits. */
export const DEFAULT_TIMING: Timing = {
  pollMs: 2_000,
  requestMs: 30_000,
  // Node's fetch gives up on a silent server at 300 s.
  writeMs: 280_000,
  quietMs: 10_000,
  keyLifeMs: 23 * 3_600_000,
  patienceMs: 5_000,
  requestsPerMinute: 55,
}
