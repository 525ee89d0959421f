import { z } from 'zod'
import { stringify } from '../base/json.ts'
import { memoized } from './memoized.ts'
import { claimRecord, useRecord } from './records.ts'
import type { Db, Tx } from './store.ts'

const signatureRecord = z.object({ actionId: z.string(), uses: z.array(useRecord), claim: claimRecord })

/** A signature that spends, as the ledger follows it. The signature itself is never stored. */
export type SignatureRow = z.output<typeof signatureRecord>

const select = ({ sql, scope }: Db) =>
  sql.selectFrom('signatures').select('record').where('scope', '=', scope)

// A wallet can hold hundreds, and every decision reads them all.
const parse = memoized((text) => signatureRecord.parse(JSON.parse(text)))

/** The signatures that can still be submitted. */
export async function liveSignatures(db: Db): Promise<SignatureRow[]> {
  return (await select(db).where('state', '=', 'live').execute()).map(({ record }) => parse(record))
}

/** The signatures that were seen to end in a later block than this one. */
export async function signaturesEndedAfter(db: Db, block: bigint): Promise<SignatureRow[]> {
  return (await select(db).where('block', '>', Number(block)).execute()).map(({ record }) => parse(record))
}

/** Adds a live signature. */
export async function addSignature({ sql, scope }: Tx, row: SignatureRow): Promise<void> {
  await sql
    .insertInto('signatures')
    .values({ scope, action_id: row.actionId, state: 'live', block: null, record: stringify(row) })
    .execute()
}

/** Ends a signature, and says whether it was still live. */
export async function endSignature(
  { sql, scope }: Tx,
  actionId: string,
  state: 'used' | 'expired',
  block: bigint,
): Promise<boolean> {
  const update = sql.updateTable('signatures').set({ state, block: Number(block) })
  const result = await update
    .where('scope', '=', scope)
    .where('action_id', '=', actionId)
    .where('state', '=', 'live')
    .executeTakeFirst()
  return result.numUpdatedRows > 0n
}
