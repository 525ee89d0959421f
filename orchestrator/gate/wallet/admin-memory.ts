import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { max, storedBigint, wireAddress, wireWord } from '../../base/index.ts'
import { type Head, readHead } from '../../chain/index.ts'
import { defineNote, readAdminBlock, type Tx } from '../../ledger/index.ts'
import type { Gate } from './gate.ts'

/** How long a node is asked again for a block that it has shown. Its backends differ by a few seconds at most. */
export const CATCH_UP_MS = 4_000

const attemptRecord = z.object({
  from: wireAddress,
  nonce: z.int(),
  hash: wireWord,
  /** The head when it was signed. */
  after: storedBigint,
  landedIn: storedBigint.optional(),
})

/** A transaction that an owner's or guardian's key has signed. */
export type AdminAttempt = z.output<typeof attemptRecord>

const attemptsNote = defineNote('admin-attempts', z.record(z.string(), z.array(attemptRecord)))

/** The attempts that the store keeps of one intent. A key starts with its contract's name and a colon. */
export async function keptAttempts({ ledger }: Gate, key: string): Promise<AdminAttempt[]> {
  return (await ledger.read(attemptsNote.read))?.[key] ?? []
}

/** Replaces the attempts of one intent. */
export async function saveAttempts(tx: Tx, key: string, attempts: AdminAttempt[]): Promise<void> {
  await attemptsNote.save(tx, { ...(await attemptsNote.read(tx)), [key]: attempts })
}

/** Ends the resumable work on some contracts, so that the same intents are new ones from now on. */
export function forgetAdmin({ ledger }: Gate, contracts: readonly string[]): Promise<void> {
  return ledger.write(async (tx) => {
    const kept = Object.entries((await attemptsNote.read(tx)) ?? {})
    const others = kept.filter(([key]) => !contracts.some((contract) => key.startsWith(`${contract}:`)))
    await attemptsNote.save(tx, Object.fromEntries(others))
  })
}

/**
 * A head that includes the last admin transaction of this store, and the block `least`. If the node stays behind,
 * its head is given all the same: a freeze must not wait for it.
 */
export async function readHeadAfterAdmin({ rpc, ledger }: Gate, least = 0n): Promise<Head> {
  const wanted = max(least, await ledger.read(readAdminBlock))
  const deadline = Date.now() + CATCH_UP_MS
  for (let pause = 20; ; pause = Math.min(pause * 2, 400)) {
    const head = await readHead(rpc)
    if (head.number >= wanted || Date.now() >= deadline) return head
    await sleep(pause)
  }
}
