import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { registerExactEvmScheme } from '@x402/evm/exact/client'
import { UptoEvmScheme } from '@x402/evm/upto/client'
import { wrapFetchWithPayment, x402Client } from '@x402/fetch'
import type { Address } from 'viem'
import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import { createRpc } from '../../../orchestrator/chain/index.ts'
import { type Interlock, interlockAccount } from '../../../orchestrator/index.ts'
import { PERMIT2, X402_SPENDERS } from '../../../orchestrator/model/index.ts'
import { reconcile } from '../../../orchestrator/monitor/index.ts'
import { approvalRequest, approve, reject, signApproval } from '../../../orchestrator/owner/index.ts'
import { assertReachable } from '../../../orchestrator/servers/x402/addresses.ts'
import { boundedFetch } from '../../../orchestrator/servers/x402/bounded-fetch.ts'
import { interlockOf, openWorkspace, scaffold } from '../../../orchestrator/workspace/index.ts'
import { placeBaseContracts } from '../../../sandbox/base-contracts.ts'
import { createCheats } from '../../../sandbox/cheats.ts'
import { startDev } from '../../../sandbox/dev.ts'
import { startPaidApi } from '../../../sandbox/paid-api/server.ts'
import { API, devPolicy, USDC } from '../../../sandbox/world.ts'
import { examplesOf, runScript } from '../../support/examples.ts'
import { LONG } from '../../support/long.ts'
import { inSeconds, payment } from '../../support/signatures.ts'
import { approve as allow, tempDir, useChain } from '../../support/workspace.ts'
import { closeServed, connectAgent, httpTransport, setUpServed } from './support.ts'

const chain = await useChain()
const cheats = createCheats(createRpc({ urls: [chain.url] }))
await placeBaseContracts(cheats, 84532)
const api = await startPaidApi({ cheats, chainId: 84532, payTo: API })
const person = await chain.newAccount()
afterAll(async () => {
  await closeServed()
  api.close()
  cheats.rpc.close()
})

function stockFetch(interlock: Interlock): (url: string) => Promise<Response> {
  const signer = interlockAccount(interlock)
  const client = registerExactEvmScheme(new x402Client(), { signer }).register(
    'eip155:*',
    new UptoEvmScheme(signer),
  )
  return wrapFetchWithPayment(fetch, client)
}

async function setUp(rule: object = {}, max = '1 USDC') {
  const { policy } = devPolicy() as { policy: { rules: { name: string }[] } }
  const rules = policy.rules.map((one) => (one.name === 'x402' ? { ...one, ...rule } : one))
  const w = await setUpServed(chain, {
    policy: { ...policy, rules },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '3 USDC', aggregate: '3 USDC' }],
      outflows: [
        { asset: 'USDC', max: '5 USDC', window: '24h' },
        { asset: 'USDC', max, window: '24h', rule: 'x402', perRecipient: true },
      ],
    },
  })
  await chain.write(USDC, 'mint(address,uint256)', [w.wallet.address, 1_000_000n])
  const spent = async () => 1_000_000n - (await chain.balanceOf(USDC, w.wallet.address))
  const heldIds = async () => (await w.status()).open.map(({ id }) => id)
  const agree = async (id = '') =>
    approve(w.gate, id, await signApproval(person.account, (await approvalRequest(w.gate, id)).request))
  return { w, spent, heldIds, agree }
}

async function listen(handle: RequestListener): Promise<string> {
  const server = createServer(handle)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

it('the official client pays on dev 200 times in every form, stops at the merchant’s budget, and reconciles clean', {
  ...LONG,
  timeout: 900_000,
}, async () => {
  const dir = tempDir()
  const { policy, invariants } = devPolicy()
  const outflows = [
    { asset: 'USDC', max: '3 USDC', window: '24h' },
    { asset: 'USDC', max: '1.706 USDC', window: '24h', rule: 'x402', perRecipient: true },
  ]
  scaffold(dir, { policy, invariants: { ...invariants, outflows } })
  const dev = await startDev({ dir })
  const workspace = await openWorkspace({ dir, env: {} })
  const interlock = interlockOf(workspace)
  onTestFinished(() => interlock.close().finally(dev.stop))
  expect(await interlock.send(allow('USDC', PERMIT2, '1 USDC'))).toMatchObject({ status: 'executed' })
  const pay = (path: string) => stockFetch(interlock)(new URL(path, dev.paidApiUrl).href)
  for (let round = 0; round < 50; round++)
    for (const path of ['/upto', '/weather', '/v1', '/permit2'])
      expect(await (await pay(path)).json(), path).toEqual({ forecast: 'sunny' })
  await expect(pay('/weather')).rejects.toThrow('OUTFLOW_CAP')
  expect(await dev.cheats.balanceOf(API, USDC)).toBe(1_700_000n)
  const { budgets } = await interlock.status()
  expect(budgets.filter(({ kind }) => kind === 'outflow').map(({ used }) => used)).toEqual([
    '1.7 USDC',
    '1.7 USDC',
  ])
  expect(await reconcile(workspace.gate)).toMatchObject({
    status: 'clean',
    matched: { length: 201 },
    notices: [],
    charges: [],
  })
})

it('pay_url pays each form once, charges upto what was taken, and keeps the query out of the trail', async () => {
  const { w, spent } = await setUp()
  await w.lands(allow('USDC', PERMIT2, '1 USDC'))
  const agent = await connectAgent(httpTransport(w))
  const pay = (path: string, more = {}) =>
    agent.call('pay_url', { url: api.url + path, maxAmount: '0.01', ...more })
  for (const path of ['/weather?key=secret', '/v1', '/permit2', '/upto']) {
    const { text, json, decision } = await pay(path, { idempotencyKey: path.slice(0, 8) })
    expect(json, text).toMatchObject({
      paid: true,
      httpStatus: 200,
      body: '{"forecast":"sunny"}',
      notice: /data/,
    })
    expect(decision.signature).toBeUndefined()
  }
  expect((await pay('/v1', { idempotencyKey: '/v1' })).decision).toMatchObject({
    error: { code: 'ALREADY_PAID' },
  })
  expect((await pay('/v1', { maxAmount: '0.009 USDC' })).decision).toMatchObject({
    error: { code: 'PRICE_NOT_ACCEPTED' },
  })
  expect(await spent()).toBe(34_000n)
  expect((await w.status()).budgets.filter(({ kind }) => kind === 'outflow').map(({ used }) => used)).toEqual(
    ['0.034 USDC', '0.034 USDC'],
  )
  const trail = JSON.stringify(await w.trail())
  expect(trail).toContain(`"url":"${api.url}/weather"`)
  expect(trail).not.toContain('secret')
  expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', notices: [] })

  const witness = (spender: Address, to: Address) => ({
    typedData: {
      domain: { name: 'Permit2', chainId: 84532, verifyingContract: PERMIT2 },
      primaryType: 'PermitWitnessTransferFrom',
      types: Object.fromEntries(
        Object.entries({
          PermitWitnessTransferFrom:
            'TokenPermissions permitted,address spender,uint256 nonce,uint256 deadline,Witness witness',
          TokenPermissions: 'address token,uint256 amount',
          Witness: 'address to,uint256 validAfter',
        }).map(([name, fields]) => [
          name,
          fields
            .split(',')
            .map((field) => ({ type: field.replace(/ .*/, ''), name: field.replace(/.* /, '') })),
        ]),
      ),
      message: {
        permitted: { token: USDC, amount: 1n },
        spender,
        nonce: 1n,
        deadline: inSeconds(60),
        witness: { to, validAfter: 0n },
      },
    },
  })
  expect(await w.check(witness(X402_SPENDERS.exact, API))).toMatchObject({ status: 'allowed' })
  await w.refuses(witness(X402_SPENDERS.exact, person.address), 'policy', 'SIGNATURE_NOT_ALLOWED')
  for (const spender of [person.address, X402_SPENDERS.upto])
    await w.refuses(witness(spender, API), 'policy', 'UNKNOWN_TYPED_DATA')
})

it('the manual’s client pays through the server', LONG, async () => {
  const { w, spent } = await setUp()
  const env = { GATE_URL: `${w.url}/rpc/${w.token}`, API_URL: `${api.url}/weather` }
  expect(await runScript(examplesOf('guides/x402', 'js')[0], env)).toContain('sunny')
  expect(await spent()).toBe(10_000n)
})

describe('a held payment', () => {
  const approval = { approvers: [person.address] }

  it('pays the next try once it is approved, and only one of those that race', async () => {
    // The budget has no room for the first try and its successor together.
    const { w, spent, heldIds, agree } = await setUp({ approval }, '0.015 USDC')
    const pay = () => stockFetch(w)(`${api.url}/weather`)
    for (const _ of [1, 2]) await expect(pay()).rejects.toThrow('APPROVAL_REQUIRED')
    const [id, ...others] = await heldIds()
    expect(others).toEqual([])
    await agree(id)
    const tries = await Promise.allSettled([pay(), pay(), pay()])
    expect(tries.filter(({ status }) => status === 'fulfilled')).toHaveLength(1)
    expect(await spent()).toBe(10_000n)
    const first = await w.decision(id as string)
    expect([first.code, first.signature]).toEqual(['RENEWED', undefined])
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', notices: [] })
  })

  it('is used up by its own signature, covers no other terms, and outlives its deadline', LONG, async () => {
    const { w, heldIds, agree } = await setUp({ approval })
    const tryOf = (value: bigint, validBefore = inSeconds(300)) =>
      w.send({ typedData: payment(USDC, { from: w.wallet.address, to: API, value, validBefore }) })
    const first = await tryOf(1n)
    await agree(first.id)
    expect(await tryOf(2n)).toMatchObject({ status: 'held' })
    expect((await w.decision(first.id)).signature).toBeDefined()
    expect(await tryOf(1n)).toMatchObject({ status: 'held' })

    for (const id of await heldIds()) await reject(w.gate, id)
    expect(await tryOf(1n)).toMatchObject({ code: 'REJECTED' })

    const late = await tryOf(3n, inSeconds(3))
    await new Promise((resolve) => setTimeout(resolve, 4_000))
    expect(await agree(late.id)).toMatchObject({ status: 'held' })
    expect((await tryOf(3n)).signature).toBeDefined()
    expect(await tryOf(3n)).toMatchObject({ status: 'held' })
  })

  it('of pay_url survives a look-up, and pays under the same key', LONG, async () => {
    const { w, spent, agree } = await setUp({ approval })
    const agent = await connectAgent(httpTransport(w))
    const pay = () =>
      agent.call('pay_url', { url: `${api.url}/weather`, maxAmount: '0.01', idempotencyKey: 'k' })
    const { id } = (await pay()).decision
    expect((await pay()).decision).toMatchObject({ id, status: 'held' })
    await agree(id)
    expect((await agent.call('get_decision', { id })).decision.signature).toBeUndefined()
    expect((await pay()).json).toMatchObject({ paid: true, httpStatus: 200 })
    expect((await pay()).text).toContain('Nothing new was signed')
    expect(await spent()).toBe(10_000n)
  })
})

describe('pay_url', () => {
  it('reaches only a listed host and port, follows no redirect, and cuts a long body', async () => {
    let visits = 0
    const other = await listen((_, response) => response.end(String(++visits)))
    const listed = await listen(({ url }, response) =>
      url === '/away'
        ? response.writeHead(302, { location: other }).end()
        : response.end('x'.repeat(200_000)),
    )
    const agent = await connectAgent(httpTransport((await setUp({ hosts: [new URL(listed).host] })).w))
    const get = (url: string) => agent.call('pay_url', { url, maxAmount: '0.01' })
    expect((await get(other)).decision).toMatchObject({ error: { code: 'HOST_NOT_ALLOWED' } })
    expect((await get(`${listed}/away`)).json).toMatchObject({
      paid: false,
      httpStatus: 302,
      redirectNotFollowed: other,
    })
    expect((await get(listed)).json).toMatchObject({ cutAtBytes: 64_000, body: 'x'.repeat(64_000) })
    expect((await get(listed.replace('//', '//user:word@'))).text).toContain('holds a user')
    expect(visits).toBe(0)
  })

  it('gives up on a server that never ends its answer, and checks the address before it connects', async () => {
    let visits = 0
    const request = new Request(await listen((_, response) => response.write(String(++visits))))
    const bounds = { signal: new AbortController().signal, timeoutMs: 300 }
    await expect(boundedFetch(request, { ...bounds, hosts: ['api.example'] })).rejects.toThrow(
      'private address',
    )
    expect(visits).toBe(0)
    await expect(boundedFetch(request, { ...bounds, hosts: ['127.0.0.1'] })).rejects.toThrow(
      'more than 0.3 s',
    )
  })

  // Only the check runs here: nothing is sent.
  it('takes a private address behind a listed name only if it is listed too', () => {
    const url = new URL('https://api.example/')
    for (const address of [
      '127.0.0.1',
      '10.1.2.3',
      '169.254.0.9',
      '100.64.0.1',
      '0.0.0.0',
      '::1',
      'fd00::1',
      '::ffff:10.1.2.3',
      '64:ff9b::a01:203',
    ])
      expect(() => assertReachable(['api.example'], url, address), address).toThrow('private address')
    assertReachable(['api.example', '10.1.2.3:443'], url, '10.1.2.3')
    for (const address of ['93.184.216.34', '2606:2800::1']) assertReachable(['api.example'], url, address)
    expect(() => assertReachable(['api.example'], new URL('http://api.example/'), '93.184.216.34')).toThrow(
      'TLS',
    )
  })
})
