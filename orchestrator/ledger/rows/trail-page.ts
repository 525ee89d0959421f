import { sql } from 'kysely'
import type { Db } from '../ledger.ts'
import type { Tables } from '../sql/tables.ts'

const PAGE_ROWS = 500
const PAGE_BYTES = 8 * 1024 * 1024

/** Which of the trail's rows to read: those after one `seq`, and up to another. */
export type TrailRange = { after: number; last?: number; types?: readonly string[] }

/** The next rows of the trail. A page is bounded in bytes too, since one entry may take megabytes. */
export async function trailPage(
  db: Db,
  { after, last = Number.MAX_SAFE_INTEGER, types }: TrailRange,
): Promise<{ rows: Tables['trail'][]; hasMore: boolean }> {
  const upTo = (end: number) => {
    const all = db.sql
      .selectFrom('trail')
      .where('scope', '=', db.scope)
      .where('seq', '>', after)
      .where('seq', '<=', end)
      .orderBy('seq')
    return types ? all.where('type', 'in', types) : all
  }
  const sizes = await upTo(last)
    .select(['seq', sql<number>`octet_length(line)`.as('bytes')])
    .limit(PAGE_ROWS)
    .execute()
  let total = 0
  const filling = sizes.find(({ bytes }) => {
    total += bytes
    return total >= PAGE_BYTES
  })
  const end = filling ?? sizes.at(-1)
  return {
    rows: end ? await upTo(end.seq).selectAll().execute() : [],
    hasMore: end !== sizes.at(-1) || sizes.length === PAGE_ROWS,
  }
}
