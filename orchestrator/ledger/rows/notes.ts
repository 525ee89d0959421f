import type { z } from 'zod'
import { stringify } from '../../base/index.ts'
import type { Db, Tx } from '../ledger.ts'

/** A small named record, such as a cursor. */
export type Note<T> = {
  read(db: Db): Promise<T | undefined>
  save(tx: Tx, value: T): Promise<void>
  clear(tx: Tx): Promise<void>
}

/** Defines a note. Bigints are saved as decimal strings, which the schema must read back. */
export function defineNote<T>(name: string, schema: z.ZodType<T>): Note<T> {
  return {
    async read({ sql, scope }) {
      const row = await sql
        .selectFrom('notes')
        .select('value')
        .where('scope', '=', scope)
        .where('name', '=', name)
        .executeTakeFirst()
      return row && schema.parse(JSON.parse(row.value))
    },
    async clear({ sql, scope }) {
      await sql.deleteFrom('notes').where('scope', '=', scope).where('name', '=', name).execute()
    },
    async save({ sql, scope }, note) {
      const value = stringify(note)
      await sql
        .insertInto('notes')
        .values({ scope, name, value })
        .onConflict((conflict) => conflict.columns(['scope', 'name']).doUpdateSet({ value }))
        .execute()
    },
  }
}
