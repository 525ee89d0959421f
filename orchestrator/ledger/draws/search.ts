import type { Address } from 'viem'
import { z } from 'zod'
import { storedBigint, wireAddress } from '../../base/index.ts'
import type { Log } from '../../chain/index.ts'
import { grantIn } from '../../protocols/index.ts'
import type { Db, Tx } from '../ledger.ts'
import { readAllowance, saveAllowance } from '../rows/allowances.ts'
import { defineNote } from '../rows/notes.ts'

// How far the chain has been searched for the wallet's allowances. None may rise until the search has reached the head.

const markRecord = z.object({ acts: z.number(), isOpen: z.boolean() })

/** A wallet at the end of a block: how often it has acted, and whether it can grant without adding to that. */
export type WalletMark = z.output<typeof markRecord>

const stretchRecord = z.object({
  fromBlock: storedBigint,
  toBlock: storedBigint,
  /** The wallet just before the stretch and at its end. Without them it cannot be halved, and all its logs are read. */
  ends: z.tuple([markRecord, markRecord]).optional(),
})

/** Some blocks that are still to be searched, ends included. */
export type Stretch = z.output<typeof stretchRecord>

const pastRecord = z.object({ stretches: z.array(stretchRecord), isOwn: z.boolean() })

/** The blocks that may still hide a grant, oldest first. `isOwn` if all of them are from this store's time. */
export type Past = z.output<typeof pastRecord>

const searchRecord = z.object({
  from: storedBigint,
  to: storedBigint,
  contracts: z.array(wireAddress),
  /** The contracts whose grants from before `from` are all known too. */
  whole: z.array(wireAddress).optional(),
  /** What is left to search before `from`, for some of the others. */
  owed: z.object({ contracts: z.array(wireAddress), past: pastRecord }).optional(),
  /** A long search paused at `to`, short of the head. So it goes on without reading blocks again in case of a reorg. */
  isMidway: z.boolean().optional(),
  /** How many of each token's permits lie behind `to`, at least. */
  permits: z.record(wireAddress, z.number()).optional(),
})

/** The blocks and contracts whose grants have been found. */
export type Search = z.output<typeof searchRecord>

const searchNote = defineNote('approval-scan', searchRecord)

/** How far the search has come, if it has begun. */
export function readSearch(db: Db): Promise<Search | undefined> {
  return searchNote.read(db)
}

/** Marks the grants in some logs, and moves the search to `reached` if that is given. So it never passes an unmarked grant. */
export async function recordSearch(
  tx: Tx,
  wallet: Address,
  logs: readonly Log[],
  reached?: Search,
): Promise<void> {
  for (const log of logs) await markGrant(tx, wallet, log)
  if (reached) await searchNote.save(tx, reached)
}

/** Moves the search over blocks in which the wallet's nonce and its counts of permits stayed as they were. */
export async function passQuietBlocks(tx: Tx, after: bigint, toBlock: bigint): Promise<void> {
  const search = await searchNote.read(tx)
  if (search && search.to >= after && search.to < toBlock)
    await searchNote.save(tx, { ...search, to: toBlock })
}

/** Forgets every allowance, and that any block was searched. */
export async function restartSearch(tx: Tx): Promise<void> {
  await tx.sql.deleteFrom('allowances').where('scope', '=', tx.scope).execute()
  await searchNote.clear(tx)
}

/** Marks the allowance that an event announces, so that the next verdict reads it from the chain. */
async function markGrant(tx: Tx, wallet: Address, log: Log): Promise<void> {
  const announced = grantIn(log, wallet)
  if (!announced?.stands) return
  const tracked = await readAllowance(tx, announced.grant)
  if (log.blockNumber > tracked.block) await saveAllowance(tx, { ...tracked, loggedAt: log.blockNumber })
}
