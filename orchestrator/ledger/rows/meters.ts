import type { Address } from 'viem'
import { max, min } from '../../base/index.ts'
import { outflowMeter } from '../../model/index.ts'
import type { Db, Tx } from '../ledger.ts'
import { prepared } from '../sql/prepared.ts'
import type { Tables } from '../sql/tables.ts'

// A meter's rows hold its running total, so any window is two index look-ups however long the history.

const selectLast = prepared((sql, { scope, meter, time }: Omit<Tables['meters'], 'total'>) =>
  sql
    .selectFrom('meters')
    .select(['time', 'total'])
    .where('scope', '=', scope)
    .where('meter', '=', meter)
    .where('time', '<=', time)
    .orderBy('time', 'desc')
    .limit(1),
)
const selectNext = prepared((sql, { scope, meter }: Pick<Tables['meters'], 'scope' | 'meter'>) =>
  sql
    .selectFrom('meters')
    .select('meter')
    .where('scope', '=', scope)
    .where('meter', '>', meter)
    .orderBy('meter')
    .limit(1),
)
const upsert = prepared((sql, row: Tables['meters']) =>
  sql
    .insertInto('meters')
    .values(row)
    .onConflict((conflict) => conflict.columns(['scope', 'meter', 'time']).doUpdateSet({ total: row.total })),
)

async function lastRow(
  db: Db,
  meter: string,
  until = Number.MAX_SAFE_INTEGER,
): Promise<{ time: number; total: bigint }> {
  const [row] = await selectLast(db, { meter, time: until })
  return { time: row?.time ?? 0, total: BigInt(row?.total ?? 0) }
}

/** What a meter has counted after a time in seconds, or ever. */
export async function meterSince(db: Db, meter: string, since?: number): Promise<bigint> {
  const { total } = await lastRow(db, meter)
  return since === undefined || total === 0n ? total : total - (await lastRow(db, meter, since)).total
}

/** The first time by which a meter had counted an amount after `since`, if it has. Times are in seconds. */
export async function meterReachedAt(
  db: Db,
  meter: string,
  since: number,
  amount: bigint,
): Promise<number | undefined> {
  const wanted = (await lastRow(db, meter, since)).total + amount
  const last = await lastRow(db, meter)
  if (last.total < wanted) return undefined
  let [short, enough] = [since, last.time]
  while (enough - short > 1) {
    const middle = Math.floor((short + enough) / 2)
    if ((await lastRow(db, meter, middle)).total < wanted) short = middle
    else enough = middle
  }
  return enough
}

/** Adds to meters. A charge is never dated before an earlier one. */
export async function chargeMeters(tx: Tx, amounts: ReadonlyMap<string, bigint>, now: number): Promise<void> {
  for (const [meter, amount] of amounts) {
    if (amount <= 0n) continue
    const last = await lastRow(tx, meter)
    await upsert(tx, { meter, time: Math.max(now, last.time), total: String(last.total + amount) })
  }
}

/** The meters that hold a charge dated after a time. It steps from meter to meter, and reads no history. */
export async function metersDatedAfter(db: Db, time: number): Promise<string[]> {
  const found: string[] = []
  for (let [row] = await selectNext(db, { meter: '' }); row; [row] = await selectNext(db, row))
    if ((await lastRow(db, row.meter)).time > time) found.push(row.meter)
  return found
}

/** Dates at `time` all that a meter has dated later than `after`. Its total stays as it is. */
export async function redateMeter(tx: Tx, meter: string, time: number, after = time): Promise<void> {
  const { total } = await lastRow(tx, meter)
  await tx.sql
    .deleteFrom('meters')
    .where('scope', '=', tx.scope)
    .where('meter', '=', meter)
    .where('time', '>', after)
    .execute()
  await upsert(tx, { meter, time, total: String(total) })
}

/** As `redateMeter`, but no charge is made older. */
export async function delayMeter(tx: Tx, meter: string, after: number, time: number): Promise<void> {
  await redateMeter(tx, meter, Math.max(time, (await lastRow(tx, meter)).time), after)
}

/**
 * Takes back an amount that was charged at or after `since`, and most likely at or after `likely`, in seconds.
 * The oldest charges from `likely` on go first, so that what stays never leaves its window early.
 */
export async function refundMeter(
  tx: Tx,
  meter: string,
  wanted: bigint,
  { since, likely }: { since: number; likely: number },
): Promise<void> {
  const amount = min(wanted, await meterSince(tx, meter, since - 1))
  const kept = min((await lastRow(tx, meter, likely - 1)).total, (await lastRow(tx, meter)).total - amount)
  const rows = await tx.sql
    .selectFrom('meters')
    .select(['time', 'total'])
    .where('scope', '=', tx.scope)
    .where('meter', '=', meter)
    .where('time', '>=', since)
    .execute()
  for (const { time, total } of rows)
    await upsert(tx, { meter, time, total: String(max(min(BigInt(total), kept), BigInt(total) - amount)) })
}

/** The meters of a token's outflow to single recipients that were charged after a time in seconds, or ever. */
export async function recipientMeters({ sql, scope }: Db, token: Address, since = -1): Promise<string[]> {
  const prefix = outflowMeter(token, { to: '0x' })
  const rows = await sql
    .selectFrom('meters')
    .select('meter')
    .distinct()
    .where('scope', '=', scope)
    .where('meter', '>', prefix)
    .where('meter', '<', `${prefix}z`)
    .where('time', '>', since)
    .execute()
  return rows.map(({ meter }) => meter)
}
