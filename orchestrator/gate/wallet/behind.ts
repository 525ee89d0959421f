import { z } from 'zod'
import { type Db, defineNote, type Note, readWalletState } from '../../ledger/index.ts'
import type { Gate } from './gate.ts'
import { findOutsideUse, findStoreFault } from './may-sign.ts'
import type { Standing } from './observe.ts'

/** Set on a restored store whose executor's payments use no nonce, so that nothing else would show them missing. */
export const restoredNote: Note<boolean> = defineNote('restored', z.boolean())

/** Whether the wallet has done things that this store does not hold, or may have. */
export async function isStoreBehind(db: Db, gate: Gate, standing: Standing): Promise<boolean> {
  if (standing.snapshot.epoch === 0) return false
  if ((await restoredNote.read(db)) || (await findStoreFault(db, standing))?.code === 'STORE_ROLLED_BACK')
    return true
  return (await findOutsideUse(db, gate, standing.snapshot, await readWalletState(db))) !== undefined
}
