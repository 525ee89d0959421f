import { type Address, type Hex, parseEther, zeroHash } from 'viem'
import { describe, expect, it } from 'vitest'
import { parseAction } from '../../../orchestrator/model/index.ts'
import { matchCall, swapWarnings } from '../../../orchestrator/policy/index.ts'
import { decodeDeclaration, readSwap } from '../../../orchestrator/protocols/index.ts'
import { calldata } from '../../support/chain.ts'
import { ROUTER, swapData, swapPolicy } from '../../support/price.ts'
import { compile, MARKET, WALLET } from '../evidence/rig.ts'

const { weth, usdc, dai, swapRouter } = MARKET
const ONE = parseEther('1')
const MSG_SENDER: Address = '0x0000000000000000000000000000000000000001'
const ADDRESS_THIS: Address = '0x0000000000000000000000000000000000000002'
const insight = { url: 'https://insight.test', keys: [{ address: dai }] }
const file = swapPolicy(MARKET, { insight })
const policy = compile(file)
const call = (data: Hex, value = 0n) => ({ to: swapRouter, value, data })
const many = (...calls: Hex[]) => calldata(ROUTER.multicall, [calls])
const swap = swapData(MARKET, WALLET)
const held = swapData(MARKET, ADDRESS_THIS)
const refund = calldata(ROUTER.refundETH)
const sweep = (token: Address, to: Address) => calldata(ROUTER.sweepToken, [token, 0n, to])
const exactOut = (limit = 0n) =>
  calldata(ROUTER.exactOutputSingle, [[weth, usdc, 3000, WALLET, 9n, ONE, limit]])
const withRule = (name: string, change?: object) =>
  compile({
    ...file,
    rules: file.rules.flatMap((rule) =>
      'name' in rule && rule.name === name ? (change ? { ...rule, ...change } : []) : rule,
    ),
  })

describe("a swap's output", () => {
  it.each<[string, Hex, bigint?]>([
    ['goes to a stranger', swapData(MARKET, dai)],
    ['goes to a stranger in one leg', many(swap, swapData(MARKET, dai))],
    ['stays in the router', held],
    ['is swept before it arrives', many(sweep(usdc, WALLET), held)],
    ['is not the token swept', many(held, sweep(dai, WALLET))],
    ['is not WETH, yet is unwrapped', many(held, calldata(ROUTER.unwrapWETH9, [0n, WALLET]))],
    ['is swept to a stranger', many(held, sweep(usdc, dai))],
    ['is swept to address 1, which only swaps read as the caller', many(held, sweep(usdc, MSG_SENDER))],
    [
      'follows a path with a stray tail',
      calldata(ROUTER.exactInput, [[`${weth}000bb8${usdc.slice(2)}${dai.slice(2)}`, WALLET, 1n, 1n]]),
    ],
    ['leaves surplus ETH behind', swap, 2n * ONE],
    ['leaves the change of an exact output behind', exactOut(), ONE],
    ['is refunded too early', many(refund, exactOut()), ONE],
    ['leaves ETH behind with an amountIn of 0', swapData(MARKET, WALLET, { amountIn: 0n }), ONE],
  ])('is refused if it %s', (_, data, value) => {
    expect(() => matchCall(policy, call(data, value))).toThrow(
      expect.objectContaining({ code: 'SWAP_OUTPUT_NOT_TO_WALLET' }),
    )
  })

  it('must not pay a fee, nor go to address 1 on the v2 router', () => {
    const fee = calldata('sweepTokenWithFee(address,uint256,uint256,address)', [usdc, 0n, 100n, dai])
    expect(readSwap(policy.names, call(many(held, fee, sweep(usdc, WALLET))))?.stray).toMatch(/fee/)
    const v2 = calldata('swapExactTokensForTokens(uint256,uint256,address[],address,uint256)', [
      1n,
      1n,
      [weth, usdc],
      MSG_SENDER,
      1n,
    ])
    expect(readSwap(policy.names, call(v2))?.stray).toMatch(/not to the wallet/)
  })

  it('has no declaration unless the calldata bounds one trade', () => {
    const other = calldata(ROUTER.exactInputSingle, [[dai, usdc, 500, WALLET, 1n, 1n, 0n]])
    const unclear = [
      call(swapData(MARKET, WALLET, { amountIn: 0n })),
      call(many(swap, other)),
      call(many(swap, '0x12345678')),
      call(many(swap, refund), 1n),
    ]
    for (const one of unclear) expect(decodeDeclaration(policy.names, one)).toBeUndefined()
  })

  it('has no minimum when an exact output has a price limit', () => {
    expect([0n, 1n].map((limit) => readSwap(policy.names, call(exactOut(limit)))?.swap?.minOut)).toEqual([
      9n,
      0n,
    ])
  })
})

describe('output that the router holds', () => {
  const MINIMUM = 1_985_000_000n
  const viaDai = (recipient: Address, minOut: bigint) =>
    calldata(ROUTER.exactInput, [
      [`${weth}000bb8${dai.slice(2)}000bb8${usdc.slice(2)}`, recipient, ONE, minOut],
    ])
  const chained = [
    calldata(ROUTER.exactInputSingle, [[weth, dai, 500, ADDRESS_THIS, ONE, 0n, 0n]]),
    calldata(ROUTER.exactInputSingle, [[dai, usdc, 500, ADDRESS_THIS, 0n, MINIMUM, 0n]]),
  ]

  it.each<[string, Hex[], bigint, bigint]>([
    ['its leg comes right before the payout', [held], 0n, MINIMUM],
    ['another leg runs first', [held, viaDai(WALLET, 7n)], 0n, 7n],
    ['another token is swept first', [held, sweep(dai, WALLET)], 0n, 0n],
    ['its own leg runs a third token', [viaDai(ADDRESS_THIS, MINIMUM)], 0n, 0n],
    ['its own leg is fed by another', chained, 0n, 0n],
    ['a split route sweeps the total', [held, viaDai(ADDRESS_THIS, MINIMUM)], 2n * MINIMUM, 2n * MINIMUM],
    ['a split route checks only the total', [viaDai(ADDRESS_THIS, 0n), held], 2n * MINIMUM, 2n * MINIMUM],
  ])('counts only what nobody can sweep away when %s', (_, steps, least, minOut) => {
    const data = many(...steps, calldata(ROUTER.sweepToken, [usdc, least, WALLET]))
    expect(readSwap(policy.names, call(data))?.swap?.minOut).toBe(minOut)
  })
})

describe('a multicall', () => {
  it('joins the rules of every call inside it', () => {
    const { rules } = matchCall(policy, call(many(many(exactOut()), refund), ONE))
    expect(rules.map(({ name }) => name)).toEqual(['multicall', 'exactOutputSingle', 'refundETH'])
  })

  it('needs a rule for itself and for each call, in every form', () => {
    expect(() => matchCall(withRule('multicall'), call(many(swap)))).toThrow(/no rule allows/)
    expect(() => matchCall(withRule('refundETH'), call(many(swap, many(refund))))).toThrow(
      /call 3 inside multicall/,
    )
    expect(() => matchCall(withRule('exactInputSingle', { maxValue: 0 }), call(many(swap), ONE))).toThrow(
      /maxValue/,
    )
    for (const [type, first] of [
      ['uint256', 1n],
      ['bytes32', zeroHash],
    ]) {
      const signature = `multicall(${type} first, bytes[] data)`
      const formed = withRule('multicall', { function: signature })
      expect(matchCall(formed, call(calldata(signature, [first, [swap]]))).rules).toHaveLength(2)
      expect(() => matchCall(formed, call(calldata(signature, [first, ['0x12345678']])))).toThrow(
        /inside multicall/,
      )
    }
  })

  it('is bounded in length and depth', () => {
    for (const data of [many(...Array(33).fill(refund)), many(many(many(many(swap))))])
      expect(() => matchCall(policy, call(data))).toThrow(/at most 32 calls nested at most 3 deep/)
  })
})

describe('writePolicy', () => {
  it('is off by default, and fills no default into the digested text', () => {
    expect(compile({ ...file, writePolicy: undefined }).writePolicy.mode).toBe('off')
    expect(JSON.parse(policy.text).policy.writePolicy).toEqual(file.writePolicy)
  })

  it.each([
    [{}, /no source of prices/],
    [{ insight: { ...insight, url: 'http://insight.test' } }, /insight.url: must be an https origin/],
    [{ insight: { ...insight, url: 'https://insight.test/?key=1' } }, /insight.url/],
    [{ insight: { ...insight, minProviders: 2 } }, /minProviders/],
    [{ insight: { ...insight, keys: [{ address: dai, validUntil: 'soon' }] } }, /validUntil/],
    [{ insight, exits: [{ sell: 'WETH', buy: 'USDC', floor: 0 }] }, /floor: is zero/],
    [{ insight, exits: [{ sell: 'WETH', buy: 'USDC', floor: '1 DAI' }] }, /floor.*amount of USDC/],
  ])('refuses the settings %j', (settings, problem) => {
    expect(() => compile(swapPolicy(MARKET, settings))).toThrow(problem)
  })

  it('refuses a target whose policy is not defined', () => {
    expect(() => compile({ ...file, writePolicy: { ...file.writePolicy, policies: {} } })).toThrow(
      /targets\[0\].policy/,
    )
  })

  it("refuses a target on another chain than the policy's", () => {
    expect(() => compile({ ...file, chainId: 8453 })).toThrow(/targets\[0\].chainId: is 84532.*8453/)
  })

  it('warns of each swap rule with no enforced price policy', () => {
    expect(swapWarnings(policy)).toEqual([])
    expect(swapWarnings(compile(swapPolicy(MARKET, { insight }, 'warn')))).toHaveLength(4)
    expect(swapWarnings(withRule('exactInput', { to: ['router', 'DAI'] }))).toEqual([
      expect.stringContaining('exactInput on DAI'),
    ])
  })

  it("bounds a caller's safetyContext", () => {
    expect(parseAction({ to: 'router', safetyContext: { usd: 5 } }, 'action').safetyContext).toEqual({
      usd: 5,
    })
    expect(() => parseAction({ to: 'router', safetyContext: { note: 'x'.repeat(201) } }, 'action')).toThrow(
      /safetyContext/,
    )
  })
})
