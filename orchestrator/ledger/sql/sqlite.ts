import { mkdirSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Kysely, type SqliteDatabase, SqliteDialect } from 'kysely'
import Libsql from 'libsql'
import { type Database, UncertainWrite } from '../ledger.ts'
import { noteFailedQuery } from './failures.ts'
import type { Tables } from './tables.ts'
import { createTurns, LOCK_WAIT_MS } from './turns.ts'

const BEGIN_READ = 'savepoint reading; select 1 from sqlite_schema limit 1'

/** Opens or creates an SQLite store. Every commit is synced to disk. */
export async function openSqlite(path: string, lockWaitMs = LOCK_WAIT_MS): Promise<Database> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  const file = new Libsql(path)
  const inTurn = createTurns()
  const statements = new Map<string, ReturnType<SqliteDatabase['prepare']>>()
  const database: SqliteDatabase = {
    close: () => void file.close(),
    prepare(text) {
      const known = statements.get(text)
      if (known) return known
      const statement = file.prepare(text) as ReturnType<SqliteDatabase['prepare']>
      // The getter would ask SQLite again at every use.
      Object.defineProperty(statement, 'reader', { value: statement.reader })
      statements.set(text, statement)
      return statement
    },
  }
  const sql = new Kysely<Tables>({ dialect: new SqliteDialect({ database }), log: noteFailedQuery })
  const inodeNow = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.ino
  const inode = inodeNow()

  function rollBack(): void {
    if (file.inTransaction) file.exec('rollback')
  }

  // SQLite's own waiting blocks the thread, and with it any holder of the lock in this process.
  async function whenFree(statement: string): Promise<void> {
    for (const deadline = Date.now() + lockWaitMs; ; await sleep(1 + Math.random() * 5)) {
      try {
        return void file.exec(statement)
      } catch (error) {
        rollBack()
        if (!/locked|busy/i.test(String(error)) || Date.now() > deadline) throw error
      }
    }
  }

  async function begin(statement: string): Promise<void> {
    // SQLite would go on with a deleted file: reads would give the past, and writes be lost with the process.
    if (inodeNow() !== inode)
      throw new Error('its file was deleted or replaced while in use, so this process must be restarted')
    await whenFree(statement)
  }

  function commit(): void {
    try {
      file.exec('commit')
    } catch (error) {
      // The commit is in the log though it could not be synced, so it may count after a restart.
      throw (error as { code?: string }).code === 'SQLITE_IOERR_FSYNC' ? new UncertainWrite(error) : error
    }
  }

  await whenFree('pragma busy_timeout = 0; pragma journal_mode = wal; pragma synchronous = full').catch(
    (error) => {
      file.close()
      throw error
    },
  )
  return {
    transact: (lock, work) =>
      inTurn(
        () => begin(lock === undefined ? BEGIN_READ : 'begin immediate'),
        async () => {
          try {
            const result = await work(sql)
            commit()
            return result
          } finally {
            rollBack()
          }
        },
      ),
    async close() {
      try {
        // Folds the log into the file where no one else is using it, so that the file alone is the store.
        file.exec('pragma wal_checkpoint(truncate)')
      } finally {
        file.close()
      }
    },
  }
}
