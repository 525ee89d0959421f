import { z } from 'zod'
import { stringify } from '../../base/index.ts'
import { claimRecord, useRecord } from '../../model/index.ts'
import type { Db, Tx } from '../ledger.ts'
import { memoized } from '../sql/memoized.ts'
import { prepared } from '../sql/prepared.ts'

const signatureRecord = z.object({ actionId: z.string(), uses: z.array(useRecord), claim: claimRecord })

/** A signature that spends, as the ledger follows it. The signature itself is never stored. */
export type SignatureRow = z.output<typeof signatureRecord>

/** A grant is `newly-used` until the block that used it is too deep for a reorg. */
export type SignatureState = 'live' | 'newly-used' | 'used' | 'expired'

/** A signature that the chain may yet use, or give back. `usedAt` is the block in which it was seen used. */
export type Followed = SignatureRow & { usedAt?: bigint }

const select = ({ sql, scope }: Db) =>
  sql.selectFrom('signatures').select('record').where('scope', '=', scope)

const selectLive = prepared((sql, { scope }) => select({ sql, scope }).where('state', '=', 'live'))
const selectFollowed = prepared((sql, { scope }) =>
  select({ sql, scope }).select('block').where('state', 'in', ['live', 'newly-used']),
)
const selectEnded = prepared((sql, { scope, block }: { scope: string; block: number }) =>
  select({ sql, scope }).where('block', '>', block),
)

// A wallet can hold hundreds, and every decision reads them all.
const parse = memoized((text) => signatureRecord.parse(JSON.parse(text)))

/** The signatures that can still be submitted. */
export async function liveSignatures(db: Db): Promise<SignatureRow[]> {
  return (await selectLive(db, {})).map(({ record }) => parse(record))
}

/** The live signatures, and the grants that are newly used. */
export async function followedSignatures(db: Db): Promise<Followed[]> {
  return (await selectFollowed(db, {})).map(({ record, block }) => ({
    ...parse(record),
    usedAt: block === null ? undefined : BigInt(block),
  }))
}

/** The signatures that were seen to end in a later block than this one. */
export async function signaturesEndedAfter(db: Db, block: bigint): Promise<SignatureRow[]> {
  return (await selectEnded(db, { block: Number(block) })).map(({ record }) => parse(record))
}

/** The signatures that were seen used in a later block than this one. */
export async function signaturesUsedAfter(db: Db, block: bigint): Promise<SignatureRow[]> {
  const rows = await select(db).where('block', '>', Number(block)).where('state', '!=', 'expired').execute()
  return rows.map(({ record }) => parse(record))
}

/** Adds a live signature. */
export async function addSignature({ sql, scope }: Tx, row: SignatureRow): Promise<void> {
  await sql
    .insertInto('signatures')
    .values({ scope, action_id: row.actionId, state: 'live', block: null, record: stringify(row) })
    .execute()
}

/** Changes a signature's state, and says whether it still had the one that it was read in. */
export async function moveSignature(
  { sql, scope }: Tx,
  { actionId, usedAt }: Followed,
  state: SignatureState,
  block: bigint,
): Promise<boolean> {
  const result = await sql
    .updateTable('signatures')
    .set({ state, block: state === 'live' ? null : Number(usedAt ?? block) })
    .where('scope', '=', scope)
    .where('action_id', '=', actionId)
    .where('state', '=', usedAt === undefined ? 'live' : 'newly-used')
    .executeTakeFirst()
  return result.numUpdatedRows > 0n
}
