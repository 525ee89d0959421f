import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { sql } from 'kysely'
import { afterAll, expect, it, onTestFinished } from 'vitest'
import { verifyTrail } from '../../../orchestrator/audit/index.ts'
import { toJson } from '../../../orchestrator/base/index.ts'
import {
  attemptsOf,
  createLedger,
  findActionByKey,
  findPolicyText,
  liveAllowances,
  liveSignatures,
  meterSince,
  openActions,
  openSteps,
  readAction,
  readWalletState,
  stepsSettledAfter,
  storeLines,
  trailEvents,
} from '../../../orchestrator/ledger/index.ts'
import { openSqlite } from '../../../orchestrator/ledger/sql/sqlite.ts'
import { append } from '../../../orchestrator/ledger/trail.ts'
import { PAYLOADS } from '../../../orchestrator/model/index.ts'
import { readPolicyText } from '../../../orchestrator/policy/index.ts'
import { closeWorkspaces, tempDir } from '../../support/workspace.ts'

const WALLET = '0x72bde651317b73a2e11ac7b7938d735ff13d6c65'
const HEAD = '0x8b773c64f5764a7d5b16fc6313a19fc22b694c9f69596775ba468bc68e05c064'
const DIGEST = '0x4678ef3bcfcdd1d2ccbfa39b65300df3ac84ca1b0e015b4f578d33882eb793b1'
const [PAID, HELD, SIGNED, OPEN] = [
  '072fdfdc8d1d8ad0',
  'e33ec7d51375f33d',
  '5c85436b3ddce144',
  '7f44feb378d1e0be',
]

afterAll(closeWorkspaces)

it('opens a store of format 1 whole: its trail, its policy and its ledger', async () => {
  const database = await openSqlite(join(tempDir(), 'store.db'))
  const dump = readFileSync(new URL('format-1.sql', import.meta.url), 'utf8')
  await database.transact('load', async (db) => {
    for (const statement of dump.split(/;\r?\n/).filter(Boolean)) await sql.raw(statement).execute(db)
  })
  const ledger = createLedger(async () => database, 84532, WALLET)
  onTestFinished(ledger.close)

  expect(await verifyTrail({ lines: storeLines(ledger) })).toMatchObject({
    ok: true,
    entries: 29,
    head: HEAD,
  })
  const payloads: unknown[] = []
  for await (const { payload } of trailEvents(ledger, PAYLOADS)) payloads.push(toJson(payload))
  const stored: unknown[] = []
  for await (const rows of storeLines(ledger))
    stored.push(...rows.map(({ line }) => JSON.parse(line).payload))
  expect(payloads).toMatchObject(stored)
  await ledger.read(async (db) => {
    expect(await readWalletState(db)).toMatchObject({ nextNonce: 3, seen: { epoch: 1, digest: DIGEST } })
    expect(readPolicyText((await findPolicyText(db, DIGEST)) ?? '', WALLET).digest).toBe(DIGEST)
    expect(await meterSince(db, `out:0x${'e'.repeat(40)}`)).toBe(1n)
    expect(await findActionByKey(db, 'paid')).toMatchObject({ decision: { id: PAID, status: 'executed' } })
    expect(await stepsSettledAfter(db, 0n)).toMatchObject([{ state: 'landed' }, { actionId: PAID }])

    expect(await openActions(db)).toMatchObject([{ id: OPEN }])
    expect(await openSteps(db)).toMatchObject([
      { state: 'sent', nonce: 2, plan: { claim: { outflows: [{ amount: 1n }] } } },
    ])
    expect(await attemptsOf(db, { actionId: OPEN, position: 0 })).toMatchObject([
      { payload: expect.stringMatching(/^0x02/) },
    ])

    expect((await readAction(db, HELD)).detail.held).toMatchObject({
      digest: DIGEST,
      demands: [{ rule: 'save' }],
    })
    expect((await readAction(db, SIGNED)).detail.issued).toMatchObject({ intent: { kind: 'typedData' } })
    expect(await liveSignatures(db)).toMatchObject([{ actionId: SIGNED }])
    expect(await liveAllowances(db)).toMatchObject([{ amount: 2_000_000n }])
  })
  expect(
    await ledger.write((tx) => append(tx, 'execution', { id: '', event: 'filler', details: {} })),
  ).toMatchObject({ seq: 29, prevHash: HEAD })
})
