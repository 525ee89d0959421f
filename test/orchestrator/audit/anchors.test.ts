import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, it } from 'vitest'
import { judgeAnchors } from '../../../orchestrator/audit/anchors.ts'
import { fileLines, verifyTrail } from '../../../orchestrator/audit/index.ts'
import type { TrailLines } from '../../../orchestrator/audit/lines.ts'
import { sha256 } from '../../../orchestrator/base/index.ts'
import { createRpc } from '../../../orchestrator/chain/index.ts'
import { exportTrail, storeLines } from '../../../orchestrator/ledger/index.ts'
import { anchorTrail, freeze } from '../../../orchestrator/owner/index.ts'
import { setUpWorkspace, type TestWorkspace, useChain } from '../../support/workspace.ts'
import { chained, codesOf } from './rig.ts'

const RULES = {
  policy: { rules: [{ name: 'pay', to: 'any', maxValue: '1 ETH' }] },
  invariants: { outflows: [{ asset: 'ETH', max: '0.001 ETH' }] },
}
const chain = await useChain()
let main: TestWorkspace
let lines: string[]
let anchored: number

async function exported({ gate }: TestWorkspace, format: 'jsonl' | 'markdown' = 'jsonl'): Promise<string> {
  let text = ''
  for await (const piece of exportTrail(gate.ledger, format)) text += piece
  return text
}

const verify = (source: TrailLines, rpc = main.gate.rpc) =>
  verifyTrail({ lines: source, chain: { rpc, ...main.registries } })

beforeAll(async () => {
  main = await setUpWorkspace(chain, RULES)
  await main.lands({ to: chain.newAddress(), value: '0.0004 ETH' })
  await main.refuses({ to: chain.newAddress(), value: '0.0008 ETH' }, 'invariants')
  const anchoring = await anchorTrail(main.gate)
  expect(anchoring).toMatchObject({ by: 'wallet', hash: expect.any(String) })
  anchored = anchoring.seq + 1
  lines = (await exported(main)).trimEnd().split('\n')
})

it('verifies an export and its store alike, and states the unanchored tail', async () => {
  const file = join(main.dir, 'trail.jsonl')
  writeFileSync(file, await exported(main))
  const report = await verify(fileLines(file))
  expect(report).toMatchObject({
    ok: true,
    anchorsChecked: 1,
    anchoredEntries: anchored,
    unanchoredEntries: lines.length - anchored,
    notes: [],
  })
  expect(await verify(storeLines(main.gate.ledger))).toEqual(report)
})

it("tells each decision's story in the run log", async () => {
  const log = await exported(main, 'markdown')
  expect(log).toMatch(
    /Decision executed: .*\n[^#]*\*\*Effect:\*\* send .*0\.0004 ETH[^#]*\*\*Transaction:\*\* 0x\w{64} success/,
  )
  expect(log).toMatch(/effect pass, invariants refused, simulate not reached[^#]*\*\*Reason:\*\* 0\.0012 ETH/)
})

it('catches a trail that was cut short or hashed again, whatever its store entries claim', async () => {
  const cut = lines.slice(0, anchored - 1)
  const [first, ...rest] = lines.map((line) => JSON.parse(line))
  const claiming = (change: object) => ({ type: 'store', payload: { ...first.payload, ...change } })
  const extended = (change: object) => [
    ...cut,
    ...chained([claiming(change)], JSON.parse(cut.at(-1) as string)),
  ]
  const forgeries: [string[], string[]][] = [
    [cut, ['ANCHOR_MISSING']],
    [chained([first, ...rest.slice(1)]), ['ANCHOR_MISSING']],
    [extended({}), ['ANCHOR_MISSING']],
    [extended({ storeId: sha256('new') }), ['ANCHOR_MISSING']],
    [extended({ wallet: chain.newAddress() }), ['WRONG_WALLET', 'ANCHOR_MISSING']],
    [chained([claiming({ storeId: sha256('new') }), ...rest]), ['STORE_NEVER_AFFIRMED']],
    [chained([claiming({ wallet: chain.newAddress() }), ...rest]), ['STORE_NEVER_AFFIRMED']],
    [chained([claiming({ chainId: 1 }), ...rest]), ['WRONG_CHAIN']],
    [chained(rest), ['NO_STORE_ENTRY']],
  ]
  for (const [forgery, codes] of forgeries) {
    expect((await verifyTrail({ lines: [forgery] })).ok).toBe(codes[0] !== 'WRONG_WALLET')
    expect(codesOf(await verify([forgery]))).toEqual(codes)
  }
})

it('is not ok when the node or the registry does not answer', async () => {
  const rpc = createRpc({ urls: [chain.url] })
  rpc.close()
  expect(codesOf(await verify([lines], rpc))).toEqual(['CHAIN_UNREADABLE'])
  const wrong = { rpc: main.gate.rpc, ...main.registries, auditAnchor: chain.newAddress() }
  expect(codesOf(await verifyTrail({ lines: [lines], chain: wrong }))).toEqual(['CHAIN_UNREADABLE'])
})

it('has the guardian anchor for a wallet with no gas or a frozen one, and notes a loss that the owner accepted', async () => {
  const own = await setUpWorkspace(chain, { ...RULES, wallet: await chain.newAccount(0) })
  const { ledger } = own.gate
  const poor = await anchorTrail(own.gate)
  await freeze(own.gate, 'drill', [])
  const frozen = await anchorTrail(own.gate)
  expect([poor.by, frozen.by]).toEqual(['guardian', 'guardian'])
  expect(await verify(storeLines(ledger))).toMatchObject({
    ok: true,
    anchorsChecked: 2,
    anchoredEntries: frozen.seq + 1,
  })
  const retired = (await exported(own)).trimEnd().split('\n')

  await ledger.write(({ sql }) => sql.deleteFrom('trail').where('seq', '>', poor.seq).execute())
  expect(codesOf(await verify(storeLines(ledger)))).toEqual(['ANCHOR_MISSING'])
  await own.unfreeze({ newStore: true })
  expect(await verify(storeLines(ledger))).toMatchObject({
    ok: true,
    notes: [expect.stringMatching(/acknowledged/)],
  })
  expect(await verify([retired])).toMatchObject({
    ok: true,
    notes: [expect.stringMatching(/no longer the affirmed/)],
  })
  await anchorTrail(own.gate)
  expect(codesOf(await verify([retired]))).toEqual(['STORE_SUPERSEDED'])

  await ledger.write(({ sql }) =>
    sql.updateTable('trail').set({ hash: frozen.head }).where('seq', '=', 1).execute(),
  )
  expect(await verify(storeLines(ledger))).toMatchObject({
    anchoredEntries: 0,
    problems: [{ seq: 1, code: 'COLUMN_MISMATCH' }],
  })
})

it("gives an anchor in an affirmation's block to the store before it", () => {
  const [old, next, author] = [sha256('old'), sha256('next'), main.wallet.address]
  const judge = (block: bigint, ids: `0x${string}`[], second = next) =>
    judgeAnchors(
      {
        affirmations: [
          { storeId: old, block: 1n },
          { storeId: second, block: 5n },
        ],
        anchors: [{ digest: sha256('head'), block, author }],
      },
      { stores: new Map(ids.map((id, seq) => [id, seq])), unaffirmed: 0, heads: new Map() },
      author,
    ).problems.map(({ code }) => code)
  expect(judge(5n, [next])).toEqual([])
  expect(judge(5n, [old, next])).toEqual([])
  expect(judge(5n, [old])).toEqual(['ANCHOR_MISSING'])
  expect(judge(5n, [old], old)).toEqual(['ANCHOR_MISSING'])
  expect(judge(5n, [next, old])).toEqual(['ANCHOR_MISSING'])
  expect(judge(6n, [old, next])).toEqual(['ANCHOR_MISSING'])
})
