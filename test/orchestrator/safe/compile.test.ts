import { readFileSync } from 'node:fs'
import { toHex } from 'viem'
import { describe, expect, it } from 'vitest'
import { batchFile, compileForModule, reviewForModule } from '../../../orchestrator/accounts/index.ts'
import { compilePolicy, type Policy } from '../../../orchestrator/policy/index.ts'
import { openRule } from '../../support/workspace.ts'

const address = (index: number) => toHex(0xabc000 + index, { size: 20 })
const SAFE = address(0)
const NAMES = {
  tokens: { USDC: { address: address(1), decimals: 6 }, NFT: { address: address(2), standard: 'erc721' } },
  addresses: { ann: address(3), bob: address(4), pool: address(5) },
}
const DAILY = { asset: 'USDC', max: '100 USDC', window: '24h' }
const pay = (to: unknown, name = 'pay') => ({
  name,
  to: ['USDC'],
  function: 'transfer(address to, uint256 amount)',
  args: { to: to === 'any' ? to : { in: to } },
})

function policyOf(rules: object[], outflows: object[] = [DAILY]): Policy {
  return compilePolicy(
    { policy: { version: 1, chainId: 1, ...NAMES, rules }, invariants: { version: 1, outflows } },
    SAFE,
  )
}

describe('what cannot be bounded is an error that names the mend', () => {
  it.each<[string, object, object[], RegExp, RegExp]>([
    ['no cap', pay(['ann']), [], /lets USDC go to ann with no cap/, /Add a cap on all of USDC/],
    ['an unlimited cap', pay(['ann']), [{ asset: 'USDC', max: 'unlimited' }], /no cap/, /not "unlimited"/],
    ['a cap on another payee', pay(['ann', 'bob']), [{ ...DAILY, to: 'ann' }], /go to bob/, /Add a cap/],
    [
      'a cap for each of any payees',
      pay('any'),
      [{ ...DAILY, perRecipient: true }],
      /go to anyone/,
      /Add a cap/,
    ],
    ['ETH with no cap', { name: 'r', to: ['ann'], maxValue: '1' }, [], /lets ETH go/, /Add a cap/],
    [
      'a call that may move an unlimited token',
      openRule('r', ['pool'], 'work()'),
      [{ asset: 'USDC', max: 'unlimited' }],
      /USDC/,
      /Add a cap/,
    ],
    [
      'a cap that no meter holds',
      pay(['ann']),
      [{ asset: 'USDC', max: String(2n ** 96n) }],
      /cannot hold the cap/,
      /at most/,
    ],
    [
      'a function on any contract',
      { name: 'r', to: 'any', function: 'work()' },
      [],
      /any contract/,
      /List the contracts/,
    ],
    [
      'an unlisted token',
      openRule('r', ['pool'], 'transfer(address,uint256)'),
      [],
      /no ERC-20 token of the policy/,
      /Add it to "tokens"/,
    ],
    ['an NFT', openRule('r', ['NFT'], 'transferFrom(address,address,uint256)'), [], /no ERC-20/, /owners/],
    [
      'an operator of a collection',
      openRule('r', ['NFT'], 'setApprovalForAll(address,bool)'),
      [],
      /cannot measure or take back/,
      /owners/,
    ],
    [
      'an allowance under another name',
      openRule('r', ['USDC'], 'increaseApproval(address,uint256)'),
      [DAILY],
      /may give an allowance/,
      /"self"/,
    ],
    [
      'a loan that anyone may be paid',
      openRule('r', ['pool'], 'withdraw(address asset, uint256 amount, address to)'),
      [DAILY],
      /pay anyone/,
      /"to": \{ "in": \["self"\]/,
    ],
    [
      'the same, with arguments that have no names',
      openRule('r', ['pool'], 'withdraw(address,uint256,address)'),
      [DAILY],
      /pay anyone/,
      /"2": \{ "in": \["self"\]/,
    ],
    [
      'the same, with arguments that have other names',
      openRule('r', ['pool'], 'redeem(uint256 shares, address onBehalf, address owner)'),
      [DAILY],
      /pay anyone/,
      /"onBehalf": \{ "in": \["self"\]/,
    ],
    [
      'credit for another',
      openRule('r', ['pool'], 'approveDelegation(address,uint256)'),
      [DAILY],
      /cannot measure or take back/,
      /owners/,
    ],
    ['an order', openRule('r', ['pool'], 'setPreSignature(bytes,bool)'), [], /cannot measure/, /owners/],
    [
      'an item far along a list',
      { ...openRule('r', ['pool'], 'f(uint8[] a)'), args: { 'a[200]': { max: 1 } } },
      [],
      /too far along/,
      /every item/,
    ],
  ])('%s', (_, rule, outflows, problem, mend) => {
    expect(() => compileForModule(policyOf([rule], outflows))).toThrow(
      expect.objectContaining({ message: expect.stringMatching(problem), hint: expect.stringMatching(mend) }),
    )
  })
})

describe("the thief's figure", () => {
  it.each<[object[], object[], string]>([
    [[pay(['ann', 'bob'])], [DAILY], '100 USDC a day, to ann or bob'],
    [[pay('any')], [{ ...DAILY, window: '7h' }], '400 USDC a day, to anyone'],
    [
      [pay(['ann'])],
      [
        { ...DAILY, window: '1h' },
        { ...DAILY, max: '900 USDC', window: '7d' },
      ],
      '900 USDC a day, to ann',
    ],
    [[pay(['ann', 'bob'])], [{ ...DAILY, perRecipient: true }], '200 USDC a day, to ann or bob'],
    [
      [pay(['ann', 'bob'])],
      [DAILY, { ...DAILY, max: '5 USDC', to: 'ann' }, { ...DAILY, max: '7 USDC', to: 'bob' }],
      '12 USDC a day, to ann or bob',
    ],
    // A thief picks the looser of two rules that allow one call.
    [
      [pay(['ann']), pay(['ann'], 'loose')],
      [DAILY, { ...DAILY, max: '1 USDC', rule: 'pay' }],
      '100 USDC a day, to ann',
    ],
    [[openRule('r', ['pool'], 'work()')], [DAILY], '100 USDC a day, to anyone by way of pool'],
    [[pay(['self']), { name: 'revoke', revokes: true }], [DAILY], ''],
  ])('%#', (rules, outflows, text) => {
    expect(
      reviewForModule(policyOf(rules, outflows))
        .bounds.thief.takes.map((take) => take.text)
        .join(),
    ).toBe(text)
  })

  it('names what only the gate enforces', () => {
    const rule = { ...pay(['ann']), approval: { approvers: ['bob'] } }
    expect(reviewForModule(policyOf([rule])).bounds.gateOnly).toContain('people\'s approval, in rule "pay"')
  })
})

it('the root depends on the policy’s meaning, not on the order of its keys', () => {
  const rule = { name: 'r', to: ['pool'], function: 'f(uint8 a, uint8 b)' }
  const roots = [
    { a: { max: 1 }, b: { in: [1, 2] } },
    { b: { in: [1, 2] }, a: { max: 1 } },
  ].map((args) => compileForModule(policyOf([{ ...rule, args }])).digest)
  expect(roots[0]).toBe(roots[1])
})

// Anchored roots outlive releases. A change here stops every Safe until its owner anchors again.
it.each(['vendors', 'trading'])('the %s recipe compiles to the digest that it always has', (name) => {
  const [policy, invariants] = ['policy', 'invariants'].map((file) =>
    JSON.parse(readFileSync(`policy/recipes/${name}/${file}.json`, 'utf8')),
  )
  expect(compileForModule(compilePolicy({ policy, invariants }, SAFE)).digest).toMatchSnapshot()
})

it('a long list of payees is shared out among leaves', () => {
  const payees = Array.from({ length: 3_000 }, (_, index) => address(100 + index))
  const { leaves } = compileForModule(policyOf([pay(payees)]))
  expect([leaves.length, leaves.flatMap(({ parties = [] }) => parties)]).toEqual([250, payees])
})

it('a batch file has the shape that the Transaction Builder imports', () => {
  expect(batchFile(8453, 'name', [{ to: SAFE, value: '0', data: '0x12' }])).toMatchObject({
    version: '1.0',
    chainId: '8453',
    meta: { name: 'name', checksum: expect.stringMatching(/^0x[0-9a-f]{64}$/) },
    transactions: [{ to: expect.stringMatching(/abc000$/i), value: '0', data: '0x12' }],
  })
})

it('holds no agent’s cap against the others, and lets a plain transfer carry no calldata', () => {
  const rules = [pay(['ann']), { name: 'eth', to: ['ann'], maxValue: '1', attributionTag: true }]
  const outflows = [DAILY, { asset: 'ETH', max: '1 ETH' }]
  const withAgent = compilePolicy(
    {
      policy: { version: 1, chainId: 1, ...NAMES, rules, agents: { a: { rules: ['pay'] } } },
      invariants: { version: 1, outflows: [...outflows, { ...DAILY, max: '1 USDC', agent: 'a' }] },
    },
    SAFE,
  )
  const { leaves } = compileForModule(withAgent)
  expect(leaves).toEqual(compileForModule(policyOf(rules, outflows)).leaves)
  expect(leaves.find(({ rule }) => rule === 'eth')?.maxSize).toBe(0n)
  expect(reviewForModule(withAgent).bounds.gateOnly.filter((line) => /agent|outflow/.test(line))).toEqual([
    'which agent may use which rule: the key has them all',
    "each agent's own outflow caps",
  ])
})
