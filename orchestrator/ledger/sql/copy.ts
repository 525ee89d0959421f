import { sql } from 'kysely'
import type { Db, Tx } from '../ledger.ts'
import { trailPage } from '../rows/trail-page.ts'
import type { Tables } from './tables.ts'

/** Each table's key after `scope`. The type makes a new table fail to compile until it is listed. */
export const TABLE_KEYS: { [table in keyof Tables]: (keyof Tables[table] & string)[] } = {
  wallets: ['scope'],
  notes: ['name'],
  policies: ['digest'],
  trail: ['seq'],
  actions: ['id'],
  steps: ['action_id', 'position'],
  attempts: ['action_id', 'position', 'number'],
  meters: ['meter', 'time'],
  allowances: ['key'],
  signatures: ['action_id'],
}

const PAGE = 500

type Row = Record<string, string | number | null>

/** Replaces all that one store holds of a wallet with what another holds, and gives the number of rows. */
export async function copyWallet(from: Db, to: Tx): Promise<number> {
  let copied = 0
  for (const [table, key] of Object.entries(TABLE_KEYS) as [keyof Tables, string[]][]) {
    await to.sql.deleteFrom(table).where('scope', '=', to.scope).execute()
    const columns = sql.join(key.map((column) => sql.ref(column)))
    for (let last: Row | undefined; ; ) {
      const after = last ? sql`and (${columns}) > (${sql.join(key.map((column) => last?.[column]))})` : sql``
      const page = sql<Row>`select * from ${sql.table(table)} where scope = ${from.scope} ${after} order by ${columns} limit ${PAGE}`
      const { rows }: { rows: Row[] } = await (table === 'trail'
        ? trailPage(from, { after: Number(last?.seq ?? -1) })
        : page.execute(from.sql))
      if (rows.length === 0) break
      await to.sql
        .insertInto(table)
        .values(rows as never)
        .execute()
      copied += rows.length
      last = rows.at(-1)
    }
  }
  return copied
}
