import { z } from 'zod'
import { storedBigint } from '../../base/index.ts'
import { type Db, grantOf, readAction, type SignatureRow } from '../../ledger/index.ts'
import { grantRecord } from '../../model/index.ts'

/** A grant that was given as a signature, and the block at which the gate checked it. */
export const signedGrantRecord = z.object({ grant: grantRecord, block: storedBigint })

/** See `signedGrantRecord`. */
export type SignedGrant = z.output<typeof signedGrantRecord>

/** What signatures let spenders take. Payments and orders are left out, since nobody can change what they move. */
export async function readSignedGrants(db: Db, rows: readonly SignatureRow[]): Promise<SignedGrant[]> {
  const signed: SignedGrant[] = []
  for (const { actionId, uses } of rows) {
    const grants = uses
      .filter(({ kind, amount }) => kind !== 'payment' && kind !== 'order' && amount > 0n)
      .map(grantOf)
    if (grants.length === 0) continue
    const block = storedBigint.parse((await readAction(db, actionId)).decision.block)
    signed.push(...grants.map((grant) => ({ grant, block })))
  }
  return signed
}
