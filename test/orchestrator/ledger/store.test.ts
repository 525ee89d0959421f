import { join } from 'node:path'
import { inspect } from 'node:util'
import { sql } from 'kysely'
import { type Address, zeroAddress } from 'viem'
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import { z } from 'zod'
import { verifyTrail } from '../../../orchestrator/audit/index.ts'
import {
  createLedger,
  type Database,
  defineNote,
  type Ledger,
  meterSince,
  storeLines,
  trailHead,
} from '../../../orchestrator/ledger/index.ts'
import { chargeMeters } from '../../../orchestrator/ledger/rows/meters.ts'
import { TABLE_KEYS } from '../../../orchestrator/ledger/sql/copy.ts'
import { openPostgres } from '../../../orchestrator/ledger/sql/postgres.ts'
import { openSqlite } from '../../../orchestrator/ledger/sql/sqlite.ts'
import { append } from '../../../orchestrator/ledger/trail.ts'
import { InputError } from '../../../orchestrator/model/index.ts'
import {
  HAS_POSTGRES,
  newSchema,
  startPostgres,
  type TestPostgres,
  withSetting,
} from '../../support/postgres.ts'
import { closeWorkspaces, tempDir } from '../../support/workspace.ts'
import { DATABASES } from './rig.ts'

if (!HAS_POSTGRES)
  console.warn('PostgreSQL is not installed, so its store, lost connections and `store move` are not tested')

let postgres: TestPostgres
const stores: Ledger[] = []
const counter = defineNote('counter', z.int())

beforeAll(async () => {
  if (HAS_POSTGRES) postgres = await startPostgres()
})
afterAll(async () => {
  await Promise.all(stores.map((ledger) => ledger.close()))
  await closeWorkspaces()
  await postgres?.stop()
})

function storeOn(connect: () => Promise<Database>, wallet: Address = zeroAddress): Ledger {
  const ledger = createLedger(connect, 84532, wallet)
  stores.push(ledger)
  return ledger
}

describe.each(DATABASES)('a store in %s', (kind) => {
  /** An empty database. Each call of the result is a connection of its own. */
  async function newDatabase(lockWaitMs?: number): Promise<() => Promise<Database>> {
    const path = join(tempDir(), 'store.db')
    if (kind === 'SQLite') return () => openSqlite(path, lockWaitMs)
    const url = withSetting(await newSchema(postgres.url), 'default_transaction_isolation=serializable')
    return async () => openPostgres(url, 'the URL', lockWaitMs)
  }

  it('is made once by many who open it together, and lets one write at a time', async () => {
    const connect = await newDatabase()
    const [first, ...others] = [storeOn(connect), storeOn(connect), storeOn(connect), storeOn(connect)]
    const count = (ledger: Ledger) =>
      ledger.write(async (tx) => {
        await counter.save(tx, ((await counter.read(tx)) ?? 0) + 1)
        await append(tx, 'execution', { id: '', event: 'filler', details: {} })
      })
    await Promise.all([first, ...others].flatMap((ledger) => Array.from({ length: 10 }, () => count(ledger))))
    expect(await first.read(counter.read)).toBe(40)
    expect(await verifyTrail({ lines: storeLines(first) })).toMatchObject({ ok: true, entries: 40 })
  })

  it('keeps a write whole or not at all, a read on one state, and wallets apart', async () => {
    const connect = await newDatabase()
    const [ledger, second] = [storeOn(connect), storeOn(connect)]
    const failing = ledger.write(async (tx) => {
      await append(tx, 'execution', { id: '', event: 'filler', details: {} })
      throw new Error('half way')
    })
    await expect(failing).rejects.toMatchObject({ code: 'INTERNAL_ERROR', retryable: true })
    expect(await ledger.read(trailHead)).toBeUndefined()

    await ledger.write((tx) => counter.save(tx, 1))
    const seen = await ledger.read(async (db) => {
      const before = await counter.read(db)
      await second.write((tx) => counter.save(tx, 2))
      return [before, await counter.read(db)]
    })
    expect([...seen, await ledger.read(counter.read)]).toEqual([1, 1, 2])
    expect(await storeOn(connect, `0x${'1'.repeat(40)}`).read(counter.read)).toBeUndefined()
  })

  it('never reports a write that it did not keep, and rounds no amount', async () => {
    const ledger = storeOn(await newDatabase())
    const isKept = await ledger
      .write(async (tx) => {
        await counter.save(tx, 1)
        await sql`select * from nowhere`.execute(tx.sql).catch(() => {})
        return true
      })
      .catch(() => false)
    expect(await ledger.read(counter.read)).toBe(isKept ? 1 : undefined)
    await ledger.write((tx) => chargeMeters(tx, new Map([['big', 2n ** 256n - 1n]]), 2 ** 40))
    expect(await ledger.read((db) => meterSince(db, 'big', 2 ** 40 - 1))).toBe(2n ** 256n - 1n)
  })

  it('fails all who wait for a held lock, and works again once it is free', async () => {
    const connect = await newDatabase(100)
    const [holder, ledger] = [storeOn(connect), storeOn(connect)]
    await ledger.read(counter.read)
    const work = vi.fn(async () => {})
    const causes = await holder.write(() =>
      Promise.all([1, 2, 3].map(() => ledger.write(work).catch((error) => error.cause))),
    )
    expect(causes[0].message).toMatch(/lock/)
    expect(new Set(causes).size).toBe(1)
    expect(work).not.toHaveBeenCalled()
    await ledger.write(work)
    expect(work).toHaveBeenCalledOnce()
  })

  it('finishes its writes before it closes, closes twice, and then refuses', async () => {
    const connect = await newDatabase()
    const ledger = storeOn(connect)
    await Promise.all([...[1, 2].map((n) => ledger.write((tx) => counter.save(tx, n))), ledger.close()])
    await ledger.close()
    await expect(ledger.read(counter.read)).rejects.toThrow('it has been closed')
    expect(await storeOn(connect).read(counter.read)).toBe(2)
  })

  it('refuses a format from a newer release', async () => {
    const connect = await newDatabase()
    await storeOn(connect).write((tx) => sql`insert into migrations values (999)`.execute(tx.sql))
    const error = await storeOn(connect)
      .read(counter.read)
      .catch((thrown) => thrown)
    expect(error).toBeInstanceOf(InputError)
    expect(error.message).toContain('has format 999, from a newer release')
  })

  it('has no table that a backup would leave out', async () => {
    const list =
      kind === 'SQLite'
        ? sql<{ name: string }>`select name from sqlite_schema where type = 'table'`
        : sql<{ name: string }>`select tablename as name from pg_tables where schemaname = current_schema`
    const { rows } = await storeOn(await newDatabase()).read((db) => list.execute(db.sql))
    expect(rows.map(({ name }) => name).sort()).toEqual([...Object.keys(TABLE_KEYS), 'migrations'].sort())
  })
})

describe.skipIf(!HAS_POSTGRES)("the database's password", () => {
  it.each([
    ['is wrong', 'postgres://interlock:hunter2@HOST/postgres', 'STORE_UNAVAILABLE'],
    ['is in the query', 'postgres://interlock@HOST/postgres?password=hunter2', 'STORE_UNAVAILABLE'],
    ['holds a slash', 'postgres://interlock:a/hunter2@HOST/postgres', 'BAD_INPUT'],
    ['holds an at sign and a slash', 'postgres://interlock:a@HOST/hunter2@HOST/postgres', 'BAD_INPUT'],
    ['holds a hash', 'postgres://interlock:hunter2#1@HOST/postgres', 'BAD_INPUT'],
    ['comes before a bad port', 'postgres://interlock:hunter2@HOST0000/postgres', 'BAD_INPUT'],
    ['is for another database', 'mysql://interlock:hunter2@HOST/postgres', 'BAD_INPUT'],
  ])('reaches no error when it %s', async (_, form, code) => {
    const url = form.replaceAll('HOST', new URL(postgres.url).host)
    const ledger = storeOn(async () => openPostgres(url, 'the URL'))
    const error = await ledger.read(counter.read).catch((thrown) => thrown)
    expect(error.code).toBe(code)
    expect(inspect(error, { depth: 9 })).not.toContain('hunter2')
  })
})
