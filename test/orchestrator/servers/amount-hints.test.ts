/** @module-tag slow */

import { type Address, parseEther } from 'viem'
import { afterAll, beforeAll, expect, test } from 'vitest'
import type { Action } from '../../../orchestrator/index.ts'
import { runCli } from '../../support/cli.ts'
import { openRule, transfer, useChain } from '../../support/workspace.ts'
import { type Agent, closeServed, connectAgent, httpTransport, type Served, setUpServed } from './support.ts'

const chain = await useChain()
let w: Served
let agent: Agent
let token: Address
let payee: Address
let policy: object

const balance = () => chain.read<bigint>(token, 'balanceOf(address) returns (uint256)', [payee])
const pay = (amount: string) => agent.call('transfer_erc20', { tokenAddress: 'A', to: 'payee', amount })
/** What follows a hint's words, up to the end of the amount. */
const after = (words: string, text: string): string =>
  String(new RegExp(`${words}([\\d.]+( A| ETH)?)`).exec(text)?.[1])

async function paidBy(work: () => Promise<unknown>): Promise<bigint> {
  const before = await balance()
  await work()
  return (await balance()) - before
}

beforeAll(async () => {
  token = await chain.deployToken('A', 6)
  payee = chain.newAddress()
  policy = {
    tokens: { A: { address: token, decimals: 6 } },
    addresses: { payee },
    rules: [
      { name: 'pay-eth', to: ['payee'], maxValue: '1 ETH' },
      {
        name: 'pay',
        to: ['A'],
        function: 'transfer(address to, uint256 amount)',
        args: { to: 'any', amount: { min: 20, max: 500_000_000 } },
      },
      openRule('approve', ['A'], 'approve(address,uint256)'),
    ],
  }
  const invariants = {
    allowances: [{ token: 'A', perSpender: '1 A', aggregate: '1 A' }],
    outflows: [
      { asset: 'A', max: '400 A' },
      { asset: 'ETH', max: '1 ETH' },
    ],
  }
  w = await setUpServed(chain, { policy, invariants })
  await chain.write(token, 'mint(address,uint256)', [w.wallet.address, 1_000_000_000n])
  agent = await connectAgent(httpTransport(w))
})

afterAll(closeServed)

test.each([
  ['transfer_erc20', 'amount', { tokenAddress: 'A', to: 'payee' }],
  ['approve_token_spending', 'amount', { tokenAddress: 'A', spenderAddress: 'payee' }],
  ['transfer_native', 'amount', { to: 'payee' }],
  ['write_contract', 'value', { contractAddress: 'A', functionName: 'transfer', args: ['payee', '20'] }],
])('%s, whose %s is in whole tokens, never advises base units', async (tool, field, rest) => {
  for (const bad of ['5e-5', '1,000', '-1', '0x32', '', 'half', '5 B', '0.0000000000000000001']) {
    // An optional field that is blank is not given.
    if (bad === '' && field === 'value') continue
    const { isError, text } = await agent.call(tool, { ...rest, [field]: bad })
    expect([isError, text]).toEqual([true, expect.stringContaining(`${field}: "${bad}"`)])
    expect(text).not.toMatch(/base units|USDC/)
  }
})

test.each([
  ['5e-5', 50n],
  ['1.25E-4 A', 125n],
  ['2e1', 20_000_000n],
  ['.5', 500_000n],
  ['0.25A', 250_000n],
])('following the hint for %s pays what was meant', async (written, meant) => {
  const { text } = await pay(written)
  expect(await paidBy(() => pay(after('Write "', text)))).toBe(meant)
})

test('following the hint for ether pays what was meant', async () => {
  const send = (amount: string) => agent.call('transfer_native', { to: 'payee', amount })
  await send(after('Write "', (await send('5e-5')).text))
  expect(await chain.client.getBalance({ address: payee })).toBe(parseEther('0.00005'))
})

test("a rule's bounds in base units are told in the token's unit", async () => {
  const { text } = await pay('0.000001')
  expect(await paidBy(() => pay(after('below the least of ', text)))).toBe(20n)
  expect((await pay('501')).text).toContain('above the limit of 500 A')
})

test('an allowance is told in the unit that sets it', async () => {
  const parties = { tokenAddress: 'A', spenderAddress: 'payee' }
  await agent.call('approve_token_spending', { ...parties, amount: '0.00005' })
  expect((await agent.call('get_allowance', parties)).json).toMatchObject({
    allowance: '50',
    message: expect.stringContaining('"0.00005 A"'),
  })
  await agent.call('approve_token_spending', { ...parties, amount: '0' })
})

test("an action file's hint gives the figure with its own token", async () => {
  const send = (amount: string) =>
    runCli(['send', '-'], { dir: w.dir, env: w.env, input: JSON.stringify(transfer('A', 'payee', amount)) })
  const { stderr } = await send('0.00005')
  expect(await paidBy(() => send(after('as in "', stderr)))).toBe(50n)
})

test.each<[string, () => Action]>([
  ['an argument of an unknown token', () => ({ to: 'payee', function: 'buy(uint256)', args: ['0.5'] })],
  ['a token outside the policy', () => transfer(payee, 'self', '0.5')],
  ['a value that is no amount', () => ({ to: 'payee', value: true as never })],
])('the hint for %s guesses no token', async (_, action) => {
  const { isError, text } = await agent.call('check_action', { action: action() })
  expect([isError, text]).toEqual([true, expect.stringContaining('base units')])
  expect(text).not.toMatch(/USDC|\d A\b/)
})

test("a policy file's hint names the cap's own token", async () => {
  w.write({ invariants: { outflows: [{ asset: 'A', max: '4e2 A' }] } })
  expect((await runCli(['policy', 'check'], { dir: w.dir })).stderr).toContain('Write "400 A"')
})

test('what a budget has left can be sent as it is written, and is all that is left', async () => {
  const left = /([\d.]+ A) left/.exec((await pay('400')).text)?.[1]
  await pay(String(left))
  expect(await balance()).toBe(400_000_000n)
})

test('"Send at most" and "Spend … less" can be followed as they are written', async () => {
  const open = [{ asset: 'A', max: 'unlimited' }]
  const other = await setUpServed(chain, { policy, invariants: { outflows: open } })
  await chain.write(token, 'mint(address,uint256)', [other.wallet.address, 3_000_050n])
  const { call } = await connectAgent(httpTransport(other))
  const send = (amount: string) => call('transfer_erc20', { tokenAddress: 'A', to: 'payee', amount })
  const most = after('Send at most ', (await send('4')).text)

  await other.anchor({ invariants: { outflows: open, minBalances: [{ asset: 'A', min: '3 A' }] } })
  expect((await send(most)).text).toContain('Spend 3 A less')
  await other.anchor({ invariants: { outflows: open, minBalances: [{ asset: 'A', min: '10 A' }] } })
  expect((await send('1')).decision.hint).toBe('Fund the wallet.')
  await other.anchor({ invariants: { outflows: open } })
  expect(await paidBy(() => send(most))).toBe(3_000_050n)
})

test('what is left for fees is not offered as an amount to send', async () => {
  const invariants = {
    outflows: [{ asset: 'ETH', max: '1 ETH' }],
    fees: { windows: [{ max: '1 gwei', window: '24h' }] },
  }
  const other = await setUpServed(chain, { policy, invariants })
  const { hint } = await other.refuses({ to: 'payee', value: '1 wei' }, 'invariants', 'FEE_WINDOW_CAP')
  expect(hint).toBe('0.000000001 ETH left for fees: have the owner raise the cap.')
})

test('JSON-RPC says that a value is in wei', async () => {
  const { error } = await w.rpc('eth_sendTransaction', { to: payee, value: '0.001 ETH' })
  expect(error.message).toMatch(/value: .*wei/)
})
