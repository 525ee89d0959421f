import type { z } from 'zod'
import { stringify } from '../../base/index.ts'
import type { Db, Tx } from '../ledger.ts'
import { prepared } from '../sql/prepared.ts'
import type { Tables } from '../sql/tables.ts'

/** A small named record, such as a cursor. */
export type Note<T> = {
  read(db: Db): Promise<T | undefined>
  save(tx: Tx, value: T): Promise<void>
  clear(tx: Tx): Promise<void>
}

const select = prepared((sql, { scope, name }: Omit<Tables['notes'], 'value'>) =>
  sql.selectFrom('notes').select('value').where('scope', '=', scope).where('name', '=', name),
)
const upsert = prepared((sql, row: Tables['notes']) =>
  sql
    .insertInto('notes')
    .values(row)
    .onConflict((conflict) => conflict.columns(['scope', 'name']).doUpdateSet({ value: row.value })),
)

/** Defines a note. Bigints are saved as decimal strings, which the schema must read back. */
export function defineNote<T>(name: string, schema: z.ZodType<T>): Note<T> {
  return {
    async read(db) {
      const [row] = await select(db, { name })
      return row && schema.parse(JSON.parse(row.value))
    },
    async clear({ sql, scope }) {
      await sql.deleteFrom('notes').where('scope', '=', scope).where('name', '=', name).execute()
    },
    async save(tx, note) {
      await upsert(tx, { name, value: stringify(note) })
    },
  }
}
