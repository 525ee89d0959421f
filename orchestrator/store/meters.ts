import type { Db, Tx } from './store.ts'

// A meter's rows hold its running total, so any window is two index look-ups however long the history.

async function lastRow(
  { sql, scope }: Db,
  meter: string,
  until = Number.MAX_SAFE_INTEGER,
): Promise<{ time: number; total: bigint }> {
  const row = await sql
    .selectFrom('meters')
    .select(['time', 'total'])
    .where('scope', '=', scope)
    .where('meter', '=', meter)
    .where('time', '<=', until)
    .orderBy('time', 'desc')
    .limit(1)
    .executeTakeFirst()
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
    const total = String(last.total + amount)
    await tx.sql
      .insertInto('meters')
      .values({ scope: tx.scope, meter, time: Math.max(now, last.time), total })
      .onConflict((conflict) => conflict.columns(['scope', 'meter', 'time']).doUpdateSet({ total }))
      .execute()
  }
}
