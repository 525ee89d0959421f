import { Kysely, PostgresDialect } from 'kysely'
import pg from 'pg'
import { InputError, messageOf } from '../../model/index.ts'
import { type Database, UncertainWrite } from '../ledger.ts'
import { noteFailedQuery } from './failures.ts'
import type { Tables } from './tables.ts'
import { createTurns, LOCK_WAIT_MS, type Turns } from './turns.ts'

const CONNECT_MS = 10_000
/** A replica that hangs while it holds a wallet's lock loses it after this long. */
const IDLE_HOLD_MS = 30_000
const QUERY_MS = 30_000
const INT8 = 20

// An `@` after the host means that a password was cut short, and its pieces would be quoted as a host or a database.
const URL_FORM = /^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/
const URL_HINT =
  'Write it like postgres://user:password@host/database, with any of @ / ? # % percent-encoded.'

// Every bigint column holds a block number, a count or a time, and all of those are safe integers.
const types: pg.CustomTypesConfig = {
  getTypeParser: (id: number) => (id === INT8 ? Number : pg.types.getTypeParser(id)),
}

const BEGIN_READ = 'begin isolation level repeatable read read only'

// The lock is the database's own, and ends with the transaction or its connection. Under a stricter
// isolation, which a server may have as its default, a writer would see the rows as they were before its wait.
const beginWrite = (lock: string, waitMs: number): string =>
  `begin isolation level read committed; set local synchronous_commit = on; set local lock_timeout = ${waitMs};
   set local idle_in_transaction_session_timeout = ${IDLE_HOLD_MS};
   select pg_advisory_xact_lock(hashtextextended(${pg.escapeLiteral(`interlock:${lock}`)}, 0))`

function assertUrl(url: string, where: string): void {
  if (!URL_FORM.test(url)) throw new InputError(where, 'is not a PostgreSQL URL', URL_HINT)
  try {
    new pg.Client({ connectionString: url })
  } catch (error) {
    throw new InputError(where, `cannot be used: ${messageOf(error)}`, URL_HINT)
  }
}

/** Connects to a PostgreSQL store, which any number of processes can share. `where` is what errors call the URL. */
export function openPostgres(url: string, where: string, lockWaitMs = LOCK_WAIT_MS): Database {
  assertUrl(url, where)
  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: 'interlock',
    types,
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: QUERY_MS,
    allowExitOnIdle: true,
    keepAlive: true,
  })
  // A lost connection fails the query that needs it. Unheard, its event would end the process.
  pool.on('error', () => {})
  pool.on('connect', (client) => client.on('error', () => {}))
  const lines = new Map<string, Turns>()

  async function begin(statement: string): Promise<pg.PoolClient> {
    const client = await pool.connect()
    await client.query(statement).catch((error) => {
      client.release(true)
      throw error
    })
    return client
  }

  return {
    async transact(lock, work) {
      if (lock === undefined) return finish(await begin(BEGIN_READ), work, false)
      // This process's writers wait here rather than each holding a connection while they wait there.
      const inTurn = lines.get(lock) ?? createTurns()
      lines.set(lock, inTurn)
      return inTurn(
        () => begin(beginWrite(lock, lockWaitMs)),
        (client) => finish(client, work, true),
      )
    },
    close: () => pool.end(),
  }
}

/** Does the work of a transaction that has begun, and ends it. A connection in doubt is not used again. */
async function finish<T>(
  client: pg.PoolClient,
  work: (db: Kysely<Tables>) => Promise<T>,
  isWrite: boolean,
): Promise<T> {
  const lent = { query: client.query.bind(client), release: () => {} }
  const db = new Kysely<Tables>({
    dialect: new PostgresDialect({ pool: { connect: async () => lent, end: async () => {} } }),
    log: noteFailedQuery,
  })
  let isClean = false
  try {
    const result = await work(db).catch(async (error) => {
      isClean = await client.query('rollback').then(Boolean, () => false)
      throw error
    })
    const { command } = await client.query('commit').catch((error) => {
      throw isWrite ? new UncertainWrite(error) : error
    })
    isClean = true
    // After a failed statement, PostgreSQL answers a commit by rolling back, and reports no error.
    if (isWrite && command !== 'COMMIT') throw new Error('a statement failed, so the write was rolled back')
    return result
  } finally {
    client.release(!isClean)
  }
}
