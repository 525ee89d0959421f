import { randomUUID } from 'node:crypto'
import { readlinkSync } from 'node:fs'
import { hostname } from 'node:os'
import { z } from 'zod'
import type { Tx } from './ledger.ts'
import { defineNote } from './rows/notes.ts'

/** A lease on a piece of work, which ends with its process or its time. */
export const leaseRecord = z.object({
  host: z.string(),
  pid: z.int(),
  token: z.string(),
  /** Milliseconds since 1970. */
  until: z.number(),
  /** Held by the call that made the action, whose caller is still waiting. */
  isCaller: z.boolean(),
})

/** The right to work on something, and who has it. */
export type Lease = z.output<typeof leaseRecord>

// Containers can share a host name and still number their processes apart.
const HOST = process.platform === 'linux' ? `${hostname()} ${readlinkSync('/proc/self/ns/pid')}` : hostname()
/** A lease that ends later than this was dated by a wrong clock. */
const LONGEST_LEASE_MS = 3_600_000
const held = new Set<string>()

/** Runs `work` with a lease that lasts until it ends, or for `ms` at most. */
export async function withLease<T>(
  ms: number,
  isCaller: boolean,
  work: (lease: Lease) => Promise<T>,
): Promise<T> {
  const lease = { host: HOST, pid: process.pid, token: randomUUID(), until: Date.now() + ms, isCaller }
  held.add(lease.token)
  try {
    return await work(lease)
  } finally {
    held.delete(lease.token)
  }
}

/** Whether a lease's holder may still be at work. On this machine, a crash shows at once. */
export function isAlive(lease: Lease | undefined): boolean {
  if (!lease || lease.until < Date.now()) return false
  if (lease.host !== HOST) return lease.until < Date.now() + LONGEST_LEASE_MS
  if (lease.pid === process.pid) return held.has(lease.token)
  try {
    return process.kill(lease.pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}

/** A job that one process of a wallet does at a time. */
export type Turn = {
  /** Takes or renews it, unless another lease that is alive holds it. */
  take(tx: Tx, lease: Lease): Promise<boolean>
  /** Gives it up, so that no other process need wait for it to lapse. */
  leave(tx: Tx, lease: Lease): Promise<void>
}

/** Defines a turn, which lapses `ms` after it was last taken. */
export function defineTurn(name: string, ms: number): Turn {
  const note = defineNote(name, leaseRecord)
  return {
    async take(tx, lease) {
      const holder = await note.read(tx)
      if (holder?.token !== lease.token && isAlive(holder)) return false
      await note.save(tx, { ...lease, until: Date.now() + ms })
      return true
    },
    async leave(tx, lease) {
      if ((await note.read(tx))?.token === lease.token) await note.save(tx, { ...lease, until: 0 })
    },
  }
}
