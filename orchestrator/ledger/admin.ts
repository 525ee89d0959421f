import { z } from 'zod'
import { max, storedBigint, wireAddress, wireWord } from '../base/index.ts'
import type { Db, Tx } from './ledger.ts'
import { defineNote } from './rows/notes.ts'
import { append } from './trail.ts'

const blockNote = defineNote('admin-block', z.object({ block: storedBigint }))

/** The last block in which this store saw an owner's or guardian's nonce used; zero if there is none. */
export async function readAdminBlock(db: Db): Promise<bigint> {
  return (await blockNote.read(db))?.block ?? 0n
}

/** Notes a block in which an owner's or guardian's nonce was used. */
export async function saveAdminBlock(tx: Tx, block: bigint): Promise<void> {
  await blockNote.save(tx, { block: max(block, await readAdminBlock(tx)) })
}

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
export async function readAdminAttempts(db: Db, key: string): Promise<AdminAttempt[]> {
  return (await attemptsNote.read(db))?.[key] ?? []
}

/** Replaces the attempts of one intent. */
export async function saveAdminAttempts(tx: Tx, key: string, attempts: AdminAttempt[]): Promise<void> {
  await attemptsNote.save(tx, { ...(await attemptsNote.read(tx)), [key]: attempts })
}

/** An attempt that the chain has decided. `key` is set if the store keeps its intent's attempts. */
type Landed = {
  contract: string
  functionName: string
  key: string | undefined
  attempt: AdminAttempt
  status: 'success' | 'reverted'
  block: bigint
}

/** Records how an attempt ended. A success is kept, so that a resumed command neither sends nor records it again. */
export async function recordAdminLanding(
  tx: Tx,
  { contract, functionName, key, attempt, status, block }: Landed,
): Promise<void> {
  if (attempt.landedIn !== block)
    await append(tx, 'admin', { event: status, contract, functionName, hash: attempt.hash, block })
  if (key) await saveAdminAttempts(tx, key, status === 'success' ? [{ ...attempt, landedIn: block }] : [])
  await saveAdminBlock(tx, block)
}

/** Ends the resumable work on some contracts, so that the same intents are new ones from now on. */
export async function forgetAdmin(tx: Tx, contracts: readonly string[]): Promise<void> {
  const kept = Object.entries((await attemptsNote.read(tx)) ?? {})
  const others = kept.filter(([key]) => !contracts.some((contract) => key.startsWith(`${contract}:`)))
  await attemptsNote.save(tx, Object.fromEntries(others))
}
