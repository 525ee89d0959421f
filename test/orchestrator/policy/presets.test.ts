import { readFileSync } from 'node:fs'
import { type Address, encodeAbiParameters, type Hex, pad, parseAbiParameters } from 'viem'
import { describe, expect, it } from 'vitest'
import { policyWarnings } from '../../../orchestrator/owner/index.ts'
import {
  assertNoOpenWords,
  compilePolicy,
  diffPolicies,
  END,
  matchCall,
  setIn,
} from '../../../orchestrator/policy/index.ts'
import { PRESETS, relayerOf } from '../../../orchestrator/protocols/index.ts'
import { calldata } from '../../support/chain.ts'

const at = (digit: number): Address => `0x${String(digit).repeat(40)}`
const tokens = {
  USDC: { address: at(1), decimals: 6, price: { usd: '1' } },
  WETH: { address: at(2), decimals: 18, price: { chainlink: at(3), maxAge: '20m' } },
}
const compile = (policy: object, invariants: object = {}) =>
  compilePolicy(
    {
      policy: { version: 1, chainId: 8453, tokens, addresses: { place: at(4) }, ...policy },
      invariants: { version: 1, ...invariants },
    },
    at(9),
  )

it('says that a preset gives allowances only if it does', () => {
  const words = (allow: string[]) =>
    compile({ rules: [], use: [{ preset: 'aave-v3@1', at: 'place', assets: ['USDC'], allow }] }).uses[0]
      ?.words
  expect(words(['repay'])).toMatch(/^may repay USDC at place, and give the allowances/)
  expect(words(['borrow'])).toMatch(/^may borrow USDC at place: only for the wallet/)
})

describe('a preset', () => {
  const markets = [
    { loan: 'USDC', collateral: 'WETH', oracle: at(5), irm: at(6), lltv: '860000000000000000' },
  ]

  // A digest covers only a preset's name, so these files never change. Another expansion is another version.
  it.each(PRESETS.map((preset) => [preset.name, preset] as const))(
    '%s expands as it always has',
    (name, { takes, actions }) => {
      const entry = { preset: name, at: 'place', [takes]: takes === 'markets' ? markets : ['USDC', 'WETH'] }
      const choices = [undefined, ...Object.keys(actions).map((action) => [action])]
      const expansions = choices.map((allow) => [
        allow?.[0] ?? 'default',
        compile({ use: [{ ...entry, allow }] }).uses[0]?.rules,
      ])
      const pinned = JSON.parse(
        readFileSync(new URL(`./preset-vectors/${name}.json`, import.meta.url), 'utf8'),
      )
      expect(Object.fromEntries(expansions)).toEqual(pinned)
    },
  )

  it('is diffed by what it allows', () => {
    const use = (more: object) =>
      compile({ use: [{ preset: 'aave-v3@1', at: 'place', assets: ['USDC'], ...more }] })
    expect(diffPolicies(use({}), use({ allow: ['supply', 'borrow', 'repay'] }))).toEqual([
      { direction: 'loosens', text: 'preset "aave-v3" (aave-v3@1): allow gains borrow' },
      { direction: 'tightens', text: 'preset "aave-v3" (aave-v3@1): allow loses withdraw' },
    ])
    const limits = (minHealth: string, max: string) => compile({}, { debts: { max, minHealth } })
    expect(
      diffPolicies(limits('1.5', '9 USD'), limits('1.2', '10 USD')).map(({ direction }) => direction),
    ).toEqual(['loosens', 'loosens'])
  })

  it("finds CoW's relayer where its makers publish it", () => {
    expect(relayerOf('0x9008d19f58aabd9ed0d60971565aa8510560ab41')).toBe(
      '0xc92e8bdf79f0507f65a392b0ab4667716bfe0110',
    )
  })
})

describe('a call to the Universal Router', () => {
  const policy = compile({
    use: [{ preset: 'uniswap@1', at: 'place', assets: ['USDC', 'WETH'], allow: ['swap'] }],
  })
  const input = (types: string, values: unknown[]) => encodeAbiParameters(parseAbiParameters(types), values)
  const swap = (to: Address, into = at(1)) =>
    input('address,uint256,uint256,address[],bool', [to, 10n, 7n, [at(2), into], true])
  const payOut = (to: Address, amount: bigint) => input('address,address,uint256', [at(1), to, amount])
  const match = (commands: string, inputs: Hex[]) =>
    matchCall(policy, { to: at(4), value: 0n, data: calldata('execute(bytes,bytes[])', [commands, inputs]) })

  it('is read as its worst trade', () => {
    expect(match('0x0804', [swap(at(4)), payOut(at(9), 8n)]).swaps).toEqual([
      { tokenIn: at(2), tokenOut: at(1), maxIn: 10n, minOut: 8n },
    ])
  })

  it.each<[string, string, Hex[]]>([
    ['would go to 0x8888', '0x08', [swap(at(8))]],
    ['could be left in the router', '0x08', [swap(at(4))]],
    ['a fee recipient', '0x080604', [swap(at(4)), payOut(at(8), 25n), payOut(at(9), 1n)]],
    ['the command 0x21, which is not known', '0x0821', [swap(at(9)), '0x']],
    ['not canonically encoded', '0x08', [`${swap(at(9))}00`]],
    ['one input for each', '0x0808', [swap(at(9))]],
    ['it trades 0x7777', '0x08', [swap(at(9), at(7))]],
  ])('is refused: %s', (reason, commands, inputs) => {
    expect(() => match(commands, inputs)).toThrow(reason)
  })
})

it.each<[object, object, string]>([
  [
    { use: [{ preset: 'aave-v3', at: 'place', assets: ['USDC'] }] },
    {},
    'use[0].preset: "aave-v3" is not a preset with its version',
  ],
  [{ use: [{ preset: 'aave-v3@1', at: 'place' }] }, {}, 'use[0].assets: is missing'],
  [
    { use: [{ preset: 'aave-v3@1', at: 'place', assets: ['place'] }] },
    {},
    'assets[0]: "place" is not a token',
  ],
  [
    { use: [{ preset: 'cow@1', at: 'place', assets: ['USDC'], allow: ['borrow'] }] },
    {},
    'cow@1 has no "borrow"',
  ],
  [{ use: [1, 2].map(() => ({ preset: 'cow@1', at: 'place', assets: ['USDC'] })) }, {}, 'use[1].name'],
  [{ tokens: { A: { address: at(1), decimals: 6, price: { usd: '0' } } } }, {}, 'is zero'],
  [{ tokens: { A: { address: at(1), decimals: 6, price: { as: 'A' } } } }, {}, 'takes its price from itself'],
  [{ tokens: { A: { address: at(1), decimals: 6, price: { usd: 1 } } } }, {}, 'tokens.A.price'],
  [{}, { losses: { perAction: '1' } }, 'losses.perAction'],
  [{}, { losses: { windows: [{ max: '5 USDC' }] } }, 'losses.windows[0].max'],
  [{}, { debts: { minHealth: '0.9' } }, 'debts.minHealth: is below 1'],
])('names the field at fault in %j %j', (policy, invariants, message) => {
  expect(() => compile(policy, invariants)).toThrow(message)
})

it('warns of a loan with no cap, a right, and an opaque route with no bound on its loss', () => {
  const rule = (name: string, signature: string, args: object) => ({
    name,
    to: ['place'],
    function: signature,
    args,
  })
  const self = { in: ['self'] }
  const policy = compile({
    rules: [
      rule('borrow', 'borrow(address,uint256,uint256,uint16,address)', { 0: { in: ['USDC'] }, 4: self }),
      rule('authorize', 'setAuthorization(address,bool)', { 0: { in: ['place'] } }),
      rule('route', 'swap(bytes route)', { route: 'any' }),
    ],
  })
  expect(policyWarnings(policy).map(({ code }) => code)).toEqual(
    expect.arrayContaining(['NO_DEBT_CAP', 'GRANTS_RIGHT', 'VALUE_UNCHECKED']),
  )
})

it("holds a bytes32 argument to an address's name, and demands a condition of a new draft", () => {
  const bridge = (args?: object) =>
    compile({ rules: [{ name: 'bridge', to: ['place'], function: 'send(bytes32 recipient)', args }] })
  const send = (to: Address) => ({ to: at(4), value: 0n, data: calldata('send(bytes32)', [pad(to)]) })
  expect(() => assertNoOpenWords(bridge())).toThrow('"recipient" has no condition')
  expect(() => assertNoOpenWords(bridge({ recipient: 'any' }))).not.toThrow()
  const policy = bridge({ recipient: { in: ['self'] } })
  expect(matchCall(policy, send(at(9))).rules).toHaveLength(1)
  expect(() => matchCall(policy, send(at(8)))).toThrow(`recipient is ${at(8)}, not self`)
})

it.each([
  ['{\n  "a": [1, 2] // two\n}', ['a', END], '{\n  "a": [1, 2, 3] // two\n}'],
  ['{\n  "a": 1 // one\n}', ['b'], '{\n  "a": 1, // one\n  "b": 3\n}'],
  ['{\r\n\t"a": 1,\r\n}', ['b'], '{\r\n\t"a": 1,\r\n\t"b": 3\r\n}'],
  ['{\n  "a": 1\n}', ['b', 'c'], '{\n  "a": 1,\n  "b": {\n    "c": 3\n  }\n}'],
  ['{ "a": { "b": 1 } }', ['a', 'b'], '{ "a": { "b": 3 } }'],
])('edits %j in place', (text, path, edited) => {
  expect(setIn(text, path, 3)).toBe(edited)
})
