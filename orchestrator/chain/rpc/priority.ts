import { AsyncLocalStorage } from 'node:async_hooks'

/**
 * Who gets a limited node's calls. `urgent` goes ahead of everything. The others share what is left in these
 * proportions, so that none of them starves.
 */
export const SHARES = {
  urgent: Number.POSITIVE_INFINITY,
  inFlight: 32,
  fresh: 16,
  reads: 8,
  history: 1,
} as const

/** Freezes and revokes, actions that are signed, new actions, a caller's own reads, and the reading of past blocks. */
export type Priority = keyof typeof SHARES

const running = new AsyncLocalStorage<Priority>()

/** The priority of the work that is running. */
export function currentPriority(): Priority {
  return running.getStore() ?? 'fresh'
}

/** Runs some work, and all that it starts, at a priority. */
export function atPriority<T>(priority: Priority, work: () => T): T {
  return priority === currentPriority() ? work() : running.run(priority, work)
}

/** The same, unless the work that is running has a higher one. */
export function atLeastPriority<T>(priority: Priority, work: () => T): T {
  return SHARES[priority] > SHARES[currentPriority()] ? atPriority(priority, work) : work()
}
