import { type Address, encodePacked, type Hex, maxUint256, parseEther } from 'viem'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { createRpc, type Rpc, readHead, timeAt } from '../../../orchestrator/chain/index.ts'
import { type Call, NATIVE } from '../../../orchestrator/model/index.ts'
import { createHooks } from '../../../orchestrator/policy/index.ts'
import { decodeDeclaration } from '../../../orchestrator/protocols/index.ts'
import type { InsightStandIn } from '../../../sandbox/insight.ts'
import { calldata, STRANGER } from '../../support/chain.ts'
import { insightSettings, ROUTER, startMarketInsight, swapAction, swapPolicy } from '../../support/price.ts'
import { deployProtocols, type Protocols } from '../../support/protocols.ts'
import { useChain } from '../../support/workspace.ts'
import { compile, intentOf } from './rig.ts'

const ONE = parseEther('1')
const MSG_SENDER = '0x0000000000000000000000000000000000000001'
const ADDRESS_THIS = '0x0000000000000000000000000000000000000002'
const chain = await useChain()
let p: Protocols
let rpc: Rpc
let insight: InsightStandIn

beforeAll(async () => {
  p = await deployProtocols(chain)
  rpc = createRpc({ urls: [chain.url] })
  insight = await startMarketInsight(p)
  for (const token of [p.weth, p.usdc, p.dai, p.feeToken])
    for (const router of [p.swapRouter, p.v2Router])
      await chain.write(token, 'approve(address,uint256)', [router, maxUint256])
  await chain.write(p.weth, 'deposit()', [], { value: 200n * ONE })
})
afterAll(async () => {
  rpc.close()
  await insight.close()
})

/** Sends a call, and gives what it did to the stranger's balances, fees aside. */
async function land(call: Call, tokens: Address[]): Promise<bigint[]> {
  const balances = () =>
    Promise.all(tokens.map((token) => chain.balanceOf(token === NATIVE ? 'ETH' : token, STRANGER)))
  const before = await balances()
  const hash = await chain.client.sendTransaction({ ...call, account: STRANGER, gas: 1_000_000n })
  const { status, gasUsed, effectiveGasPrice } = await chain.client.waitForTransactionReceipt({ hash })
  expect(status).toBe('success')
  return (await balances()).map(
    (after, at) =>
      after - (before[at] as bigint) + (tokens[at] === NATIVE ? gasUsed * effectiveGasPrice : 0n),
  )
}

async function review(settings: object, action: object = swapAction()) {
  const policy = compile(swapPolicy(p, settings), STRANGER)
  const intent = intentOf(policy, action)
  const hooks = createHooks({ rpc, dir: '.', insightApiKey: insight.apiKey })
  const { results } = await hooks.beforeWrite(policy, intent, { head: await readHead(rpc) })
  return { ...results[0], call: intent.calls[0] as Call }
}

describe('on the real routers', () => {
  it('passes a swap that lands, and refuses the best on offer once the pool is pushed', async () => {
    const id = await chain.client.snapshot()
    const settings = { insight: insightSettings(insight) }
    const fair = await review(settings)
    expect(fair.code).toBe('PRICE_OK')
    expect((await land(fair.call, [p.usdc]))[0]).toBeGreaterThan(1_985_000_000n)
    const sell = (amountIn: bigint) => [[p.weth, p.usdc, 3000, STRANGER, amountIn, 0n, 0n]]
    await chain.write(p.swapRouter, ROUTER.exactInputSingle, sell(100n * ONE))
    const { data } = await chain.client.call({
      account: STRANGER,
      to: p.swapRouter,
      data: calldata(ROUTER.exactInputSingle, sell(ONE)),
    })
    expect((await review(settings, swapAction({ minOut: data }))).code).toBe('PRICE_OUT_OF_TOLERANCE')
    await chain.client.revert({ id })
  })

  it('declares for every form the bounds that it then keeps', async () => {
    const { weth, usdc, dai, feeToken } = p
    const { names } = compile(swapPolicy(p, { kind: 'registered' }), STRANGER)
    const route = (from: Address, fee: number, to: Address, last: number) =>
      encodePacked(['address', 'uint24', 'address', 'uint24', 'address'], [from, fee, usdc, last, to])
    const v3 = (data: Hex, value = 0n): Call => ({ to: p.swapRouter, value, data })
    const single = (
      name: 'exactInputSingle' | 'exactOutputSingle',
      from: Address,
      to: Address,
      recipient: Address,
      a: bigint,
      b: bigint,
      fee = 3000,
    ) => calldata(ROUTER[name], [[from, to, fee, recipient, a, b, 0n]])
    const many = (...calls: Hex[]) => calldata('multicall(uint256,bytes[])', [maxUint256, calls])
    const v2 = (name: string, amounts: bigint[], path: Address[], value = 0n): Call => {
      const signature = `${name}(${'uint256,'.repeat(amounts.length)}address[],address,uint256)`
      return { to: p.v2Router, value, data: calldata(signature, [...amounts, path, STRANGER, maxUint256]) }
    }
    const old = (name: string, a: bigint, b: bigint) =>
      calldata(`${name}(uint256,uint256,address[],address)`, [a, b, [weth, usdc], MSG_SENDER])
    const [usd, half, taxed] = [1_000_000_000n, ONE / 4n, 'SupportingFeeOnTransferTokens']
    const cases: [Call, Address, bigint, Address, bigint][] = [
      [v3(single('exactInputSingle', weth, usdc, MSG_SENDER, ONE, 0n)), weth, ONE, usdc, 1n],
      [v3(single('exactInputSingle', weth, usdc, STRANGER, ONE, usd), ONE), NATIVE, ONE, usdc, usd],
      [v3(single('exactOutputSingle', weth, usdc, STRANGER, usd, ONE)), weth, ONE, usdc, usd],
      [
        v3(calldata(ROUTER.exactInput, [[route(weth, 3000, dai, 500), STRANGER, ONE, 9n]])),
        weth,
        ONE,
        dai,
        9n,
      ],
      [
        v3(calldata(ROUTER.exactOutput, [[route(dai, 500, weth, 3000), STRANGER, 9n * ONE, ONE]])),
        weth,
        ONE,
        dai,
        9n * ONE,
      ],
      [
        v3(
          many(single('exactOutputSingle', weth, usdc, STRANGER, usd, ONE), calldata(ROUTER.refundETH)),
          ONE,
        ),
        NATIVE,
        ONE,
        usdc,
        usd,
      ],
      [
        v3(
          many(
            single('exactInputSingle', usdc, weth, ADDRESS_THIS, usd, 0n),
            calldata('unwrapWETH9(uint256)', [half]),
          ),
        ),
        usdc,
        usd,
        NATIVE,
        half,
      ],
      [
        v3(many(old('swapExactTokensForTokens', ONE, usd), old('swapTokensForExactTokens', usd, ONE))),
        weth,
        2n * ONE,
        usdc,
        2n * usd,
      ],
      [
        v3(
          many(
            single('exactInputSingle', weth, usdc, ADDRESS_THIS, ONE, 0n),
            single('exactInputSingle', usdc, dai, p.swapRouter, 0n, 0n, 500),
            calldata(ROUTER.sweepToken, [dai, ONE, STRANGER]),
          ),
        ),
        weth,
        ONE,
        dai,
        ONE,
      ],
      [v2('swapExactTokensForTokens', [ONE, usd], [weth, usdc]), weth, ONE, usdc, usd],
      [v2('swapTokensForExactTokens', [usd, ONE], [weth, usdc]), weth, ONE, usdc, usd],
      [v2('swapExactETHForTokens', [usd], [weth, usdc], ONE), NATIVE, ONE, usdc, usd],
      [v2('swapETHForExactTokens', [usd], [weth, usdc], ONE), NATIVE, ONE, usdc, usd],
      [v2('swapExactTokensForETH', [usd, half], [usdc, weth]), usdc, usd, NATIVE, half],
      [v2('swapTokensForExactETH', [half, usd], [usdc, weth]), usdc, usd, NATIVE, half],
      [v2(`swapExactTokensForTokens${taxed}`, [ONE, 9n], [feeToken, weth, usdc]), feeToken, ONE, usdc, 9n],
      [v2(`swapExactETHForTokens${taxed}`, [9n], [weth, feeToken], ONE), NATIVE, ONE, feeToken, 9n],
      [v2(`swapExactTokensForETH${taxed}`, [ONE, 9n], [feeToken, weth]), feeToken, ONE, NATIVE, 9n],
    ]
    for (const [call, sold, most, bought, least] of cases) {
      expect(decodeDeclaration(names, call)).toEqual([
        { kind: 'send', token: sold, least: 0n, most },
        { kind: 'receive', token: bought, least, most: maxUint256 },
      ])
      const [loss = 0n, gain = 0n] = await land(call, [sold, bought])
      expect(loss < 0n && -loss <= most && gain >= least).toBe(true)
    }
  })
})

describe('price-safety on Chainlink', () => {
  it('weighs the rate, the age, the sign and the sequencer', async () => {
    const ether = await chain.deploy('TestAggregator', [8, 2_000e8])
    const dollar = await chain.deploy('TestAggregator', [18, ONE])
    const uptime = await chain.deploy('TestAggregator', [0, 0])
    const now = timeAt((await readHead(rpc)).timestamp)
    const set = (feed: Address, answer: number, at: number) =>
      chain.write(feed, 'setRound(int256,uint256,uint256)', [answer, at, at])
    const feeds = { WETH: { address: ether, maxAge: '20m' }, USDC: { address: dollar, maxAge: '1d' } }
    const settings = { chainlink: { feeds, sequencer: { address: uptime } } }
    const rounds: [Address, number, number, string][] = [
      [uptime, 0, now, 'SEQUENCER_DOWN'],
      [uptime, 1, now - 7200, 'SEQUENCER_DOWN'],
      [uptime, 0, 0, 'SEQUENCER_DOWN'],
      [uptime, 0, now - 7200, 'PRICE_OK'],
      [ether, 2_000e8, now - 1201, 'EVIDENCE_STALE'],
      [ether, 2_000e8, now + 7200, 'EVIDENCE_INVALID'],
      [ether, 0, now, 'EVIDENCE_INVALID'],
      [ether, -2_000e8, now, 'EVIDENCE_INVALID'],
      [ether, 2_100e8, now, 'PRICE_OUT_OF_TOLERANCE'],
      [ether, 2_000e8, now, 'PRICE_OK'],
    ]
    for (const [feed, answer, at, code] of rounds) {
      await set(feed, answer, at)
      expect((await review(settings)).code).toBe(code)
    }
    expect((await review(settings)).expiresAt).toBe(now + 1200)
    for (const USDC of [undefined, { address: chain.newAddress(), maxAge: '1d' }])
      expect((await review({ chainlink: { feeds: { WETH: feeds.WETH, ...(USDC && { USDC }) } } })).code).toBe(
        'EVIDENCE_UNAVAILABLE',
      )

    await set(ether, 2_100e8, now)
    expect((await review({ ...settings, insight: insightSettings(insight) })).reason).toMatch(
      /from Chainlink/,
    )
  })
})
