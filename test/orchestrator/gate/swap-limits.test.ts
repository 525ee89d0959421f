import { concat, maxUint256, parseEther, toHex } from 'viem'
import { beforeAll, describe, expect, test } from 'vitest'
import type { Action } from '../../../orchestrator/index.ts'
import { installGuard } from '../../../orchestrator/owner/index.ts'
import { startKeeperHub } from '../../../sandbox/keeperhub/server.ts'
import { calldata } from '../../support/chain.ts'
import { ROUTER, swapAction } from '../../support/price.ts'
import { deployProtocols, type Protocols } from '../../support/protocols.ts'
import { deposit, LOOSE, overtake, ownerKeys, setUpTrader, type Trader, usdc } from '../../support/trading.ts'
import { approve, openRule, type SetUp, useChain } from '../../support/workspace.ts'

type Expect = NonNullable<Action['expect']>

const V2 = 'swapExactTokensForTokens(uint256,uint256,address[],address)'
const V2_EXACT_OUT = 'swapTokensForExactTokens(uint256,uint256,address[],address)'
const THE_ROUTER = '0x0000000000000000000000000000000000000002'
const NOT_ENFORCED = 'SWAP_LIMIT_NOT_ENFORCED'
const TENTH = parseEther('0.1')

const chain = await useChain()
let p: Protocols
let plain: Trader
let guarded: Trader

const sell = (minOut: string) => swapAction({ amountIn: '0.1 WETH', minOut })
const buy = (maxIn: string, limit = 0n) => ({
  to: 'router',
  function: ROUTER.exactOutputSingle,
  args: [['WETH', 'USDC', 3000, 'self', '190 USDC', maxIn, limit]],
})
const sellOnV2 = (minOut: string) => ({
  to: 'router',
  function: V2,
  args: ['0.1 WETH', minOut, ['WETH', 'USDC'], 'self'],
})
const buyOnV2 = (maxIn: string) => ({
  to: 'router',
  function: V2_EXACT_OUT,
  args: ['190 USDC', maxIn, ['WETH', 'USDC'], 'self'],
})
const terms = (min: string, max = '0.1 WETH'): Expect => [
  { kind: 'send', asset: 'WETH', max },
  { kind: 'receive', asset: 'USDC', min },
]
const multicall = (...parts: string[]) => ({ to: 'router', function: ROUTER.multicall, args: [parts] })

async function trader(setUp: SetUp & { rules?: object[] } = {}): Promise<Trader> {
  const { exactInputSingle: _, ...others } = ROUTER
  const rules = Object.entries({ ...others, V2, V2_EXACT_OUT }).map(([name, signature]) =>
    openRule(name, ['router'], signature),
  )
  const w = await setUpTrader(chain, p, { ...setUp, rules: [...rules, ...(setUp.rules ?? [])] })
  await w.lands({ calls: [approve('WETH', 'router', '1 WETH'), approve('USDC', 'router', '100 USDC')] })
  return w
}

async function verdict(w: Trader, action: Action): Promise<string | undefined> {
  const { status, code } = await w.check(action)
  return status === 'allowed' ? status : code
}

beforeAll(async () => {
  p = await deployProtocols(chain)
  plain = await trader()
  guarded = await trader()
  await installGuard(guarded.gate, ownerKeys(guarded))
})

describe('a swap passes only if its calldata or the guard enforces its limits', () => {
  const two = (a: string, b: string) => ({ calls: [sell(a), sell(b)], expect: terms('380 USDC', '0.2 WETH') })
  const thenDeposit = (minOut: string): Action => ({
    calls: [sell(minOut), approve('USDC', 'SHARE', '150 USDC'), deposit('150 USDC')],
    expect: [
      { kind: 'send', asset: 'WETH', max: '0.1 WETH' },
      { kind: 'receive', asset: 'SHARE', min: '149 SHARE' },
    ],
  })

  test.each<[string, Action, string, string]>([
    ['a minimum in the calldata alone', sell('190 USDC'), 'allowed', 'allowed'],
    ['the declared minimum', { ...sell('190 USDC'), expect: terms('190 USDC') }, 'allowed', 'allowed'],
    [
      'a minimum of 0, with one declared',
      { ...sell('0'), expect: terms('190 USDC') },
      NOT_ENFORCED,
      'allowed',
    ],
    [
      'one base unit too low',
      { ...sell('189.999999 USDC'), expect: terms('190 USDC') },
      NOT_ENFORCED,
      'allowed',
    ],
    ['no minimum anywhere', sell('0'), 'NO_MINIMUM_OUTPUT', 'NO_MINIMUM_OUTPUT'],
    [
      'a declared minimum of 0',
      { ...sell('0'), expect: terms('0') },
      'NO_MINIMUM_OUTPUT',
      'NO_MINIMUM_OUTPUT',
    ],
    ['v2, with a minimum', { ...sellOnV2('190 USDC'), expect: terms('190 USDC') }, 'allowed', 'allowed'],
    ['v2, with too low a minimum', { ...sellOnV2('1'), expect: terms('190 USDC') }, NOT_ENFORCED, 'allowed'],
    ['an exact output', { ...buy('0.1 WETH'), expect: terms('190 USDC') }, 'allowed', 'allowed'],
    [
      'an exact output that may take more',
      { ...buy('0.5 WETH'), expect: terms('190 USDC') },
      NOT_ENFORCED,
      'allowed',
    ],
    ['the same on v2', { ...buyOnV2('0.5 WETH'), expect: terms('190 USDC') }, NOT_ENFORCED, 'allowed'],
    ['an exact output at any cost', buy('unlimited'), 'NO_MAXIMUM_INPUT', 'NO_MAXIMUM_INPUT'],
    [
      'the same, with a declared cost',
      { ...buy('unlimited'), expect: terms('190 USDC') },
      NOT_ENFORCED,
      'allowed',
    ],
    ['two swaps whose minimums add up', two('185 USDC', '195 USDC'), 'allowed', 'allowed'],
    ['two swaps whose minimums fall short', two('185 USDC', '194 USDC'), NOT_ENFORCED, 'allowed'],
    [
      'a later swap with no minimum',
      { calls: [sell('190 USDC'), sell('0')] },
      'NO_MINIMUM_OUTPUT',
      'NO_MINIMUM_OUTPUT',
    ],
    ['a swap that is sure to pay for a deposit', thenDeposit('150 USDC'), 'allowed', 'allowed'],
    ["a swap that may leave it to the wallet's own", thenDeposit('0'), NOT_ENFORCED, 'allowed'],
  ])('%s', async (_, action, onPlain, onGuarded) => {
    expect([await verdict(plain, action), await verdict(guarded, action)]).toEqual([onPlain, onGuarded])
  })

  test('a price limit takes away the minimum of an exact output', async () => {
    const limit = p.weth < p.usdc ? 2n ** 33n : 2n ** 159n
    expect(await verdict(plain, { ...buy('0.1 WETH', limit), expect: terms('190 USDC') })).toBe(NOT_ENFORCED)
  })

  test('in a multicall, the minimum of the payout counts', async () => {
    const self = plain.wallet.address
    const path = concat([p.weth, toHex(3000, { size: 3 }), p.usdc, toHex(500, { size: 3 }), p.dai])
    const swept = (least: bigint): Action => ({
      ...multicall(
        calldata(ROUTER.exactInput, [[path, THE_ROUTER, TENTH, parseEther('190')]]),
        calldata(ROUTER.sweepToken, [p.dai, least, self]),
      ),
      expect: [
        { kind: 'send', asset: 'WETH', max: '0.1 WETH' },
        { kind: 'receive', asset: 'DAI', min: '190 DAI' },
      ],
    })
    const unwrapped = (least: bigint) =>
      multicall(
        calldata(ROUTER.exactInputSingle, [[p.usdc, p.weth, 3000, THE_ROUTER, usdc(20), 0n, 0n]]),
        calldata(ROUTER.unwrapWETH9, [least, self]),
      )
    const actions = [swept(parseEther('190')), swept(0n), unwrapped(parseEther('0.009')), unwrapped(0n)]
    expect(await Promise.all(actions.map((action) => verdict(plain, action)))).toEqual([
      'allowed',
      NOT_ENFORCED,
      'allowed',
      'NO_MINIMUM_OUTPUT',
    ])
  })

  test('a second pair in a multicall does not hide a missing minimum', async () => {
    const self = plain.wallet.address
    const pairs = (least: bigint): Action => ({
      ...multicall(
        calldata(ROUTER.exactInputSingle, [[p.weth, p.usdc, 3000, self, TENTH, usdc(190), 0n]]),
        calldata(ROUTER.exactInputSingle, [[p.usdc, p.dai, 500, self, usdc(50), least, 0n]]),
      ),
      expect: [...terms('140 USDC'), { kind: 'receive', asset: 'DAI', min: '49 DAI' }],
    })
    expect(await verdict(plain, pairs(parseEther('49')))).toBe('allowed')
    expect(await verdict(plain, pairs(0n))).toBe(NOT_ENFORCED)
  })

  test("a rule's minimum binds too, and the guard enforces it only where its bounds hold it", async () => {
    const w = await trader({
      rules: [openRule('floor', ['router'], ROUTER.exactInputSingle, { expect: terms('190 USDC').slice(1) })],
    })
    expect(await verdict(w, sell('190 USDC'))).toBe('allowed')
    expect((await w.refuses(sell('100 USDC'), 'effect', NOT_ENFORCED)).reason).toContain('rule "floor"')
    await installGuard(w.gate, ownerKeys(w))
    expect(await verdict(w, sell('0'))).toBe('allowed')
    const diluted = { calls: [sell('0'), sellOnV2('1')], expect: terms('1 USDC', '0.2 WETH') }
    expect(await verdict(w, diluted)).toBe(NOT_ENFORCED)
  })

  test('through KeeperHub, only the calldata counts', async () => {
    const wallet = await chain.newAccount()
    const hub = await startKeeperHub({ rpcUrl: chain.url, walletKey: wallet.key })
    try {
      const w = await trader({
        wallet,
        config: {
          executor: {
            kind: 'keeperhub',
            url: hub.url,
            pollSeconds: 0.02,
            quietSeconds: 0.05,
            requestsPerMinute: 100_000,
          },
        },
        env: { INTERLOCK_WALLET_KEY: undefined, KEEPERHUB_API_KEY: hub.apiKey },
      })
      await w.refuses({ ...sell('0'), expect: terms('190 USDC') }, 'effect', NOT_ENFORCED)
      await w.lands({ ...sell('190 USDC'), expect: terms('190 USDC') })
    } finally {
      await hub.close()
    }
  })

  test("a dry run's effect can still be pasted, and the budget holds all that the calldata may take", async () => {
    const outflows = [...LOOSE.outflows, { asset: 'WETH', rule: 'exactOutputSingle', max: '0.2 WETH' }]
    const w = await trader({ invariants: { ...LOOSE, outflows } })
    const pasted = (await w.check(buy('0.1 WETH'))).effect as Expect
    expect(await verdict(w, { ...buy('0.1 WETH'), expect: pasted })).toBe('allowed')
    expect(await verdict(w, { ...buy('0.5 WETH'), expect: pasted })).toBe('OUTFLOW_CAP')
  })

  test("a bundle's later swap is checked again, and lands", async () => {
    expect((await plain.lands(two('185 USDC', '195 USDC'))).transactions).toHaveLength(2)
  })

  test("the hint's figures pass, and keep the input when the price then moves", async () => {
    const expected = terms('190 USDC')
    const hinted = async (action: Action) =>
      String(
        (await plain.refuses({ ...action, expect: expected }, 'effect', NOT_ENFORCED)).hint?.match(
          /[\d.]+ (USDC|WETH)/,
        )?.[0],
      )
    expect(await hinted(buy('0.5 WETH'))).toBe('0.1 WETH')
    const least = await hinted(sell('0'))
    expect(least).toBe('190 USDC')

    const held = () => chain.read(p.weth, 'balanceOf(address) returns (uint256)', [plain.wallet.address])
    const before = await held()
    await chain.write(p.weth, 'approve(address,uint256)', [p.swapRouter, maxUint256])
    const dump = [p.weth, p.usdc, 3000, plain.payee, parseEther('200'), 0n, 0n]
    const decision = await overtake(chain, plain, { ...sell(least), expect: expected }, [
      p.swapRouter,
      ROUTER.exactInputSingle,
      [dump],
    ])
    expect([decision.status, await held()], decision.reason).toEqual(['failed', before])
  })
})

test('ETH is not swapped through a token outside the policy while the router could draw WETH instead', async () => {
  const rules = [openRule('for-ether', ['router'], ROUTER.exactInput, { maxValue: '1 ETH' })]
  const w = await trader({ rules })
  const { DAI: _, ...tokens } = w.policy.tokens as Record<string, object>
  const path = concat([p.weth, toHex(3000, { size: 3 }), p.usdc, toHex(500, { size: 3 }), p.dai])
  const swap = { to: 'router', function: ROUTER.exactInput, args: [[path, 'self', TENTH, 1n]], value: TENTH }
  expect(await verdict(w, swap)).toBe('allowed')
  const swaps = [...rules, { name: 'revoke', revokes: true }]
  await w.anchor({
    policy: { tokens, addresses: { router: p.swapRouter }, rules: swaps },
    invariants: { outflows: [{ asset: 'ETH', max: '1 ETH' }] },
  })
  expect(await verdict(w, swap)).toBe(NOT_ENFORCED)
  await w.lands(approve('WETH', 'router', 0n))
  expect(await verdict(w, swap)).toBe('allowed')
})
