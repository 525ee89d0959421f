import fc from 'fast-check'
import { type Address, maxUint160, toHex } from 'viem'
import { describe, expect, it } from 'vitest'
import {
  formatAmount,
  NATIVE,
  PERMIT2,
  parseAction,
  parseAmount,
  propose,
  type Token,
  UNLIMITED,
} from '../../../orchestrator/model/index.ts'
import { createNames } from '../../../orchestrator/protocols/index.ts'
import { calldata } from '../../support/chain.ts'

const address = (n: number): Address => toHex(0xbeef0 + n, { size: 20 })
const token = (name: string, decimals: number): Token => ({
  name,
  address: address(decimals),
  standard: 'erc20',
  decimals,
  tolerance: 0n,
})
const [self, usdc] = [address(1), address(6)]
const names = createNames(self, [token('USDC', 6), token('GUSD', 2), token('YAM', 24)])

describe('an amount', () => {
  it.each([
    ['2.5 USDC', 2_500_000n],
    ['0.001 ETH', 10n ** 15n],
    ['3 gwei', 3n * 10n ** 9n],
    ['1.500 GUSD', 150n],
    ['1 YAM', 10n ** 24n],
    ['0x10', 16n],
    [7, 7n],
    ['unlimited', UNLIMITED],
  ])('%s is read exactly', (input, amount) => {
    expect(parseAmount(names, input, 'value')).toBe(amount)
  })

  it.each([
    ['2.5', 'is a fraction with no unit'],
    [0.5, 'is a fraction with no unit'],
    ['0.0000001 USDC', 'more than the 6 decimals'],
    ['1 ETH', 'this is an amount of USDC'],
    ['1 usdc', 'has a unit that is not'],
    ['-1', 'is negative'],
    ['1,000 USDC', 'separator'],
    ['1e6', 'exponent'],
    ['1USDC', 'needs a space'],
    ['', 'is not an amount'],
    ['１', 'is not an amount'],
    [2 ** 53, 'too large to be exact'],
    [String(UNLIMITED + 1n), 'does not fit'],
  ])('%s is refused', (input, message) => {
    expect(() => parseAmount(names, input, 'value', usdc)).toThrow(message)
  })

  it('reads back as it was written', () => {
    const tokens = fc.constantFrom(NATIVE, usdc, address(2), address(24), address(99))
    const holds = fc.property(
      tokens,
      fc.bigInt(0n, UNLIMITED),
      (asset, amount) => parseAmount(names, formatAmount(names, asset, amount), 'value', asset) === amount,
    )
    fc.assert(holds, { seed: 1, numRuns: 1000 })
  })
})

describe('an action', () => {
  const dataOf = (action: unknown) =>
    propose(names, 1, parseAction(action, 'a.json'), 'a.json').intent.calls[0]?.data
  const calling = (signature: string, ...args: unknown[]) => ({ to: 'USDC', function: signature, args })

  it('takes names, units, tuples, lists and signed integers as arguments', () => {
    const signature = 'f((address to, uint256 amount)[] legs, int8 tick, bool on, bytes2 tag)'
    const legs = [
      { to: self, amount: 1_000_000n },
      { to: usdc, amount: 2n },
    ]
    expect(
      dataOf(calling(signature, [{ amount: '1 USDC', to: 'self' }, ['USDC', 2]], '-128', 'true', '0xABcd')),
    ).toBe(calldata(signature, [legs, -128, true, '0xabcd']))
  })

  it('takes "unlimited" as the most that the type holds', () => {
    const signature = 'approve(address,address,uint160,uint48)'
    expect(dataOf({ ...calling(signature, 'USDC', 'self', 'unlimited', 0), to: PERMIT2 })).toBe(
      calldata(signature, [usdc, self, maxUint160, 0]),
    )
  })

  it.each([
    [{}, 'a.json: to: is missing'],
    [{ to: 'self', vaule: 1 }, 'unknown key "vaule"'],
    [{ to: 'self', nonce: 1 }, 'a.json: nonce: is set by the gate'],
    [{ to: 'self', value: '0.5' }, 'a.json: value: "0.5" is a fraction with no unit'],
    [{ to: '0x036cbD53842c5426634e7929541eC2318f3dCF7e' }, 'bad checksum'],
    [{ to: 'self', data: '0x123' }, 'a.json: data: expected 0x and an even number'],
    [calling('transfer(address,uint256)', 'self'), 'takes 2 arguments, but 1 given'],
    [
      calling('transfer(address,uint256)', 'self', '1 ETH'),
      'args[1]: "1 ETH" is in ETH, but this is an amount of USDC',
    ],
    [calling('f(uint8)', 256), 'does not fit in uint8'],
    [calling('f(int8)', 128), 'does not fit in int8'],
    [calling('f(bytes2)', '0x01'), 'exactly 2 bytes'],
    [calling('f(uint8[2])', [1]), 'a list of 2'],
    [calling('f((uint8 a, uint8 b))', { a: 1, c: 2 }), 'args[0].b: is missing'],
    [calling('f(uint8', 1), 'is not a function signature'],
    [
      { to: 'self', expect: [{ kind: 'send', asset: 'USDC' }] },
      'expect[0]: needs exactly one of "amount" and "max"',
    ],
    [
      { to: 'self', expect: [{ kind: 'send', asset: 'USDC', max: 1, min: 1 }] },
      'expect[0].min: is the least that must arrive',
    ],
    [
      {
        to: 'self',
        expect: [{ kind: 'approve', asset: 'USDC', spender: 'self', id: 1, amount: 1, via: 'permit2' }],
      },
      'expect[0].id',
    ],
  ])('names the field at fault in %j', (action, message) => {
    expect(() => dataOf(action)).toThrow(message)
  })
})
