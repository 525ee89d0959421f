import { setTimeout as sleep } from 'node:timers/promises'
import type { Kysely } from 'kysely'
import type { Address } from 'viem'
import { InterlockError, ignoreRefusal, messageOf } from '../model/index.ts'
import { blame, StoreFailure, unavailable } from './sql/failures.ts'
import { isCurrent, migrate } from './sql/migrations.ts'
import type { Tables } from './sql/tables.ts'

/** A view of one wallet's rows, inside a transaction. */
export type Db = { sql: Kysely<Tables>; scope: string }

/** A `Db` that holds the wallet's write lock. No RPC or signing may happen while it is open. */
export type Tx = Db & { writable: true }

/** What differs between SQLite and PostgreSQL. */
export type Database = {
  /** Runs `work` in a transaction. With `lock`, it is the only writer under that name until it ends. */
  transact<T>(lock: string | undefined, work: (sql: Kysely<Tables>) => Promise<T>): Promise<T>
  /** Called once, with no transaction running. */
  close(): Promise<void>
}

/** The connection or the disk failed while a write was being committed, so the store may or may not hold it. */
export class UncertainWrite extends StoreFailure {
  constructor(cause: unknown) {
    super('STORE_UNAVAILABLE', `the store failed while it committed: ${messageOf(cause)}`, {
      retryable: true,
      cause,
    })
  }
}

/** One wallet's actions, budgets and trail. Others read it freely, and change it only by this folder's transitions. */
export type Ledger = {
  /** Reads from one consistent state. */
  read<T>(work: (db: Db) => Promise<T>): Promise<T>
  /** The one write path. When it resolves, the write would survive a crash. */
  write<T>(work: (tx: Tx) => Promise<T>): Promise<T>
  /** Writes what nothing depends on, once the requests of this turn of the event loop have left. It may fail unseen. */
  writeLater(work: (tx: Tx) => Promise<unknown>): void
  /** Waits for the transactions in progress, and refuses later ones. It may be called twice. */
  close(): Promise<void>
}

/** Opens a wallet's store when first used, so that a store that cannot be opened is a refusal like any other. */
export function createLedger(connect: () => Promise<Database>, chainId: number, wallet: Address): Ledger {
  const scope = `${chainId}:${wallet}`
  let opening: Promise<Database> | undefined
  let closing: Promise<void> | undefined
  const running = new Set<Promise<unknown>>()

  async function open(): Promise<Database> {
    const database = await connect()
    try {
      if (!(await database.transact(undefined, isCurrent))) await database.transact('migrations', migrate)
      return database
    } catch (error) {
      // The first failure is the one to report.
      await database.close().catch(() => {})
      throw error
    }
  }

  async function transact<T>(
    lock: string | undefined,
    work: (sql: Kysely<Tables>) => Promise<T>,
    after?: Promise<void>,
  ): Promise<T> {
    async function blamed(sql: Kysely<Tables>): Promise<T> {
      try {
        return await work(sql)
      } catch (error) {
        throw blame(error)
      }
    }
    try {
      if (closing) throw new Error('it has been closed')
      opening ??= open().catch((error) => {
        opening = undefined
        throw error
      })
      const result = Promise.all([opening, after]).then(([database]) => database.transact(lock, blamed))
      running.add(result)
      return await result.finally(() => running.delete(result))
    } catch (error) {
      throw error instanceof InterlockError ? error : unavailable(error)
    }
  }

  async function close(): Promise<void> {
    await Promise.allSettled(running)
    // A store that failed to open has told its caller, and has nothing to close.
    await (await opening?.catch(() => undefined))?.close()
  }

  return {
    read: (work) => transact(undefined, (sql) => work({ sql, scope })),
    write: (work) => transact(scope, (sql) => work({ sql, scope, writable: true })),
    writeLater: (work) =>
      void transact(scope, (sql) => work({ sql, scope, writable: true }), sleep(0)).catch(ignoreRefusal),
    close() {
      closing ??= close()
      return closing
    },
  }
}
