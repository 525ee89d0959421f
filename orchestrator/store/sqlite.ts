import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Kysely, type SqliteDatabase, SqliteDialect } from 'kysely'
import Libsql from 'libsql'
import { createQueue } from '../base/async.ts'
import type { Database } from './store.ts'
import type { Tables } from './tables.ts'

/** How long a write waits for another process's. */
const LOCK_WAIT_MS = 10_000

/** Opens or creates an SQLite store. Every commit is synced to disk. */
export async function openSqlite(path: string): Promise<Database> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  const file = new Libsql(path)
  const inTurn = createQueue()
  const statements = new Map<string, ReturnType<SqliteDatabase['prepare']>>()
  const database: SqliteDatabase = {
    close: () => void file.close(),
    prepare(text) {
      const statement = statements.get(text) ?? (file.prepare(text) as ReturnType<SqliteDatabase['prepare']>)
      statements.set(text, statement)
      return statement
    },
  }
  const sql = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) })

  // SQLite's own waiting blocks the thread, and with it any holder of the lock in this process.
  async function whenFree(statement: string): Promise<void> {
    for (const deadline = Date.now() + LOCK_WAIT_MS; ; await sleep(1 + Math.random() * 5)) {
      try {
        return void file.exec(statement)
      } catch (error) {
        if (!/locked|busy/i.test(String(error)) || Date.now() > deadline) throw error
      }
    }
  }

  await whenFree('pragma busy_timeout = 0; pragma journal_mode = wal; pragma synchronous = full')
  return {
    transact: (lock, work) =>
      inTurn(async () => {
        try {
          await whenFree(
            lock === undefined ? 'savepoint reading; select 1 from sqlite_schema limit 1' : 'begin immediate',
          )
          const result = await work(sql)
          file.exec('commit')
          return result
        } finally {
          if (file.inTransaction) file.exec('rollback')
        }
      }),
    close: () =>
      inTurn(async () => {
        // Folds the log into the file where no one else is using it, so that the file alone is the store.
        file.exec('pragma wal_checkpoint(truncate)')
        file.close()
      }),
  }
}
