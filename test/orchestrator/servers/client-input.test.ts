import { PassThrough } from 'node:stream'
import { concat, type Hex, size, toHex } from 'viem'
import { afterAll, describe, expect, it } from 'vitest'
import { stringify } from '../../../orchestrator/base/index.ts'
import { readSignIn } from '../../../orchestrator/policy/sign-in.ts'
import { stdioTransport } from '../../../orchestrator/servers/index.ts'
import { examplesOf, runScript } from '../../support/examples.ts'
import { LONG } from '../../support/long.ts'
import { payment } from '../../support/signatures.ts'
import { approve, everydayRules, useChain } from '../../support/workspace.ts'
import { closeServed, connectAgent, httpTransport, setUpServed } from './support.ts'

const chain = await useChain()
const [usdc, treasury, tagged] = [await chain.deploy('UsdcLikeToken'), chain.newAddress(), chain.newAddress()]
const everyday = everydayRules(usdc, treasury).policy as { rules: object[] }
const w = await setUpServed(chain, {
  policy: {
    ...everyday,
    rules: [
      ...everyday.rules,
      { name: 'tagged', to: [tagged], maxValue: '1 ETH', attributionTag: true },
      { name: 'tagged-revokes', revokes: true, attributionTag: true },
      { name: 'x402', sign: 'payment', token: 'USDC', to: 'any', max: 'unlimited', maxLifetime: '1h' },
      { name: 'login', sign: 'siwe', domains: ['app.example'] },
    ],
  },
  invariants: {
    allowances: [{ token: 'USDC', perSpender: '1 USDC', aggregate: '1 USDC' }],
    outflows: ['ETH', 'USDC'].map((asset) => ({ asset, max: 'unlimited' })),
  },
})
await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 10n ** 18n])
const agent = await connectAgent(httpTransport(w))
afterAll(closeServed)

it('every schema keeps to the vendors’ rules, in under 20,000 characters', async () => {
  const { tools } = await agent.client.listTools()
  const KEYS = ['type', 'description', 'properties', 'required', 'items', 'enum']
  function check(part: Record<string, unknown>, where: string): void {
    expect(part.type, where).toMatch(/^(string|integer|number|boolean|array|object)$/)
    expect(
      Object.keys(part).filter((key) => !KEYS.includes(key)),
      where,
    ).toEqual([])
    if (part.type === 'array') check(part.items as never, `${where}[]`)
    for (const [name, inner] of Object.entries(part.properties ?? {})) check(inner, `${where}.${name}`)
  }
  for (const { name, inputSchema: schema } of tools) check(schema, name)
  expect(JSON.stringify(tools).length).toBeLessThan(20_000)
  expect(tools.find(({ name }) => name === 'send_action')?.inputSchema.properties?.action).toMatchObject({
    properties: Object.fromEntries(
      'to value data function args calls typedData message chainId expect safetyContext idempotencyKey'
        .split(' ')
        .map((key) => [key, {}]),
    ),
  })
})

const eth = { to: 'treasury', value: '0.001 ETH' }
const line = { kind: 'send', asset: 'ETH', max: '0.001 ETH' }
it.each([
  [
    'transfer_erc20',
    { tokenAddress: 'USDC', to: 'treasury', amount: 0.000001, network: null, expect: '', idempotencyKey: '' },
  ],
  ['check_action', { action: JSON.stringify(eth), network: 'eip155:84532' }],
  [
    'check_action',
    {
      action: { ...eth, data: '', calls: null, message: '', gas: null, chainId: '0x14a34' },
      network: 'Base Sepolia',
    },
  ],
  [
    'check_action',
    {
      action: {
        calls: JSON.stringify([{ ...eth, args: null }]),
        expect: [JSON.stringify({ ...line, to: null, spender: '' })],
      },
    },
  ],
  ['get_block', { blockIdentifier: 1 }],
  ['get_policy', { offset: '0' }],
  [
    'multicall',
    {
      calls: [{ contractAddress: 'USDC', functionName: 'balanceOf', args: '["self"]', abiJson: null }],
      allowFailure: 'false',
    },
  ],
  [
    'read_contract',
    {
      contractAddress: 'USDC',
      functionName: 'decimals',
      abiJson: [{ name: 'decimals', outputs: [{ type: 'uint8' }] }],
    },
  ],
])('%s reads %j', async (name, args) => {
  const { isError, text } = await agent.call(name, args)
  expect(isError, text).toBe(false)
})

it('what would lose something is still refused', async () => {
  const pay = { tokenAddress: 'USDC', to: 'treasury' }
  await expect(agent.call('transfer_erc20', { ...pay, amount: 0.1 + 0.2 })).rejects.toThrow('lose digits')
  expect((await agent.call('transfer_erc20', { ...pay, amount: null })).text).toContain(
    'amount: expected a string',
  )
  expect(
    (await agent.call('transfer_erc20', { ...pay, amount: '1', network: 'eip155:8453' })).text,
  ).toContain('only')
})

it('a bare integer is exact, through JSON-RPC and on standard input', async () => {
  const value = 10_000_000_000_000_001n
  const typedData = stringify(payment(usdc, { from: w.wallet.address, to: treasury, value })).replace(
    `"${value}"`,
    String(value),
  )
  for (const [method, text] of [
    ['eth_signTypedData', typedData],
    ['eth_signTypedData_v4', JSON.stringify(typedData)],
  ]) {
    const body = `{"id":1,"method":"${method}","params":["${w.wallet.address}",${text}]}`
    expect(await (await fetch(`${w.url}/rpc/${w.token}`, { method: 'POST', body })).json()).toMatchObject({
      result: expect.stringMatching(/^0x/),
    })
  }
  expect((await w.status()).signatures[0]?.summary).toContain('10000000000.000001 USDC')

  const input = new PassThrough()
  const transport = stdioTransport(input, new PassThrough(), () => {})
  const heard = new Promise((resolve) => Object.assign(transport, { onmessage: resolve }))
  await transport.start()
  const params = `{"value":${value},"ether":1.000000000000000001,"noise":${0.1 + 0.2},"text":"\\":${value}"}`
  input.end(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}\n`)
  expect(await heard).toMatchObject({
    params: { value: String(value), ether: '1.000000000000000001', noise: 0.1 + 0.2, text: `":${value}` },
  })
})

it('a builder code goes on a payment or a revoke whose rule allows it, and nothing else does', async () => {
  const suffix = (codes: Hex): Hex =>
    concat([codes, toHex(size(codes), { size: 1 }), '0x00', `0x${'8021'.repeat(8)}`])
  const code = suffix(toHex('bc_b7k3p9da'))
  expect((await w.lands({ to: tagged, value: 1, data: code })).summary).toMatch(/ETH to 0x/)
  await w.lands(approve('USDC', 'spender1', '1 USDC'))
  const revoke = concat(['0x095ea7b3', toHex(0xbeef1, { size: 32 }), toHex(0, { size: 32 })])
  await w.lands({ to: usdc, data: concat([revoke, code]) })
  const { reason } = await w.refuses(
    { to: treasury, value: 1, data: code },
    'policy',
    'CALLDATA_NOT_CANONICAL',
  )
  for (const data of [suffix(revoke), concat([revoke, code])])
    await w.refuses({ to: tagged, value: 1, data }, 'policy')
  await w.refuses({ to: usdc, data: concat([revoke, '0x1234']) }, 'policy')
  expect(
    (await w.rpc('eth_sendTransaction', { to: treasury, value: '0x1', data: code })).error.message.indexOf(
      String(reason),
    ),
  ).toBe(0)
})

it('the wallet’s own chain may be switched to, and no other', async () => {
  for (const chainId of ['0x14a34', 84532, '84532', 'eip155:84532'])
    expect(await w.rpc('wallet_switchEthereumChain', { chainId })).toMatchObject({ result: null })
  expect((await w.rpc('wallet_switchEthereumChain', { chainId: '0x1' })).error.code).toBe(4902)
})

describe('a sign-in message', () => {
  const lines = [
    'https://app.example wants you to sign in with your Ethereum account:',
    w.wallet.address,
    '',
    'URI: https://app.example',
    'Version: 1',
    'Chain ID: 84532',
    'Nonce: 3f2b8c1e-5d4a-4b6f-9c7e-1a2b3c4d5e6f',
    'Issued At: 2026-01-01T00:00:00Z',
  ]

  it('may bend the standard harmlessly', async () => {
    for (const end of ['\n', '\r\n'])
      expect(await w.check({ message: lines.join(end) + end })).toMatchObject({ status: 'allowed' })
  })

  it('is refused by its line if a site could read it otherwise', () => {
    const edited = (index: number, text: string) => readSignIn(lines.toSpliced(index, 0, text).join('\n'))
    expect(edited(0, 'Hello')).toContain('line 1,')
    expect(edited(2, 'Expiration Time: 2026-01-01T00:01:00Z')).toContain('line 3,')
    expect(edited(6, 'Chain ID: 1')).toContain('line 7,')
    expect(edited(7, 'Expiration Time: 2026-01-01T00:01:00Z')).toContain('line 9,')
  })
})

it.each(['Vercel AI SDK', 'AgentKit'])('the manual’s example for %s pays', LONG, async (heading) => {
  const before = await chain.client.getBalance({ address: treasury })
  const env = { GATE_URL: `${w.url}/rpc/${w.token}`, MCP_URL: `${w.url}/mcp/${w.token}`, TREASURY: treasury }
  await runScript(examplesOf('guides/agents', 'js', heading)[0], env)
  expect((await chain.client.getBalance({ address: treasury })) - before).toBe(10n ** 14n)
})
