import type { Address, Hex } from 'viem'
import { z } from 'zod'
import { storedBigint, wireWord } from '../base/index.ts'
import { freezeStore } from './freeze.ts'
import type { Db, Tx } from './ledger.ts'
import { doubtBalances } from './rows/looks.ts'
import { defineNote } from './rows/notes.ts'
import { findWalletState } from './rows/wallet-state.ts'
import { renameStore, trailHead } from './trail.ts'

/** Marks the SQLite file that `store move` left behind. Its freeze may have an earlier cause, or have ended since. */
const movedNote = defineNote('moved', z.boolean())

/** Set on a restored store whose executor's payments use no nonce, so that nothing else would show them missing. */
const restoredNote = defineNote('restored', z.boolean())

/** The id that the store had when it was found rolled back. The owner's affirmation may still name it. */
const formerIdNote = defineNote('former-id', wireWord)

/**
 * Marks a copy as restored. Payments made since may be missing from it, and where they use no nonce
 * nothing would show that, so it stays frozen until the owner has had them charged.
 */
export async function markRestored(tx: Tx, noncesShowAll: boolean): Promise<void> {
  await doubtBalances(tx)
  if (noncesShowAll) return
  await restoredNote.save(tx, true)
  await freezeStore(tx, { code: 'STORE_RESTORED', reason: 'its store was restored from a backup' })
}

/** Gives the store an id that the owner has not affirmed, so that a gate still running on it can sign nothing. */
export async function markMoved(tx: Tx, chainId: number, wallet: Address): Promise<void> {
  await renameStore(tx, chainId, wallet)
  await movedNote.save(tx, true)
  await freezeStore(tx, { code: 'STORE_MOVED', reason: 'its store was moved to PostgreSQL' })
}

/** The wallet's nonce at a block, up to which an affirmation accepts what was done outside the gate. */
export type Accepted = { nonce: number; block: bigint }

/** What the store had been charged for when an affirmation was last drawn up from it, and the epoch that will begin. */
type DrawnUp = Accepted & { epoch: number }

const drawnUpNote = defineNote('drawn-up', z.object({ epoch: z.int(), nonce: z.int(), block: storedBigint }))

/** Whether `store move` left this store behind, and the owner has not taken it back into use. */
export async function wasMoved(db: Db): Promise<boolean> {
  return (await movedNote.read(db)) ?? false
}

/** Whether this store was restored, and may still lack payments that used no nonce. */
export async function wasRestored(db: Db): Promise<boolean> {
  return (await restoredNote.read(db)) ?? false
}

/** The id that the store had before a rollback was found, if one was. */
export function readFormerId(db: Db): Promise<Hex | undefined> {
  return formerIdNote.read(db)
}

/** What the last affirmation that was drawn up from this store accepts. It need not have landed. */
export function readDrawnUp(db: Db): Promise<DrawnUp | undefined> {
  return drawnUpNote.read(db)
}

/** What the owner accepts of a store by drawing up an affirmation. */
type Acceptance = {
  drawnUp: DrawnUp
  /** The store had been moved, and the owner takes it back into use, so it may be moved again. */
  isTakenBack: boolean
  /** The store was behind the chain. What it lacked has been charged, or the owner has written that off. */
  isCaughtUp: boolean
  /** Set if the store needs a new id. `formerId` is kept for a store that was rolled back. */
  rename?: { chainId: number; wallet: Address; formerId?: Hex }
}

/** Readies the store for an affirmation. Gives its new id, if it got one. */
export async function recordAcceptance(
  tx: Tx,
  { drawnUp, isTakenBack, isCaughtUp, rename }: Acceptance,
): Promise<Hex | undefined> {
  if (isTakenBack) await movedNote.save(tx, false)
  if (isCaughtUp) await restoredNote.save(tx, false)
  await drawnUpNote.save(tx, drawnUp)
  if (!rename) return undefined
  if (rename.formerId) await formerIdNote.save(tx, rename.formerId)
  // A new id shuts out every copy of the old store, and marks where this trail's anchors start.
  return (await renameStore(tx, rename.chainId, rename.wallet)).storeId
}

/** A store's id, its newest entry, and the newest in which it let something be signed. */
export async function outline(db: Db): Promise<{ id?: Hex; head?: Hex; authorized?: Hex }> {
  const authorized = await db.sql
    .selectFrom('trail')
    .select('hash')
    .where('scope', '=', db.scope)
    .where('type', 'in', ['authorization', 'signature'])
    .where((is) => is.or([is('type', '=', 'authorization'), is('line', 'like', '%"event":"issued"%')]))
    .orderBy('seq', 'desc')
    .limit(1)
    .executeTakeFirst()
  return {
    id: (await findWalletState(db))?.storeId,
    head: (await trailHead(db))?.hash,
    authorized: authorized?.hash as Hex | undefined,
  }
}
