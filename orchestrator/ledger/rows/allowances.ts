import { z } from 'zod'
import { storedBigint, stringify } from '../../base/index.ts'
import { type Grant, grantKey, grantRecord } from '../../model/index.ts'
import type { Db, Tx } from '../ledger.ts'
import { memoized } from '../sql/memoized.ts'
import { prepared } from '../sql/prepared.ts'
import { noteEmptied } from './looks.ts'

const trackedRecord = z.object({
  grant: grantRecord,
  /** What the ledger left. A lower figure on chain means that the spender drew the difference. */
  amount: storedBigint,
  /** The block that `amount` holds for. */
  block: storedBigint,
  /** When Permit2 lets it run out, in seconds. */
  expiresAt: storedBigint.optional(),
  /** How much a permit replaced, of which the ledger has yet to learn whether it was drawn first. */
  replaced: storedBigint.optional(),
  /** The rules that granted it; none if it is from before Interlock. */
  rules: z.array(z.string()),
  /** When it was last raised, or first seen, in seconds; and in which block. */
  since: z.number(),
  sinceBlock: storedBigint,
  /** The block in which it last left zero, or was first seen. `saveAllowance` keeps it. */
  openedBlock: storedBigint.optional(),
  /** The block of an event that speaks of it and that no reading has yet followed. */
  loggedAt: storedBigint.optional(),
  /** Its spender drew the old allowance just ahead of the call that set this one. */
  raced: z.boolean().optional(),
})

/** An allowance as the ledger follows it. */
export type TrackedAllowance = z.output<typeof trackedRecord>

// A wallet can have hundreds, and every decision reads them all.
const parse = memoized((text) => trackedRecord.parse(JSON.parse(text)))

const select = ({ sql, scope }: Db) =>
  sql.selectFrom('allowances').select('record').where('scope', '=', scope)
const selectLive = prepared((sql, { scope }) => select({ sql, scope }).where('live', '=', 1).orderBy('key'))

/** The allowances that stand, or may. */
export async function liveAllowances(db: Db): Promise<TrackedAllowance[]> {
  return (await selectLive(db, {})).map(({ record }) => parse(record))
}

/** Every grant that the ledger has ever known. */
export async function allGrants(db: Db): Promise<Grant[]> {
  const rows = await select(db).execute()
  return rows.map(({ record }) => trackedRecord.parse(JSON.parse(record)).grant)
}

/** The ledger's record of a grant; an empty one if it has none. */
export async function readAllowance(db: Db, grant: Grant): Promise<TrackedAllowance> {
  const row = await select(db).where('key', '=', grantKey(grant)).executeTakeFirst()
  return row
    ? trackedRecord.parse(JSON.parse(row.record))
    : { grant, amount: 0n, block: 0n, rules: [], since: 0, sinceBlock: 0n }
}

/** Saves a record. An emptied one stays, so that an older reading cannot bring it back. */
export async function saveAllowance(tx: Tx, tracked: TrackedAllowance): Promise<void> {
  const { sql, scope } = tx
  const was = await readAllowance(tx, tracked.grant)
  if (was.amount > 0n && tracked.amount === 0n) await noteEmptied(tx, tracked.grant)
  const opens = was.amount === 0n && tracked.sinceBlock !== was.sinceBlock
  const openedBlock = opens ? tracked.sinceBlock : (was.openedBlock ?? was.sinceBlock)
  const fields = {
    live: Number(tracked.amount > 0n || tracked.loggedAt !== undefined || tracked.replaced !== undefined),
    record: stringify({ ...tracked, openedBlock }),
  }
  await sql
    .insertInto('allowances')
    .values({ scope, key: grantKey(tracked.grant), ...fields })
    .onConflict((conflict) => conflict.columns(['scope', 'key']).doUpdateSet(fields))
    .execute()
}
