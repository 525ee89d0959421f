import type { Compilable, CompiledQuery, Kysely } from 'kysely'
import type { Db } from '../ledger.ts'
import type { Scoped, Tables } from './tables.ts'

type Values = Record<string, string | number | null>

/**
 * A query that is built once for each connection, since building it costs more than running it.
 * `build` is given stand-ins for the values, so it may only pass them on.
 */
export function prepared<Row, Given extends Values & Scoped = Scoped>(
  build: (sql: Kysely<Tables>, values: Given) => Compilable<Row>,
): (db: Db, values: Omit<Given, 'scope'>) => Promise<Row[]> {
  const queries = new WeakMap<Kysely<Tables>, CompiledQuery<Row>>()
  return async ({ sql, scope }, given) => {
    const values: Values = { ...given, scope }
    let query = queries.get(sql)
    if (!query) {
      const standIns = Object.fromEntries(Object.keys(values).map((name) => [name, Symbol(name)]))
      query = build(sql, standIns as never).compile()
      queries.set(sql, query)
    }
    const parameters = query.parameters.map((one) =>
      typeof one === 'symbol' ? values[one.description as string] : one,
    )
    return (await sql.executeQuery<Row>({ ...query, parameters })).rows
  }
}
