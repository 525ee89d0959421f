import { randomUUID } from 'node:crypto'
import { readlinkSync } from 'node:fs'
import { hostname } from 'node:os'
import { z } from 'zod'

/** A lease on a piece of work, which ends with its process or its time. */
export const holderRecord = z.object({
  host: z.string(),
  pid: z.int(),
  token: z.string(),
  /** Milliseconds since 1970. */
  until: z.number(),
  /** Held by the call that made the action, whose caller is still waiting. */
  isCaller: z.boolean(),
})

/** A lease on a piece of work. */
export type Holder = z.output<typeof holderRecord>

// Containers can share a host name and still number their processes apart.
const HOST = process.platform === 'linux' ? `${hostname()} ${readlinkSync('/proc/self/ns/pid')}` : hostname()
/** A lease that ends later than this was dated by a wrong clock. */
const LONGEST_LEASE_MS = 3_600_000
const held = new Set<string>()

/** Runs `work` with a lease that lasts until it ends, or for `ms` at most. */
export async function withHolder<T>(
  ms: number,
  isCaller: boolean,
  work: (holder: Holder) => Promise<T>,
): Promise<T> {
  const holder = { host: HOST, pid: process.pid, token: randomUUID(), until: Date.now() + ms, isCaller }
  held.add(holder.token)
  try {
    return await work(holder)
  } finally {
    held.delete(holder.token)
  }
}

/** Whether a lease's holder may still be at work. On this machine, a crash shows at once. */
export function isAlive(holder: Holder | undefined): boolean {
  if (!holder || holder.until < Date.now()) return false
  if (holder.host !== HOST) return holder.until < Date.now() + LONGEST_LEASE_MS
  if (holder.pid === process.pid) return held.has(holder.token)
  try {
    return process.kill(holder.pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}
