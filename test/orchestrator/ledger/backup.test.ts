import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { sql } from 'kysely'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { createLedger, type Ledger } from '../../../orchestrator/ledger/index.ts'
import { openSqlite } from '../../../orchestrator/ledger/sql/sqlite.ts'
import { append } from '../../../orchestrator/ledger/trail.ts'
import { freeze, planAffirmation, submit } from '../../../orchestrator/owner/index.ts'
import {
  backUp,
  type Copy,
  interlockOf,
  moveToPostgres,
  openWorkspace,
  restore,
  type Workspace,
} from '../../../orchestrator/workspace/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { startChain, type TestChain } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import { HAS_POSTGRES, newSchema, query, startPostgres, type TestPostgres } from '../../support/postgres.ts'
import { closeWorkspaces, ON_SQLITE, setUpWorkspace, tempDir } from '../../support/workspace.ts'
import { type Busy, pay, setUpBusy } from './busy.ts'
import { allRows, DATABASES } from './rig.ts'

let chain: TestChain
let postgres: TestPostgres
let w: Busy

beforeAll(async () => {
  const starting = HAS_POSTGRES && startPostgres().then((started) => (postgres = started))
  chain = await startChain()
  w = await setUpBusy(chain)
  // More than one page of a copy.
  await w.gate.ledger.write(async (tx) => {
    for (let n = 0; n < 510; n++) await append(tx, 'execution', { id: '', event: 'filler', details: { n } })
  })
  await starting
})
afterAll(async () => {
  await closeWorkspaces()
  await Promise.all([chain.stop(), postgres?.stop()])
})

async function open(dir: string, url?: string): Promise<Workspace> {
  const workspace = await openWorkspace({ dir, env: { ...w.env, INTERLOCK_DATABASE_URL: url } })
  onTestFinished(workspace.close)
  return workspace
}

/** The same workspace on a machine that has no store yet. */
function elsewhere(url?: string): Promise<Workspace> {
  const dir = tempDir()
  cpSync(w.dir, dir, { recursive: true, filter: (path) => !path.endsWith('.interlock') })
  return open(dir, url)
}

const newPath = (): string => join(tempDir(), 'backup.db')

async function newBackup(from: Workspace = w.workspace): Promise<string> {
  const path = newPath()
  await backUp(from, path)
  return path
}

function inFile<T>(path: string, work: (ledger: Ledger) => Promise<T>): Promise<T> {
  const ledger = createLedger(() => openSqlite(path), w.gate.chainId, w.gate.wallet)
  return work(ledger).finally(ledger.close)
}

describe.each(DATABASES)('a backup restored into %s', (kind) => {
  it('has every row, and is backed up again as of one instant while it is written to', async () => {
    const url = kind === 'PostgreSQL' ? await newSchema(postgres.url) : undefined
    const [path, there, rows] = [await newBackup(), await elsewhere(url), await allRows(w.gate.ledger)]
    expect(Object.values(rows).map(({ length }) => length)).not.toContain(0)
    expect(statSync(path).mode & 0o777).toBe(0o600)
    const bytes = readFileSync(path)
    expect(await restore(there, path)).toMatchObject({
      rows: Object.values(rows).flat().length,
      keptAt: undefined,
    })
    expect(await allRows(there.gate.ledger)).toEqual(rows)
    expect([readFileSync(path).equals(bytes), readdirSync(join(path, '..'))]).toEqual([true, ['backup.db']])

    // Each write changes a table that is copied early and one that is copied late.
    const writer = (await open(there.dir, url)).gate.ledger
    const write = () =>
      writer.write(async (tx) => {
        const { seq } = await append(tx, 'execution', { id: '', event: 'filler', details: {} })
        await tx.sql
          .insertInto('meters')
          .values({ scope: tx.scope, meter: 'seq', time: seq, total: '0' })
          .execute()
      })
    await write()
    const [again] = await Promise.all([newBackup(there), ...Array.from({ length: 60 }, write)])
    const { trail, meters } = await inFile(again as string, allRows)
    expect(meters?.findLast(({ meter }) => meter === 'seq')?.time).toBe(trail?.at(-1)?.seq)
    await expect(restore(there, path)).rejects.toThrow('is an earlier state of the store in use')
  })

  it('replaces a later state whose trail is damaged', async () => {
    const there = await elsewhere(kind === 'PostgreSQL' ? await newSchema(postgres.url) : undefined)
    const path = await newBackup()
    await restore(there, path)
    await there.gate.ledger.write(async (tx) => {
      await append(tx, 'execution', { id: '', event: 'filler', details: {} })
      await sql`delete from trail where seq = 3`.execute(tx.sql)
    })
    expect(await restore(there, path)).toHaveProperty('keptAt', expect.any(String))
    expect(await allRows(there.gate.ledger)).toEqual(await allRows(w.gate.ledger))
  })
})

it('a backup makes its folder, for its owner alone', async () => {
  const folder = join(tempDir(), 'backups')
  await backUp(w.workspace, join(folder, 'monday.db'))
  expect([statSync(folder).mode & 0o777, readdirSync(folder)]).toEqual([0o700, ['monday.db']])
})

describe.each(DATABASES)('a live store in %s', (kind) => {
  const rules = (to: string) => ({
    policy: { addresses: { treasury: to }, rules: [{ name: 'pay', to: ['treasury'], maxValue: '1' }] },
    invariants: { outflows: [{ asset: 'ETH', max: '3' }] },
  })

  it.each([
    ['a retired one', true, 'is not the store that the owner affirmed'],
    ['a copy that went its own way', false, 'lacks actions that the store in use has authorized'],
  ])('is not replaced by %s', async (_, isRetired, why) => {
    const old = await setUpWorkspace(chain, { ...rules(chain.newAddress()), env: ON_SQLITE })
    const dir = kind === 'PostgreSQL' ? old.dir : tempDir()
    if (dir !== old.dir)
      cpSync(old.dir, dir, { recursive: true, filter: (path) => !path.endsWith('.interlock') })
    const proxy = await startProxy(chain.url)
    onTestFinished(proxy.close)
    const url = kind === 'PostgreSQL' ? await newSchema(postgres.url) : undefined
    const env = { ...old.env, INTERLOCK_DATABASE_URL: url, INTERLOCK_RPC_URL: proxy.url }
    const live = await openWorkspace({ dir, env })
    onTestFinished(live.close)
    await restore(live, await newBackup(old.workspace))
    if (isRetired) {
      const { call } = await planAffirmation(live.gate, { newStore: true })
      await submit(live.gate, [call], old.owner.account)
    }
    expect(await interlockOf(live).send(pay('live'))).toMatchObject({ status: 'executed' })
    await old.gate.ledger.write((tx) => append(tx, 'execution', { id: '', event: 'filler', details: {} }))

    const [path, rows] = [await newBackup(old.workspace), await allRows(live.gate.ledger)]
    await expect(restore(live, path)).rejects.toThrow(why)
    if (url) await expect(moveToPostgres(live)).rejects.toThrow(why)
    proxy.faults.intercept = () => ({ error: { code: -32000, message: 'down' } })
    await expect(restore(live, path)).rejects.toThrow(isRetired ? 'down' : why)
    expect(await allRows(live.gate.ledger)).toEqual(rows)
  })
})

describe('a restore', () => {
  it('replaces an old copy that has only noted what became of a signature', async () => {
    const [there, newer] = [await elsewhere(), await elsewhere()]
    for (const one of [there, newer]) await restore(one, await newBackup())
    await newer.gate.ledger.write((tx) => append(tx, 'execution', { id: '', event: 'filler', details: {} }))
    await there.gate.ledger.write((tx) =>
      append(tx, 'signature', { event: 'expired', id: w.ids.signed, block: 1n }),
    )
    await restore(there, await newBackup(newer))
    expect(await allRows(there.gate.ledger)).toEqual(await allRows(newer.gate.ledger))
    await there.gate.ledger.write((tx) => append(tx, 'signature', { event: 'issued', id: 'new' } as never))
    await newer.gate.ledger.write((tx) => append(tx, 'execution', { id: '', event: 'filler', details: {} }))
    await expect(restore(there, await newBackup(newer))).rejects.toThrow('lacks actions')
  })

  it('needs no node to replace a new store that has only refused', async () => {
    const there = await elsewhere()
    expect(await interlockOf(there).send(pay('new'))).toMatchObject({ code: 'WRONG_STORE' })
    const proxy = await startProxy(chain.url, {
      intercept: () => ({ error: { code: -32000, message: 'down' } }),
    })
    onTestFinished(proxy.close)
    const offline = await openWorkspace({ dir: there.dir, env: { INTERLOCK_RPC_URL: proxy.url } })
    await restore(offline, await newBackup()).finally(offline.close)
    expect(await allRows(there.gate.ledger)).toEqual(await allRows(w.gate.ledger))
  })

  it('keeps what it replaces, and a freeze that never reached the chain', async () => {
    const there = await elsewhere()
    await freeze(there.gate, 'the disk was stolen', [])
    const replaced = await allRows(there.gate.ledger)
    const { code, json } = await runCli<Copy>(['store', 'restore', await newBackup(), '--json'], {
      dir: there.dir,
    })
    expect(code).toBe(0)
    expect(await inFile(json.keptAt as string, allRows)).toEqual(replaced)
    expect(await interlockOf(there).send(pay('new'))).toMatchObject({ status: 'blocked', code: 'FROZEN' })
  })

  it('refuses a file that is missing, empty, foreign, cut short or edited, and no backup is overwritten', async () => {
    const [there, good, bad] = [await elsewhere(), await newBackup(), newPath()]
    const refused = async (path: string, why: string) =>
      expect(await restore(there, path).catch((error) => error)).toMatchObject({
        code: 'BAD_INPUT',
        message: expect.stringContaining(why),
      })
    await expect(backUp(w.workspace, good)).rejects.toThrow('exists already')
    await expect(backUp(w.workspace, join(good, 'deeper.db'))).rejects.toThrow('its folder cannot be made')
    await refused(bad, 'is not a file')
    for (const [bytes, why] of [
      ['', 'holds nothing for this wallet'],
      ['a letter'.repeat(99), 'not a database'],
      [readFileSync(good).subarray(0, 100_000), 'not a sound backup'],
    ] as const) {
      writeFileSync(bad, bytes)
      await refused(bad, why)
    }
    await inFile(good, (file) => file.write((tx) => sql`delete from trail where seq = 3`.execute(tx.sql)))
    await refused(good, 'not a sound backup')
    expect(Object.values(await allRows(there.gate.ledger)).flat()).toEqual([])
  })
})

describe.skipIf(!HAS_POSTGRES)('a move to PostgreSQL', () => {
  it('changes nothing if it fails; otherwise all goes on there, and the file signs no more', async () => {
    const url = await newSchema(postgres.url)
    const [moved, rows] = [await open(w.dir, url), await allRows(w.gate.ledger)]
    await expect(moveToPostgres(w.workspace)).rejects.toThrow('INTERLOCK_DATABASE_URL: is not set')
    await allRows(moved.gate.ledger)
    await query(url, 'alter table signatures add constraint none check (false)')
    await expect(moveToPostgres(moved)).rejects.toMatchObject({ code: 'STORE_UNAVAILABLE' })
    expect(await allRows(w.gate.ledger)).toEqual(rows)
    expect(Object.values(await allRows(moved.gate.ledger)).flat()).toEqual([])
    await query(url, 'alter table signatures drop constraint none')

    const unmoved = { code: 'WRONG_STORE', hint: expect.stringContaining('`interlock store move`') }
    expect(await interlockOf(moved).send(pay('new'))).toMatchObject(unmoved)
    await expect(planAffirmation(moved.gate)).rejects.toMatchObject(unmoved)

    expect(
      await runCli(['store', 'move'], { dir: w.dir, env: { INTERLOCK_DATABASE_URL: url } }),
    ).toMatchObject({ code: 0 })
    expect(await allRows(moved.gate.ledger)).toEqual(rows)
    await expect(moveToPostgres(moved)).rejects.toThrow('has been moved already')
    const left = {
      code: 'STORE_MOVED',
      hint: expect.stringMatching(/^Set INTERLOCK_DATABASE_URL(?!.*--new-store)/),
    }
    expect(await w.refuses(pay('new'), 'freeze')).toMatchObject(left)
    await expect(planAffirmation(w.gate)).rejects.toMatchObject(left)
    expect(await w.paid()).toBe(1n)

    const there = interlockOf(moved)
    for (const key of ['paid', 'open'] as const)
      expect(await there.send(pay(key))).toMatchObject({ id: w.ids[key], status: 'executed' })
    expect(await there.decision(w.ids.held)).toMatchObject({ status: 'held' })
    const more = await Promise.all(Array.from({ length: 2 }, (_, n) => there.send(pay(`more-${n}`))))
    expect(more.flatMap(({ code }) => code ?? [])).toEqual(['OUTFLOW_CAP'])
    expect(await w.paid()).toBe(3n)
  })
})
