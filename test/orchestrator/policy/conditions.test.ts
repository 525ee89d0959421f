import { createHash } from 'node:crypto'
import { type Address, type Hex, toHex } from 'viem'
import { describe, expect, it } from 'vitest'
import { compilePolicy, matchCall } from '../../../orchestrator/policy/index.ts'
import { calldata } from '../../support/chain.ts'

const address = (n: number): Address => toHex(0xbeef0 + n, { size: 20 })
const [self, shop, ann, eve] = [address(1), address(2), address(3), address(4)]
const USDC = '0x036CbD53842c5426634e7929541eC2318f3dCF7e'

function compile(rule: object, invariants: object = {}) {
  const tokens = { USDC: { address: USDC, decimals: 6 } }
  const policy = {
    version: 1,
    chainId: 84532,
    tokens,
    addresses: { shop, ann },
    rules: [{ name: 'r', to: ['shop'], ...rule }],
  }
  return compilePolicy({ policy, invariants: { version: 1, ...invariants } }, self)
}

/** Why a rule refuses some calldata, or "allowed". */
function verdict(rule: object, data: string): string {
  const policy = compile(rule)
  try {
    matchCall(policy, { to: shop, value: 0n, data: data as Hex })
    return 'allowed'
  } catch (error) {
    return (error as Error).message.replace('rule "r": ', '')
  }
}

describe('conditions', () => {
  const signature = 'pay((address to, uint256 amount)[] legs, address[] path, int24 tick)'
  const args = {
    'legs.to': { in: ['ann', 'self'] },
    'legs.amount': { min: '1 USDC', max: '2 USDC' },
    legs: { maxLength: 2 },
    path: 'any',
    'path[-1]': { in: ['ann'] },
    tick: { min: -5, max: 5 },
  }
  const leg = (to: Address, amount = 1_000_000n) => ({ to, amount })

  it.each([
    [[leg(ann), leg(self, 2_000_000n)], [eve, ann], -5, 'allowed'],
    [[leg(ann), leg(shop)], [ann], 0, 'legs.to is shop, not ann or self'],
    [[leg(ann, 2_000_001n)], [ann], 0, 'legs.amount is 2.000001 USDC, above the limit of 2 USDC'],
    [[leg(ann, 999_999n)], [ann], 0, 'legs.amount is 0.999999 USDC, below the least of 1 USDC'],
    [[leg(ann), leg(ann), leg(ann)], [ann], 0, 'legs has length 3, above the limit of 2'],
    [[], [ann, shop], 0, 'path[-1] is shop, not ann'],
    [[], [], 0, 'path[-1] does not exist in this call'],
    [[], [ann], -6, 'tick is -6, below the least of -5'],
  ])('reach into tuples and lists: case %#', (legs, path, tick, expected) => {
    expect(verdict({ function: signature, args }, calldata(signature, [legs, path, tick]))).toBe(expected)
  })

  it.each([
    ['f(address to)', {}, 'the address argument "to" has no condition'],
    ['f((uint8 n, bytes data) p)', {}, 'the bytes argument "p.data" has no condition'],
    ['f(address[] path)', { 'path[0]': { in: ['ann'] } }, '"path" has no condition'],
    ['f(address[] path)', { path: { maxLength: 2 } }, '"path" has no condition'],
    ['f(uint8 n)', { m: 'any' }, 'policy/policy.json: rules[0].args.m: there is no argument "m"'],
    ['f(address to)', { to: { max: 1 } }, 'do not apply to address'],
    ['f(uint8 n)', { n: { min: 2, max: 1 } }, '"min" is above "max"'],
    ['f(uint8 n)', { n: { mx: 1 } }, 'unknown key "mx"'],
  ])('are checked when %s is compiled with %j', (written, conditions, message) => {
    expect(() => compile({ function: written, args: conditions })).toThrow(message)
  })
})

describe('calldata', () => {
  const rule = { function: 'f(address to, bytes data)', args: { to: { in: ['ann'] }, data: 'any' } }
  const data = calldata(rule.function, [ann, '0x01'])
  const word = (hex: string): string => hex.padStart(64, '0')

  it.each([
    ['dirty address bits', `${data.slice(0, 10)}ff${data.slice(12)}`],
    ['a moved offset', data.replace(word('40'), word('60') + word('0'))],
    ['dirty padding', `${data.slice(0, -2)}ff`],
    ['a cut', data.slice(0, -2)],
  ])('with %s is not canonical', (_, bent) => {
    expect(verdict({ ...rule, attributionTag: true }, bent)).toContain('not the canonical encoding')
  })

  it('may end in a tag of up to 256 bytes only if the rule says so', () => {
    expect(verdict(rule, data)).toBe('allowed')
    expect(verdict(rule, `${data}8021`)).toContain('2 bytes follow the arguments')
    expect(verdict({ ...rule, attributionTag: true }, data + '80'.repeat(256))).toBe('allowed')
    expect(verdict({ ...rule, attributionTag: true }, data + '80'.repeat(257))).toContain('more than 256')
  })

  it('must be empty under a rule with no function', () => {
    expect([verdict({}, '0x'), verdict({}, '0x00')]).toEqual([
      'allowed',
      expect.stringContaining('no rule allows'),
    ])
  })
})

it.each([
  [
    { outflows: [{ asset: 'shop', max: 1 }] },
    'policy/invariants.json: outflows[0].asset: "shop" is not a token',
  ],
  [{ outflows: [{ asset: 'ETH', max: '1 USDC' }] }, 'outflows[0].max: "1 USDC" is in USDC'],
  [{ outflows: [{ asset: 'ETH', max: 1, rule: 'x' }] }, 'no rule named "x"'],
  [{ outflows: [{ asset: 'ETH', max: 1, window: '1 day' }] }, 'outflows[0].window: expected a whole number'],
  [{ allowances: [{ token: 'USDC', perSpender: 1 }] }, 'allowances[0].aggregate: is missing'],
])('invariants name the field at fault in %j', (invariants, message) => {
  expect(() => compile({}, invariants)).toThrow(message)
})

describe('the digest', () => {
  const text = `{"invariants":{"version":1},"policy":{"addresses":{"a":"${USDC.toLowerCase()}"},"chainId":84532,"rules":[],"version":1}}`
  const digestOf = (policy: object): Hex => compilePolicy({ policy, invariants: { version: 1 } }, self).digest
  const policy = { version: 1, rules: [], chainId: 84532, addresses: { a: USDC } }

  it('is pinned, whatever the key order, address case or $schema', () => {
    expect(digestOf({ ...policy, $schema: 'x' })).toBe(`0x${createHash('sha256').update(text).digest('hex')}`)
    expect(digestOf(policy)).toBe('0x09e6c4d7164d6b2d46d4e41419904c31c1abd35c5bcb2cdc9353f90d81cdf094')
  })

  it('changes with the content', () => {
    expect(digestOf({ ...policy, chainId: 8453 })).not.toBe(digestOf(policy))
  })
})
