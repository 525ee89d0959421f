/** The pause between two ticks. */
export const POLL_SECONDS = 2
/** With no spender to watch, only every third tick asks the node. */
export const IDLE_EVERY = 3
/** Every sixth pulse is followed by the logs of the quiet blocks. */
export const SWEEP_EVERY = 6
/** While the gate is at work its own actions change every pulse, so an inspection waits for eight ticks, or this long. */
export const BUSY = { ticks: 8, ms: 16_000 }
/** What keeps failing is tried again after twice as many ticks each time, up to this many. */
export const LONGEST_SETBACK = 256
/** The watcher inspects this often, whatever the pulse says. */
export const INSPECT_EVERY_MS = 3_600_000

const DAY_SECONDS = 86_400
const CALLS = { sweep: 2, inspection: 20 }

/** About how many calls a day a watcher makes while nothing happens. */
export function callsPerDay({
  hasSpenders,
  pollSeconds,
}: {
  hasSpenders: boolean
  pollSeconds?: number
}): number {
  const pulses = DAY_SECONDS / (pollSeconds ?? POLL_SECONDS * (hasSpenders ? 1 : IDLE_EVERY))
  const inspections = (DAY_SECONDS * 1000) / INSPECT_EVERY_MS
  return Math.round(
    pulses * ((hasSpenders ? 2 : 1) + CALLS.sweep / SWEEP_EVERY) + inspections * CALLS.inspection,
  )
}
