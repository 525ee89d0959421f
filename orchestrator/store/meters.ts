import { prepared } from './prepared.ts'
import type { Db, Tx } from './store.ts'
import type { Tables } from './tables.ts'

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

/** Adds to meters. A clock that has gone back cannot date a charge before an earlier one. */
export async function chargeMeters(tx: Tx, amounts: ReadonlyMap<string, bigint>, now: number): Promise<void> {
  for (const [meter, amount] of amounts) {
    if (amount <= 0n) continue
    const last = await lastRow(tx, meter)
    await upsert(tx, { meter, time: Math.max(now, last.time), total: String(last.total + amount) })
  }
}
