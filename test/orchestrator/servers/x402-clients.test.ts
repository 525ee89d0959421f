import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { type Address, toHex } from 'viem'
import { describe, expect, it, onTestFinished } from 'vitest'
import { PERMIT2, X402_SPENDERS } from '../../../orchestrator/model/index.ts'
import { reconcile } from '../../../orchestrator/monitor/index.ts'
import { compilePolicy } from '../../../orchestrator/policy/index.ts'
import { assertReachable } from '../../../orchestrator/servers/x402/addresses.ts'
import { boundedFetch } from '../../../orchestrator/servers/x402/bounded-fetch.ts'
import { chooseOffer, limitsOf } from '../../../orchestrator/servers/x402/offers.ts'
import { interlockOf, openWorkspace, scaffold } from '../../../orchestrator/workspace/index.ts'
import { startDev } from '../../../sandbox/dev.ts'
import { openModelRig } from '../../../sandbox/provider/model-rig.ts'
import { API, devPolicy, USDC } from '../../../sandbox/world.ts'
import { examplesOf, runScript } from '../../support/examples.ts'
import { LONG } from '../../support/long.ts'
import { payment, submitSigned, witnessPayment } from '../../support/signatures.ts'
import { approve as allow, tempDir } from '../../support/workspace.ts'
import { connectAgent, httpTransport } from './support.ts'
import { stockFetch, useX402 } from './x402-rig.ts'

const { chain, api, person, setUp } = await useX402()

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
  const { w, spent, charged } = await setUp()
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
  expect(await charged()).toEqual(['0.034 USDC', '0.034 USDC'])
  const trail = JSON.stringify(await w.trail())
  expect(trail).toContain(`"url":"${api.url}/weather"`)
  expect(trail).not.toContain('secret')
  expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', notices: [] })

  const witness = (spender: Address, to: Address) => ({
    typedData: witnessPayment(USDC, { spender, to, amount: 1n, nonce: 1n }),
  })
  expect(await w.check(witness(X402_SPENDERS.exact, API))).toMatchObject({ status: 'allowed' })
  await w.refuses(witness(X402_SPENDERS.exact, person.address), 'policy', 'SIGNATURE_NOT_ALLOWED')
  for (const spender of [person.address, X402_SPENDERS.upto])
    await w.refuses(witness(spender, API), 'policy', 'UNKNOWN_TYPED_DATA')
})

it('one nonce, used at the token and at Permit2, is two payments', async () => {
  const { w, spent, charged } = await setUp()
  // The sample API puts x402's spenders on the chain when it is first asked.
  await fetch(api.url)
  await w.lands(allow('USDC', PERMIT2, '1 USDC'))
  const [from, amount, nonce] = [w.wallet.address, 50_000n, 7n]
  const direct = payment(USDC, { from, to: API, value: amount, nonce: toHex(nonce, { size: 32 }) })
  const witnessed = witnessPayment(USDC, { spender: X402_SPENDERS.exact, to: API, amount, nonce })
  const [first, second] = [await w.send({ typedData: direct }), await w.send({ typedData: witnessed })]
  await submitSigned(chain, direct, first.signature)
  await chain.write(
    X402_SPENDERS.exact,
    'settle(((address,uint256),uint256,uint256),address,(address,uint256),bytes)',
    [[[USDC, amount], nonce, witnessed.message.deadline], from, [API, 0n], second.signature],
  )
  expect(await spent()).toBe(100_000n)
  expect(await charged()).toEqual(['0.1 USDC', '0.1 USDC'])
})

it('upto stays charged in full on a node that shows no logs, and the books stay open', LONG, async () => {
  const model = await openModelRig(chain.url)
  onTestFinished(model.close)
  const { w, spent, charged } = await setUp({}, '1 USDC', { rpcUrl: model.node.url })
  await w.lands(allow('USDC', PERMIT2, '1 USDC'))
  await stockFetch(w)(`${api.url}/upto`)
  model.node.faults = { missingMethods: ['eth_getLogs'] }
  await charged()
  model.node.faults = {}
  await stockFetch(w)(`${api.url}/upto`)
  expect([await spent(), await charged()]).toEqual([8_000n, ['0.014 USDC', '0.014 USDC']])
  expect(await reconcile(w.gate)).toMatchObject({ status: 'clean' })
})

it(
  'behind the hosted node, pay_url pays every form at once and is charged what was taken',
  LONG,
  async () => {
    const model = await openModelRig(chain.url)
    onTestFinished(() => model.stop().finally(model.close))
    const { w, spent, charged } = await setUp({}, '1 USDC', { rpcUrl: model.node.url })
    await w.lands(allow('USDC', PERMIT2, '1 USDC'))
    await fetch(api.url)
    await model.start('hosted')
    const agent = await connectAgent(httpTransport(w))
    const paths = ['/upto', '/weather', '/v1', '/permit2', '/upto', '/upto']
    for (const _ of [1, 2]) {
      const answers = paths.map((path) => agent.call('pay_url', { url: api.url + path, maxAmount: '$0.01' }))
      for (const { text, isError } of await Promise.all(answers)) expect(isError, text).toBe(false)
    }
    await model.stop()
    expect([await spent(), await charged()]).toEqual([84_000n, ['0.084 USDC', '0.084 USDC']])
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', notices: [] })
  },
)

it('the manual’s client pays through the server', LONG, async () => {
  const { w, spent } = await setUp()
  const env = { GATE_URL: `${w.url}/rpc/${w.token}`, API_URL: `${api.url}/weather` }
  expect(await runScript(examplesOf('guides/x402', 'js')[0], env)).toContain('sunny')
  expect(await spent()).toBe(10_000n)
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

  it('never reaches the gate’s own node, on a host that is listed with every port', async () => {
    const agent = await connectAgent(httpTransport((await setUp({ hosts: ['127.0.0.1', 'localhost'] })).w))
    const body = { jsonrpc: '2.0', id: 1, method: 'eth_chainId' }
    for (const url of [chain.url, chain.url.replace('127.0.0.1', 'localhost')])
      expect((await agent.call('pay_url', { url, body, maxAmount: '0' })).text).toContain(
        "the gate's own node",
      )
  })

  it('takes no dollars for ether, and no bare figure where two tokens could be meant', () => {
    const tokens = { USDC: { address: USDC, decimals: 6 }, WETH: { address: API, decimals: 18 } }
    const terms = { sign: 'payment', to: 'any', max: '1', maxLifetime: '1m' }
    const written = Object.keys(tokens).map((token) => ({ name: token, token, ...terms }))
    const { names, rules } = compilePolicy(
      { policy: { version: 1, chainId: 1, tokens, rules: written }, invariants: { version: 1 } },
      person.address,
    )
    const read = (text: string, some = rules) => [...limitsOf(names, some, text, 'maxAmount').values()]
    expect([read('$0.05'), read('0.05 WETH')]).toEqual([[50_000n], [5n * 10n ** 16n]])
    expect(() => read('0.05')).toThrow('which token')
    expect(() => read('$0.05', rules.slice(1))).toThrow('is in dollars')
  })

  it('prefers the offer whose payee is listed for that offer’s own token', () => {
    const tokens = { USDC: { address: USDC, decimals: 6 }, USDT: { address: API, decimals: 6 } }
    const [shop, other] = [chain.newAddress(), chain.newAddress()]
    const terms = { sign: 'payment', max: '1', maxLifetime: '1m' }
    const written = [
      { name: 'shop', token: 'USDC', to: [shop], ...terms },
      { name: 'other', token: 'USDT', to: [other], ...terms },
    ]
    const { names, rules } = compilePolicy(
      { policy: { version: 1, chainId: 1, tokens, rules: written }, invariants: { version: 1 } },
      person.address,
    )
    const limits = limitsOf(names, rules, '$1', 'maxAmount')
    const offers = [other, shop].map((payTo) => ({ asset: USDC, payTo, amount: '1' }))
    expect(chooseOffer({ names, rules, limits }, 2, offers).offer.payTo).toBe(shop)
  })

  it('gives up on a server that never ends its answer, and checks the address before it connects', async () => {
    let visits = 0
    const request = new Request(await listen((_, response) => response.write(String(++visits))))
    const bounds = { nodes: [], signal: new AbortController().signal, timeoutMs: 300 }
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
