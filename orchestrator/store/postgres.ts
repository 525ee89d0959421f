import { Kysely, PostgresDialect, sql } from 'kysely'
import pg from 'pg'
import { createQueue, type Queue } from '../base/async.ts'
import { InputError } from '../base/errors.ts'
import { type Database, UncertainWrite } from './store.ts'
import type { Tables } from './tables.ts'

const CONNECT_MS = 5_000
/** How long a write waits for another replica's. */
const LOCK_WAIT_MS = 10_000
/** A replica that hangs while it holds a wallet's lock loses it after this long. */
const IDLE_HOLD_MS = 30_000
const QUERY_MS = 30_000
const INT8 = 20

// Every bigint column holds a block number, a count or a time, and all of those are safe integers.
const types: pg.CustomTypesConfig = {
  getTypeParser: (id: number) => (id === INT8 ? Number : pg.types.getTypeParser(id)),
}

// The lock is the database's own, and ends with the transaction or its connection.
const BEGIN_WRITE = `begin; set local synchronous_commit = on; set local lock_timeout = ${LOCK_WAIT_MS};
  set local idle_in_transaction_session_timeout = ${IDLE_HOLD_MS}`
const BEGIN_READ = 'begin isolation level repeatable read read only'

/** Connects to a PostgreSQL store, which any number of processes can share. `where` is what errors call the URL. */
export function openPostgres(url: string, where: string): Database {
  if (!/^postgres(ql)?:\/\//.test(url))
    throw new InputError(
      where,
      'is not a PostgreSQL URL',
      'Write it like postgres://user:password@host/database.',
    )
  const pool = new pg.Pool({
    connectionString: url,
    types,
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: QUERY_MS,
    allowExitOnIdle: true,
    keepAlive: true,
  })
  // A lost connection fails the query that needs it. Unheard, its event would end the process.
  pool.on('error', () => {})
  pool.on('connect', (client) => client.on('error', () => {}))
  const queues = new Map<string, Queue>()

  async function run<T>(lock: string | undefined, work: (db: Kysely<Tables>) => Promise<T>): Promise<T> {
    const client = await pool.connect()
    const lent = { query: client.query.bind(client), release: () => {} }
    const db = new Kysely<Tables>({
      dialect: new PostgresDialect({ pool: { connect: async () => lent, end: async () => {} } }),
    })
    let isClean = false
    try {
      await client.query(lock === undefined ? BEGIN_READ : BEGIN_WRITE)
      if (lock !== undefined)
        await sql`select pg_advisory_xact_lock(hashtextextended(${`interlock:${lock}`}, 0))`.execute(db)
      const result = await work(db).catch(async (error) => {
        isClean = await client.query('rollback').then(
          () => true,
          () => false,
        )
        throw error
      })
      await client.query('commit').catch((error) => {
        throw lock === undefined ? error : new UncertainWrite(error)
      })
      isClean = true
      return result
    } finally {
      client.release(!isClean)
    }
  }

  return {
    transact(lock, work) {
      if (lock === undefined) return run(lock, work)
      // This process's writers wait here rather than each holding a connection while they wait there.
      const inTurn = queues.get(lock) ?? createQueue()
      queues.set(lock, inTurn)
      return inTurn(() => run(lock, work))
    },
    close: () => pool.end(),
  }
}
