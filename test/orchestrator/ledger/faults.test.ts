import { execFile } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { sql } from 'kysely'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { verifyTrail } from '../../../orchestrator/audit/index.ts'
import { type Action, createInterlock, type Decision, type Interlock } from '../../../orchestrator/index.ts'
import { createLedger, type Ledger, storeLines } from '../../../orchestrator/ledger/index.ts'
import { openPostgres } from '../../../orchestrator/ledger/sql/postgres.ts'
import { openSqlite } from '../../../orchestrator/ledger/sql/sqlite.ts'
import { interlockOf, STORE_FILE } from '../../../orchestrator/workspace/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { startChain, type TestChain } from '../../support/chain.ts'
import { cliEnv, cliPath, runCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import {
  HAS_POSTGRES,
  newSchema,
  startPostgres,
  type TestPostgres,
  withSetting,
} from '../../support/postgres.ts'
import { closeWorkspaces, setUpWorkspace } from '../../support/workspace.ts'
import { DATABASES, startWire, type Wire } from './rig.ts'

let chain: TestChain
let postgres: TestPostgres

beforeAll(async () => {
  await Promise.all([
    startChain().then((started) => (chain = started)),
    HAS_POSTGRES && startPostgres().then((started) => (postgres = started)),
  ])
})
afterAll(async () => {
  await closeWorkspaces()
  await Promise.all([chain.stop(), postgres?.stop()])
})

const pay = { to: 'treasury', value: '1' }

async function setUp(url?: string, cap = '100') {
  const treasury = chain.newAddress()
  const wallet = await chain.newAccount()
  const signs = vi.fn(wallet.account.signTransaction)
  const options = { account: { ...wallet.account, signTransaction: signs as never } }
  const w = await setUpWorkspace(chain, {
    wallet,
    options,
    env: { INTERLOCK_DATABASE_URL: url },
    policy: { addresses: { treasury }, rules: [{ name: 'pay', to: ['treasury'], maxValue: '1' }] },
    invariants: { outflows: [{ asset: 'ETH', max: cap }] },
  })
  return {
    ...w,
    file: join(w.dir, STORE_FILE),
    paid: () => chain.balanceOf('ETH', treasury),
    async reopen(env: object = {}): Promise<Interlock> {
      const interlock = await createInterlock({ ...options, dir: w.dir, env: { ...w.env, ...env } })
      onTestFinished(interlock.close)
      return interlock
    },
    /** Leaves when a write fails, rather than wait for the store to come back. */
    sendImpatiently(action: Action): Promise<Decision> {
      const caller = new AbortController()
      const write: Ledger['write'] = (work) =>
        w.gate.ledger.write(work).catch((error) => {
          caller.abort()
          throw error
        })
      const gate = { ...w.gate, ledger: { ...w.gate.ledger, write } }
      return interlockOf({ ...w.workspace, gate }).send(action, { signal: caller.signal })
    },
    /** The key is never so much as asked. */
    async signsNothing(why: RegExp, interlock: Interlock = w): Promise<void> {
      signs.mockClear()
      expect(await interlock.send(pay)).toMatchObject({
        status: 'blocked',
        code: 'STORE_UNAVAILABLE',
        reason: expect.stringMatching(why),
        retryable: true,
        warnings: [expect.stringContaining('not in the trail')],
      })
      expect(signs).not.toHaveBeenCalled()
    },
  }
}

describe.each(DATABASES)('a wallet in %s', (kind) => {
  const newUrl = async () => (kind === 'PostgreSQL' ? newSchema(postgres.url) : undefined)

  it('has one budget, one run of nonces, one freeze and one trail across processes', LONG, async () => {
    const w = await setUp(await newUrl(), '2')
    const options = { dir: w.dir, env: w.env, input: JSON.stringify(pay) }
    const sends = [1, 2, 3].map(async () => (await runCli<Decision>(['send', '-', '--json'], options)).json)
    const ends = (await Promise.all(sends)).map(({ status, code }) => code ?? status)
    expect(ends.sort()).toEqual(['OUTFLOW_CAP', 'executed', 'executed'])
    expect([await w.paid(), await chain.nonce(w.wallet.address)]).toEqual([2n, 2])
    await runCli(['freeze', '--reason', 'enough'], {
      dir: w.dir,
      env: { ...w.env, INTERLOCK_GUARDIAN_KEY: undefined },
    })
    await w.refuses(pay, 'freeze', 'FROZEN')
    expect(await verifyTrail({ lines: storeLines(w.gate.ledger) })).toMatchObject({ ok: true })
  })

  it('signs nothing while its store is locked or read-only', async () => {
    const url = await newUrl()
    const w = await setUp(url)
    const connect = async () => (url ? openPostgres(url, 'the URL', 50) : openSqlite(w.file, 50))
    const ledger = createLedger(connect, w.gate.chainId, w.gate.wallet)
    onTestFinished(ledger.close)
    const impatient = interlockOf({ ...w.workspace, gate: { ...w.gate, ledger } })
    await w.gate.ledger.write(() => w.signsNothing(/lock/, impatient))
    expect(await impatient.send(pay)).toMatchObject({ status: 'executed' })

    // File modes do not bind root, so the database itself is told to be read-only.
    if (!url) await w.gate.ledger.read((db) => sql`pragma query_only = on`.execute(db.sql))
    const readOnly = url && { INTERLOCK_DATABASE_URL: withSetting(url, 'default_transaction_read_only=on') }
    await w.signsNothing(/read-?only/, readOnly ? await w.reopen(readOnly) : w)
    if (!url) await w.gate.ledger.read((db) => sql`pragma query_only = off`.execute(db.sql))
    expect(await w.paid()).toBe(1n)
  })
})

it('answers with its twin, not a refusal, when another replica spends the last of the budget on the same key', async () => {
  const w = await setUp(undefined, '1')
  const action = { ...pay, idempotencyKey: 'last' }
  let twin: Promise<Decision> | undefined
  const proxy = await startProxy(chain.url, {
    async intercept() {
      twin ??= w.lands(action)
      await twin
      return undefined
    },
  })
  onTestFinished(proxy.close)
  const overtaken = await (await w.reopen({ INTERLOCK_RPC_URL: proxy.url })).send(action)
  expect(overtaken).toMatchObject({ id: (await twin)?.id, status: 'executed' })
})

describe('an SQLite file', () => {
  it('on a disk that fills at any point pays only what it has recorded, and each key once', async () => {
    const w = await setUp()
    const pragma = (text: string) =>
      w.gate.ledger.read(
        async (db) => (await sql.raw<{ page_count: number }>(`pragma ${text}`).execute(db.sql)).rows,
      )
    const ends: Decision[] = []
    const key = (n: number) => ({ ...pay, idempotencyKey: `order-${n}` })
    for (let spare = 0; spare < 4; spare++) {
      const [before, [size]] = [await w.paid(), await pragma('page_count')]
      await pragma(`max_page_count = ${Number(size?.page_count) + spare}`)
      const decision = await w.sendImpatiently(key(spare))
      await pragma('max_page_count = 1000000')
      const { status } = await w.decision(decision.id).catch(() => decision)
      expect((await w.paid()) - before).toBe(status === 'executed' ? 1n : 0n)
      if (status === 'executed') expect(['executed', 'unknown']).toContain(decision.status)
      await w.lands(key(spare))
      ends.push(decision)
    }
    expect(ends[0]).toMatchObject({ status: 'blocked', reason: expect.stringContaining('disk is full') })
    expect([await w.paid(), await chain.nonce(w.wallet.address)]).toEqual([4n, 4])
    expect(await verifyTrail({ lines: storeLines(w.gate.ledger) })).toMatchObject({ ok: true })
  })

  it(
    'that the system lets grow no further, that is corrupt or that is gone signs nothing',
    LONG,
    async () => {
      const w = await setUp()
      writeFileSync(join(w.dir, 'pay.json'), JSON.stringify(pay))
      const limited = [
        '-c',
        'ulimit -f 1; exec "$@"',
        'sh',
        process.execPath,
        cliPath,
        'send',
        'pay.json',
        '--json',
      ]
      const output = await new Promise<string>((resolve) =>
        execFile('sh', limited, { cwd: w.dir, env: cliEnv(w.env) }, (_, stdout) => resolve(stdout)),
      )
      expect(JSON.parse(output)).toMatchObject({ status: 'blocked', code: 'STORE_UNAVAILABLE' })

      const running = await w.reopen()
      await running.check(pay)
      await w.close()
      const whole = readFileSync(w.file)
      for (const [from, why] of [
        [0, /not a database/],
        [4096, /malformed/],
      ] as const) {
        for (const suffix of ['', '-wal', '-shm']) rmSync(w.file + suffix, { force: true })
        writeFileSync(w.file, Buffer.from(whole).fill(0xa5, from))
        await w.signsNothing(why, await w.reopen())
      }
      await w.signsNothing(/deleted or replaced/, running)
      expect(await chain.nonce(w.wallet.address)).toBe(0)
    },
  )
})

describe.skipIf(!HAS_POSTGRES)('a lost connection', () => {
  let wire: Wire
  let w: Awaited<ReturnType<typeof setUp>>
  beforeAll(async () => {
    wire = await startWire(await newSchema(postgres.url))
    w = await setUp(wire.url)
    return wire.close
  })

  it('before an action signs nothing, and the gate works again once it is back', async () => {
    wire.cut()
    await w.signsNothing(/the store failed/)
    wire.isDown = false
    await w.lands(pay)
  })

  it.each([
    { at: 'the reservation', after: 'into "steps"', delivers: false, first: 'blocked', pays: 0n },
    { at: 'the reservation', after: 'into "steps"', delivers: true, first: 'blocked', pays: 0n },
    { at: 'the signed bytes', after: 'into "attempts"', delivers: false, first: 'unknown', pays: 0n },
    { at: 'the signed bytes', after: 'into "attempts"', delivers: true, first: 'unknown', pays: 1n },
    { at: 'the settlement', after: 'into "meters"', delivers: false, first: 'unknown', pays: 1n },
    { at: 'the settlement', after: 'into "meters"', delivers: true, first: 'unknown', pays: 1n },
  ])(
    'at the commit of $at (kept: $delivers) is $first, and a retry pays once',
    async ({ first, pays, ...cut }) => {
      const action = { ...pay, idempotencyKey: `${cut.at} ${cut.delivers}` }
      const before = await w.paid()
      wire.cutAt = cut
      const decision = await w.sendImpatiently(action)
      expect(decision, decision.reason).toMatchObject({ status: first, retryable: true })
      expect(JSON.stringify(decision)).not.toContain(new URL(wire.url).password)
      wire.isDown = false
      // Any write waits for the lost one to end, and any call then recovers what is open.
      await w.gate.ledger.write(async () => {})
      await w.check(pay)
      expect((await w.paid()) - before).toBe(pays)
      await w.lands(action)
      expect((await w.paid()) - before).toBe(1n)
      expect(await chain.nonce(w.wallet.address)).toBe(Number(before) + 1)
    },
  )
})
