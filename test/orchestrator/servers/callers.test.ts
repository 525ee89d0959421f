import { copyFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import {
  actionRequest,
  type Gate,
  observe,
  policyInForce,
  rehearse,
} from '../../../orchestrator/gate/index.ts'
import { waitInLine } from '../../../orchestrator/gate/requests/line.ts'
import {
  createToken,
  listTokens,
  replayPolicy,
  revokeToken,
  suggestEdit,
} from '../../../orchestrator/owner/index.ts'
import { serve } from '../../../orchestrator/servers/index.ts'
import {
  backUp,
  interlockOf,
  openWorkspace,
  readDraftTexts,
  restore,
} from '../../../orchestrator/workspace/index.ts'
import { runCli } from '../../support/cli.ts'
import { examplesOf } from '../../support/examples.ts'
import { LONG } from '../../support/long.ts'
import { permit } from '../../support/signatures.ts'
import {
  approve,
  everydayRules,
  ON_SQLITE,
  setUpWorkspace,
  tempDir,
  transfer,
  useChain,
} from '../../support/workspace.ts'
import {
  ask,
  closeServed,
  connectAgent,
  httpTransport,
  type RpcAnswer,
  setUpServed,
  whilePaused,
} from './support.ts'

const chain = await useChain()
const usdc = await chain.deploy('UsdcLikeToken')
const AGENTS = ['a', 'b', 'c'] as const
const GRANTS = ['approve', 'permit']
const shops = Object.fromEntries(AGENTS.map((name) => [`shop-${name}`, chain.newAddress()]))
const [spender, approver] = [await chain.newAccount(), chain.newAddress()]
const payRule = (name: string, to: string[], more = {}) => ({
  name,
  to: ['USDC'],
  function: 'transfer(address to, uint256 amount)',
  args: { to: { in: to }, amount: 'any' },
  ...more,
})
const policy = {
  tokens: { USDC: { address: usdc, decimals: 6 } },
  addresses: { ...shops, spender: spender.address, market: chain.newAddress(), big: chain.newAddress() },
  agents: {
    a: { rules: ['a', 'mint', ...GRANTS] },
    b: { rules: ['b', 'mint'] },
    c: { rules: ['c', ...GRANTS] },
  },
  rules: [
    ...AGENTS.map((name) => payRule(name, [`shop-${name}`, 'market', 'big'])),
    payRule('watched', ['big'], { approval: { approvers: [approver] } }),
    {
      name: 'approve',
      to: ['USDC'],
      function: 'approve(address spender, uint256 amount)',
      args: { spender: { in: ['spender'] } },
    },
    { name: 'mint', to: ['USDC'], function: 'mint(address to, uint256 amount)', args: { to: 'any' } },
    { name: 'permit', sign: 'permit', token: 'USDC', to: ['spender'], max: '9 USDC', maxLifetime: '1h' },
  ],
}
const invariants = {
  allowances: [{ token: 'USDC', perSpender: '9 USDC', aggregate: '9 USDC' }],
  outflows: [
    { asset: 'USDC', max: '10 USDC', window: '24h' },
    ...AGENTS.map((agent) => ({ asset: 'USDC', max: '4 USDC', window: '24h', agent })),
    { asset: 'USDC', max: '2 USDC', window: '24h', agent: 'a', rule: 'a', perRecipient: true },
  ],
}

async function setUp(log?: (...line: unknown[]) => void) {
  const w = await setUpServed(chain, { policy, invariants }, { log })
  await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 100_000_000n])
  const tokens: Record<string, string> = {}
  for (const name of AGENTS) tokens[name] = (await createToken(w.gate, name, 'agent')).token
  const as = (agent: string) => interlockOf(w.workspace, agent)
  onTestFinished(closeServed)
  return { w, tokens, a: as('a'), b: as('b'), c: as('c') }
}

const call = async (
  url: string,
  token = '',
  method: string,
  ...params: unknown[]
): Promise<RpcAnswer<string>> =>
  (await ask(`${url}/rpc`, token, { jsonrpc: '2.0', id: 1, method, params })).json() as never

it('an agent keeps to its own rules, budgets, keys and decisions', async () => {
  const { w, tokens, a, b } = await setUp()
  const paid = await a.send({ ...transfer('USDC', 'market', '2 USDC'), idempotencyKey: 'one' })
  expect(paid).toMatchObject({ status: 'executed', agent: 'a', rules: ['a'] })
  const other = await b.send({ ...transfer('USDC', 'market', '3 USDC'), idempotencyKey: 'one' })
  expect(other).toMatchObject({ status: 'executed', agent: 'b' })
  expect((await a.send({ ...transfer('USDC', 'market', '2 USDC'), idempotencyKey: 'one' })).id).toBe(paid.id)

  const refused = await a.send(transfer('USDC', 'shop-b', '1 USDC'))
  expect(refused).toMatchObject({ stage: 'policy', code: 'ARGUMENT_NOT_ALLOWED' })
  expect(refused.reason).not.toContain('rule "b"')
  expect((await a.send(transfer('USDC', 'market', '1 USDC'))).reason).toContain(
    'to market under rule "a" by agent "a"',
  )
  expect((await b.send(transfer('USDC', 'shop-b', '2 USDC'))).reason).toContain('by agent "b"')
  expect(await interlockOf(w.workspace, 'gone').send(transfer('USDC', 'market', '1 USDC'))).toMatchObject({
    code: 'UNKNOWN_AGENT',
  })

  // A rule that is no agent's still makes its demand, and one agent's hold is no other's retry.
  const [held, alsoHeld] = [
    await a.send(transfer('USDC', 'big', '1 USDC')),
    await b.send(transfer('USDC', 'big', '1 USDC')),
  ]
  expect([held, alsoHeld]).toMatchObject([
    { status: 'held', agent: 'a' },
    { status: 'held', agent: 'b' },
  ])

  await expect(a.decision(other.id)).rejects.toThrow('there is no decision')
  expect((await call(w.url, tokens.a, 'wallet_getCallsStatus', other.id)).error.code).toBe(5730)
  const status = await a.status()
  expect(status.open.map(({ id }) => id)).toEqual([held.id])
  expect(
    status.budgets.filter(({ kind }) => kind === 'outflow').map(({ name, left }) => [name, left]),
  ).toEqual([
    ['USDC outflow in 24h', '5 USDC'],
    ['USDC outflow by agent "a" in 24h', '2 USDC'],
    ['USDC outflow to market under rule "a" by agent "a" in 24h', '0 USDC'],
  ])
  const agent = await connectAgent(httpTransport({ url: w.url, token: tokens.b as string }))
  const { json } = await agent.call('get_policy')
  expect(json).toMatchObject({
    agent: 'b',
    rules: [{ name: 'b' }, { name: 'mint' }],
    invariants: { outflows: { length: 2 } },
  })
  expect(json.agents).toBeUndefined()
  expect(await w.decision(other.id)).toMatchObject({ agent: 'b' })
  expect((await replayPolicy(w.gate)).changes).toEqual([])
})

it('what a spender draws counts toward the agent that granted it', LONG, async () => {
  const { w, a } = await setUp()
  expect(await a.send(approve('USDC', 'spender', '5 USDC'))).toMatchObject({ code: 'OUTFLOW_CAP' })
  expect(await a.send(approve('USDC', 'spender', '3 USDC'))).toMatchObject({ status: 'executed' })
  await chain.write(
    usdc,
    'transferFrom(address,address,uint256)',
    [w.wallet.address, spender.address, 3_000_000n],
    { from: spender.address },
  )
  expect(await a.send(transfer('USDC', 'shop-a', '2 USDC'))).toMatchObject({
    code: 'OUTFLOW_CAP',
    details: { used: '3000000' },
  })
})

it('an agent that restates another’s allowance does not take it over', async () => {
  const { a, c } = await setUp()
  expect(await a.send(approve('USDC', 'spender', '3 USDC'))).toMatchObject({ status: 'executed' })
  expect(await c.send(transfer('USDC', 'shop-c', '4 USDC'))).toMatchObject({ status: 'executed' })
  expect(await c.send(approve('USDC', 'spender', '3 USDC'))).toMatchObject({ status: 'executed' })
  expect(await a.send(transfer('USDC', 'shop-a', '2 USDC'))).toMatchObject({ code: 'OUTFLOW_CAP' })
})

it('a permit holds its agent’s budget while another agent’s shares its nonce', async () => {
  const { w, a, c } = await setUp()
  const typedData = permit(usdc, { owner: w.wallet.address, spender: spender.address, value: 3_000_000n })
  for (const agent of [a, c]) expect(await agent.send({ typedData })).toMatchObject({ status: 'signed' })
  for (const agent of [a, c])
    expect(await agent.send(transfer('USDC', 'market', '2 USDC'))).toMatchObject({ code: 'OUTFLOW_CAP' })
})

it('an agent that waits for another’s allowance is not told which decision that is', LONG, async () => {
  const { w, a, b } = await setUp()
  const gate = { ...w.gate, settings: { ...w.gate.settings, waitMs: 500 } }
  const hasty = (agent?: string) => interlockOf({ ...w.workspace, gate }, agent)
  await whilePaused(chain, async () => {
    const { id } = await hasty(a.agent).send(approve('USDC', 'spender', '1 USDC'))
    const [own, other] = await Promise.all(
      [a, b].map(({ agent }) =>
        hasty(agent).check({ to: usdc, function: 'mint(address,uint256)', args: ['self', 1] }),
      ),
    )
    expect([own?.code, other?.code]).toEqual(['APPROVAL_PENDING', 'APPROVAL_PENDING'])
    expect([own, other].map((one) => JSON.stringify(one).includes(id))).toEqual([true, false])
  })
})

it('each role reaches its own routes and no other, until it is revoked', async () => {
  const lines: unknown[] = []
  const { w, tokens } = await setUp((...line) => lines.push(line))
  const bearers = {
    agent: tokens.a as string,
    viewer: (await createToken(w.gate, 'grafana', 'viewer')).token,
    approver: (await createToken(w.gate, 'finance', 'approver')).token,
  }
  const ping = { jsonrpc: '2.0', id: 1, method: 'eth_chainId' }
  const routes = [
    ['/rpc', 'agent', ping],
    ['/mcp', 'agent', { ...ping, method: 'ping' }],
    ['/metrics', 'viewer'],
    ['/console/trail', 'viewer approver'],
    ['/console/facts', 'viewer approver'],
    ['/approvals/none', 'approver'],
    ['/approvals/none', 'approver', { signature: '0x' }],
    ['/approvals/none/reject', 'approver', {}],
    ['/freeze', 'approver', {}],
  ] as const
  for (const [path, role, body] of routes) {
    const statusWith = async (token: string) => (await ask(w.url + path, token, body)).status
    const stopsThings = /reject|freeze/.test(path)
    const admitted = await statusWith(stopsThings ? bearers.approver : w.token)
    expect([401, 403]).not.toContain(admitted)
    for (const [other, token] of Object.entries(bearers))
      expect(await statusWith(token), `${other} ${path}`).toBe(role.includes(other) ? admitted : 403)
    expect(await statusWith(`ilk_${'0'.repeat(64)}`)).toBe(401)
  }
  const inPath = async (token: string) =>
    (await fetch(`${w.url}/rpc/${token}`, { method: 'POST', body: JSON.stringify(ping) })).status
  expect([await inPath(bearers.agent), await inPath(w.token), await inPath(bearers.viewer)]).toEqual([
    200, 200, 403,
  ])
  await revokeToken(w.gate, 'a')
  expect(await inPath(bearers.agent)).toBe(401)
  const kept = JSON.stringify([lines, await w.trail()])
  for (const token of [w.token, ...Object.values(bearers)]) expect(kept).not.toContain(token)
  await expect(createToken(w.gate, 'nobody', 'agent')).rejects.toThrow('names no agent')
  await expect(createToken(w.gate, 'b', 'viewer')).rejects.toThrow('has a token')

  const twin = await openWorkspace({ dir: w.dir, env: { ...w.env, INTERLOCK_TOKEN: undefined } })
  await expect(serve([w.workspace, twin], { port: 0 }).finally(twin.close)).rejects.toThrow(
    'same wallet and chain',
  )
})

it(
  'three agents race through two replicas, and none passes its own cap or the shared one',
  LONG,
  async () => {
    const { w, tokens } = await setUp()
    const replica = await openWorkspace({ dir: w.dir, env: { ...w.env, INTERLOCK_TOKEN: undefined } })
    const second = await serve([replica], { port: 0 })
    onTestFinished(() => second.close().finally(replica.close))
    const urls = [w.url, second.url]
    const clients = await Promise.all(
      AGENTS.flatMap((name) =>
        urls.map(async (url) => ({
          name,
          ...(await connectAgent(httpTransport({ url, token: tokens[name] as string }))),
        })),
      ),
    )
    const answers = await Promise.all(
      clients.flatMap(({ name, call: use }, place) =>
        [`shop-${name}`, 'market', `shop-${name}`, 'market', name === 'a' ? 'shop-b' : 'shop-a'].map(
          async (to, index) => {
            const args = { tokenAddress: 'USDC', to, amount: '1', idempotencyKey: `${place % 2}-${index}` }
            return { name, isForeign: index === 4, ...(await use('transfer_erc20', args)).decision }
          },
        ),
      ),
    )
    const paid = answers.filter(({ status }) => status === 'executed')
    expect(paid).toHaveLength(10)
    expect(await chain.balanceOf(usdc, w.wallet.address)).toBe(90_000_000n)
    for (const name of AGENTS)
      expect(paid.filter(({ agent }) => agent === name).length).toBeLessThanOrEqual(4)
    for (const { name, agent, isForeign, stage } of answers)
      expect([agent, stage === 'policy']).toEqual([name, isForeign])
    for (const { name, call: use } of clients)
      for (const { id, agent } of paid)
        expect((await use('get_decision', { id })).isError).toBe(agent !== name)
    await revokeToken(w.gate, 'c')
    for (const url of urls) expect((await ask(`${url}/rpc`, tokens.c as string, {})).status).toBe(401)
  },
)

it('a suggestion gives an agent the rule that it lacks, and raises its own cap alone', LONG, async () => {
  const { w, b } = await setUp()
  const { id } = await b.send(transfer('USDC', 'shop-c', '5 USDC'))
  const { changes, remaining } = await suggestEdit(w.gate, readDraftTexts(w.dir), id)
  expect(remaining).toBeUndefined()
  expect(changes.map(({ text }) => text)).toEqual([
    'agent "b": rules gains c',
    'the outflow cap on USDC by agent "b": max goes from 4 USDC to 5 USDC',
  ])
})

it("a suggestion that must declare the effect still meets the agent's own cap", LONG, async () => {
  const { w } = await setUp()
  const policy = await policyInForce(w.gate, (await observe(w.gate)).snapshot.digest)
  const proposal = actionRequest(w.gate, transfer('USDC', 'market', '5 USDC'), 'action').propose(policy.names)
  await expect(rehearse(w.gate, policy, { ...proposal, agent: 'b' }, true)).rejects.toThrow('by agent "b"')
})

it('a restore brings no revoked token back', LONG, async () => {
  const { w, tokens } = await setUp()
  const path = join(tempDir(), 'backup.db')
  await backUp(w.workspace, path)
  for (const token of Object.values(tokens)) expect(readFileSync(path).includes(token)).toBe(false)
  await revokeToken(w.gate, 'a')
  // The store is lost, and with it the record of what was revoked.
  const dir = tempDir()
  copyFileSync(join(w.dir, 'interlock.json'), join(dir, 'interlock.json'))
  const fresh = await openWorkspace({ dir, env: { ...w.env, ...ON_SQLITE } })
  onTestFinished(fresh.close)
  await restore(fresh, path)
  expect(await listTokens(fresh.gate)).toEqual([])
})

it("the manual's example anchors, and makes and revokes tokens", LONG, async () => {
  const everyday = everydayRules(usdc, chain.newAddress()).policy as { rules: object[] }
  const w = await setUpWorkspace(chain)
  const [agents, caps] = examplesOf('guides/several-agents', 'json').map((code) => JSON.parse(code))
  const rules = [...everyday.rules, JSON.parse(examplesOf('guides/x402', 'json')[0] as string)]
  w.write({ policy: { ...everyday, rules, ...agents }, invariants: caps })
  const run = (line: string) =>
    runCli(line.split(' ').slice(1), { dir: w.dir, env: { ...w.env, INTERLOCK_OWNER_KEY: w.owner.key } })
  for (const line of String(examplesOf('guides/several-agents', 'sh')[0]).trim().split('\n'))
    expect(await run(line)).toMatchObject({ code: 0 })
  expect((await run('interlock token list --json')).json).toMatchObject({
    tokens: [{ name: 'payroll', role: 'agent' }],
  })
  expect((await run('interlock token create shopper --role agent --json')).json.token).toMatch(/^ilk_/)
  expect(await run('interlock mcp --agent nobody')).toMatchObject({ code: 2 })
})

describe('the queue', () => {
  it('lets a second agent in ahead of a flood', async () => {
    const gate = { rpc: { perSecond: () => 2 }, settings: { waitMs: 20_000 } } as Gate
    const stop = new AbortController()
    const order: string[] = []
    const join = (agent: string) =>
      waitInLine(gate, 'action', { agent, signal: stop.signal }).then(
        (leave) => order.push(agent) && leave,
        () => order.push(`${agent} is turned away`) && undefined,
      )
    const [first] = Array.from({ length: 5 }, () => join('flood'))
    const quiet = join('quiet')
    ;((await first) as () => void)()
    await quiet
    stop.abort()
    expect(order.slice(0, 4)).toEqual(['flood', 'flood', 'flood is turned away', 'quiet'])
  })
})
