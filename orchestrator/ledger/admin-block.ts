import { z } from 'zod'
import { max, storedBigint } from '../base/index.ts'
import type { Db, Tx } from './ledger.ts'
import { defineNote } from './rows/notes.ts'

const blockNote = defineNote('admin-block', z.object({ block: storedBigint }))

/** The last block in which this store saw an owner's or guardian's nonce used; zero if there is none. */
export async function readAdminBlock(db: Db): Promise<bigint> {
  return (await blockNote.read(db))?.block ?? 0n
}

/** Notes a block in which an owner's or guardian's nonce was used. */
export async function saveAdminBlock(tx: Tx, block: bigint): Promise<void> {
  await blockNote.save(tx, { block: max(block, await readAdminBlock(tx)) })
}
