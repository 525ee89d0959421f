import { createWriteStream } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { afterAll, afterEach, expect, it, vi } from 'vitest'
import { createTrail } from '../../../console/browser/trail.ts'
import { verifyTrail } from '../../../orchestrator/audit/index.ts'
import { type Action, createInterlock, type Decision } from '../../../orchestrator/index.ts'
import { exportTrail, storeLines } from '../../../orchestrator/ledger/index.ts'
import { append } from '../../../orchestrator/ledger/trail.ts'
import { replayPolicy } from '../../../orchestrator/owner/index.ts'
import { fileSource, gateSource } from '../../../orchestrator/servers/index.ts'
import { runCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import {
  ON_SQLITE,
  openRule,
  type SetUp,
  setUpWorkspace,
  type TestWorkspace,
  useChain,
} from '../../support/workspace.ts'
import { closeServed, connectAgent, httpTransport, setUpServed } from '../servers/support.ts'

const chain = await useChain()
afterEach(() => void vi.restoreAllMocks())
afterAll(closeServed)

const pay = { to: 'treasury', value: '1' }
const stranger = { to: 'self', value: '1' }

function setUp({ policy, ...rest }: SetUp = {}): Promise<TestWorkspace> {
  return setUpWorkspace(chain, {
    ...rest,
    policy: {
      addresses: { treasury: chain.newAddress() },
      rules: [{ name: 'pay', to: ['treasury'], maxValue: '1' }],
      ...policy,
    },
    invariants: { outflows: [{ asset: 'ETH', max: '100' }] },
  })
}

function storedBytes({ gate }: TestWorkspace): Promise<number> {
  return gate.ledger.read(async ({ sql }) => {
    const rows = [
      ...(await sql.selectFrom('trail').selectAll().execute()),
      ...(await sql.selectFrom('actions').selectAll().execute()),
    ]
    return Buffer.byteLength(rows.flatMap(Object.values).join(''))
  })
}

/** Stands in for a long flood: all but `bytes` of an allowance has been used. */
function leaveRoom({ gate }: TestWorkspace, name: string, bytes: number): Promise<unknown> {
  const value = JSON.stringify({ left: bytes, at: Date.now() + 600_000 })
  return gate.ledger.write(({ sql, scope }) =>
    sql
      .insertInto('notes')
      .values({ scope, name: `trail-room:${name}`, value })
      .onConflict((conflict) => conflict.columns(['scope', 'name']).doUpdateSet({ value }))
      .execute(),
  )
}

const nested = (depth: number): unknown[] => (depth === 1 ? [] : [nested(depth - 1)])
const lists = (length: number) => ({
  to: 'treasury',
  function: `f(uint256${'[]'.repeat(21)})`,
  args: [Array.from({ length }, () => nested(20))],
})
const permits = (length: number): Action => ({
  typedData: {
    domain: {
      name: 'Permit2',
      chainId: 84532,
      verifyingContract: '0x000000000022D473030F116dDEE9F6B43aC78BA3',
    },
    types: {
      PermitBatch: [
        { name: 'details', type: 'PermitDetails[]' },
        { name: 'spender', type: 'address' },
        { name: 'sigDeadline', type: 'uint256' },
      ],
      PermitDetails: [
        { name: 'token', type: 'address' },
        { name: 'amount', type: 'uint160' },
        { name: 'expiration', type: 'uint48' },
        { name: 'nonce', type: 'uint48' },
      ],
    },
    primaryType: 'PermitBatch',
    message: { details: Array(length).fill(['self', 1, 1, 1]), spender: 'treasury', sigDeadline: 1 },
  },
})

it('refuses what would encode to more than a node takes, and stores nothing of it', async () => {
  const w = await setUp()
  const before = await storedBytes(w)
  for (const action of [lists(200), lists(7_000), { calls: Array(16).fill(lists(50)) }, permits(5_000)])
    await expect(w.check(action)).rejects.toThrow(/encoded.*limit of 150000 bytes/)
  expect(await storedBytes(w)).toBe(before)
})

it('stores at most 8 KB of a refusal, with the hash of the whole, and a small one whole', async () => {
  const w = await setUp()
  const large = [{ to: 'treasury', data: `0x${'ab'.repeat(140_000)}` }, { message: '\u0001'.repeat(9_000) }]
  for (const action of [...large, lists(100), permits(500)]) {
    const before = await storedBytes(w)
    const { id, code, intentHash } = await w.check(action)
    expect((await storedBytes(w)) - before).toBeLessThanOrEqual(8_000)
    expect((await w.trail()).at(-1)?.payload).toMatchObject({
      id,
      code,
      intentHash,
      cut: { hash: expect.stringMatching(/^0x.{64}$/) },
    })
    expect(await w.decision(id)).toMatchObject({ code, warnings: [expect.stringContaining('cut')] })
  }
  const small = await w.check(stranger)
  expect(await w.decision(small.id)).toEqual(small)
  const { replayed, notes } = await replayPolicy(w.gate)
  expect([replayed, notes.at(-1)]).toEqual([1, expect.stringMatching(/^4 refusals or dry runs .* cut/)])
})

it('counts a flood instead of storing it, in every process, and still pays', async () => {
  const w = await setUp()
  await leaveRoom(w, 'answers', 100)
  const kept = await w.check(stranger)
  const before = await storedBytes(w)
  const other = await createInterlock({ dir: w.dir, env: w.env })
  const answers: Decision[] = [await other.check(stranger), await w.send(stranger, { adapt: true })]
  await other.close()
  answers.push(await w.check(pay))
  expect(await storedBytes(w)).toBe(before)
  expect(answers.map(({ status }) => status)).toEqual(['blocked', 'blocked', 'allowed'])
  for (const { warnings } of answers) expect(warnings.join()).toContain('this answer is not in the trail')
  await w.lands(pay)

  const now = Date.now
  vi.spyOn(Date, 'now').mockImplementation(() => now() + 3_600_000)
  const later = await w.check(stranger)
  expect((await w.trail()).slice(-2)).toMatchObject([
    { type: 'omitted', payload: { counts: { [String(kept.code)]: 2, allowed: 1, agent: 1 } } },
    { type: 'decision', payload: { id: later.id } },
  ])
  expect(await verifyTrail({ lines: storeLines(w.gate.ledger) })).toMatchObject({ ok: true })
})

it('bounds what the MCP read tools encode and decode', async () => {
  const agent = await connectAgent(httpTransport(await setUpServed(chain, {})))
  const read = async (functionName: string, args: unknown[] = []) =>
    (await agent.call('read_contract', { contractAddress: 'self', functionName, args })).text
  const large = lists(7_000)
  expect(await read(`${large.function} returns (bool)`, large.args)).toContain('limit of 150000 bytes')
  for (const type of [`uint256${'[1]'.repeat(1_000)}[]`, '(uint256[0], bool)[]'])
    expect(await read(`f() returns (${type})`)).toContain('empty, or nested')
})

it('stores no large evidence of a dry run, and all of it for a payment', async () => {
  const beforeWrite = () => ({ decision: 'allow', code: 'OK', evidence: 'e'.repeat(15_000) }) as const
  const shop = chain.newAddress()
  await chain.client.setCode({ address: shop, bytecode: '0x00' })
  const w = await setUp({
    options: { writePolicies: { mine: { beforeWrite } } },
    policy: {
      addresses: { shop },
      rules: [openRule('buy', ['shop'], 'buy()')],
      writePolicy: {
        mode: 'enforce',
        targets: [{ chainId: 84532, contract: 'shop', selectors: ['buy()'], policy: 'mine' }],
        policies: { mine: { kind: 'registered' } },
      },
    },
  })
  const buy = { to: 'shop', function: 'buy()' }
  const before = await storedBytes(w)
  expect(await w.check({ calls: [buy, buy] })).toMatchObject({ status: 'allowed' })
  expect((await storedBytes(w)) - before).toBeLessThanOrEqual(8_000)
  await leaveRoom(w, 'answers', 0)
  const { id } = await w.lands(buy)
  const evidence = (await w.trail()).find(({ type }) => type === 'evidence')
  expect(evidence?.payload).toMatchObject({ id, phase: 'before' })
})

it('stops signing and holding, which cost their caller nothing, before they fill the disk', async () => {
  const rules = [
    { name: 'pay', to: ['treasury'], maxValue: '1' },
    { name: 'ask', to: ['self'], maxValue: '1', approval: { approvers: [chain.newAddress()] } },
    { name: 'hello', sign: 'message', startsWith: 'Hello there' },
  ]
  const w = await setUp({ policy: { rules } })
  await leaveRoom(w, 'requests', 100)
  expect(await w.send({ message: 'Hello there 1' })).toMatchObject({ status: 'signed' })
  for (const action of [{ message: 'Hello there 2' }, stranger])
    expect(await w.send(action)).toMatchObject({ code: 'TRAIL_FULL', retryable: true })
  await w.lands(pay)
})

it('refuses an MCP read whose offsets make a small answer a large one', async () => {
  const word = (value: number) => value.toString(16).padStart(64, '0')
  const answer = `${word(32)}${word(20)}${word(640).repeat(20)}${word(4_000)}${'ab'.repeat(4_000)}`
  const contractAddress = chain.newAddress()
  // This code returns all that follows it.
  await chain.client.setCode({ address: contractAddress, bytecode: `0x600d380380600d6000396000f3${answer}` })
  const agent = await connectAgent(httpTransport(await setUpServed(chain, {})))
  const { text } = await agent.call('read_contract', {
    contractAddress,
    functionName: 'f() returns (bytes[])',
  })
  expect(text).toContain('more than 32768 bytes')
})

it('writes no entry that it could not verify', async () => {
  const w = await setUp()
  const payload = { id: '', event: 'reply', details: nested(200) }
  await expect(w.gate.ledger.write((tx) => append(tx, 'execution', payload))).rejects.toThrow(/nested/)
})

it('verifies, shows and restores a store that holds an entry of 19 MB', LONG, async () => {
  const w = await setUp({ env: ON_SQLITE })
  const refused = await w.check(stranger)
  const proposal = { intent: { calls: [{ data: `0x${'00'.repeat(9_600_000)}` }] } }
  await w.gate.ledger.write((tx) => append(tx, 'decision', { ...refused, proposal } as never))
  await w.lands(pay)
  const file = join(w.dir, 'trail.jsonl')
  await pipeline(exportTrail(w.gate.ledger, 'jsonl'), createWriteStream(file))
  for (const source of [gateSource(w.gate), await fileSource(file)]) {
    const trail = createTrail()
    for (let after = -1, hasMore = true; hasMore; ) {
      const page = await source.page(after)
      page.lines.forEach(trail.add)
      after = page.last
      hasMore = page.hasMore
    }
    expect([trail.firstBroken?.fault, trail.rows.length]).toEqual([undefined, (await w.trail()).length])
  }
  await w.close()
  const run = async (...words: string[]) => {
    const { code, stderr } = await runCli(words, { dir: w.dir, env: w.env })
    expect(code, stderr).toBe(0)
  }
  await run('store', 'backup', 'copy.db')
  await run('store', 'restore', 'copy.db')
  await run('audit', 'verify')
})
