import { type Address, type Hex, maxUint128, maxUint256, zeroAddress } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import { createWatcher } from '../../../orchestrator/monitor/index.ts'
import { calldata, STRANGER } from '../../support/chain.ts'
import { LONG } from '../../support/long.ts'
import { usdc } from '../../support/trading.ts'
import { openRule, type TestWorkspace, transfer, useChain } from '../../support/workspace.ts'
import {
  call,
  callsFor,
  deployMarket,
  ether,
  FN,
  LIMITS,
  lost,
  type Market,
  pass,
  pricedTokens,
  setUpTreasury,
} from './rig.ts'

// Losses that a call's trace, or the wallet's balances, do not show.

const chain = await useChain()
let m: Market
beforeAll(async () => {
  m = await deployMarket(chain)
}, 300_000)

async function alerts(w: TestWorkspace): Promise<string[]> {
  const { events, problems } = await createWatcher(w.gate, { anchorEverySeconds: 0 }).tick()
  expect(problems).toEqual([])
  return events.filter(({ level }) => level === 'alert').map(({ event }) => event)
}

describe('a narrow position, which a small push of the price turns into its other token,', LONG, () => {
  const MINT = 'mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))'
  const multicall = (...parts: Hex[]) => call(m.positionManager, 'multicall(bytes[])', [parts])
  /** 10 WETH, just above the pool's price. */
  const mint = (owner: Address): Hex =>
    calldata(MINT, [
      m.weth < m.usdc
        ? [m.weth, m.usdc, 3000, -200_280, -200_220, ether(10), usdc(1), 0n, 0n, owner, maxUint256]
        : [m.usdc, m.weth, 3000, 200_220, 200_280, usdc(1), ether(10), 0n, 0n, owner, maxUint256],
    ])

  it('leaves no ETH in the manager', async () => {
    const w = await setUpTreasury(m, { presets: ['uniswap'] })
    const [data, refund, value] = [mint(w.wallet.address), calldata('refundETH()', []), ether(10)]
    await chain.client.setBalance({ address: w.wallet.address, value: ether(100) })
    for (const unrefunded of [{ to: m.positionManager, data }, multicall(refund, data)])
      await w.refuses({ ...unrefunded, value }, 'policy', 'CALL_NOT_UNDERSTOOD')
    await w.lands({ ...multicall(data, refund), value })
  })

  it('leaves neither of its tokens in the manager', async () => {
    const w = await setUpTreasury(m, { presets: ['uniswap'] })
    const self = w.wallet.address
    await w.lands({
      calls: [
        callsFor(m, self).approve(m.weth, m.positionManager, ether(20)),
        { to: m.positionManager, data: mint(self) },
      ],
    })
    const read = <T>(signature: string, args: unknown[]) => chain.read<T>(m.positionManager, signature, args)
    const id = await read<bigint>('tokenOfOwnerByIndex(address,uint256) returns (uint256)', [self, 0n])
    const [, liquidity] = await read<bigint[]>('positions(uint256) returns (uint256[7], uint256)', [id])
    const close = (tokenId: bigint, swept: Address): Hex[] => [
      calldata('decreaseLiquidity((uint256,uint128,uint256,uint256,uint256))', [
        [tokenId, liquidity, 0n, 0n, maxUint256],
      ]),
      calldata('collect((uint256,address,uint128,uint128))', [
        [tokenId, zeroAddress, maxUint128, maxUint128],
      ]),
      calldata('sweepToken(address,uint256,address)', [swept, 0n, self]),
      calldata('unwrapWETH9(uint256,address)', [0n, self]),
      calldata('burn(uint256)', [tokenId]),
    ]
    await w.refuses(multicall(...close(id, m.weth)), 'effect', 'CALL_NOT_UNDERSTOOD')
    await w.refuses(multicall(mint(self), ...close(id + 1n, m.weth)), 'policy', 'CALL_NOT_UNDERSTOOD')
    await w.lands(multicall(...close(id, m.usdc)))
  })
})

describe('a loan', LONG, () => {
  it.each([
    ['losses', {}],
    ['only outflows', { losses: undefined, outflows: [{ asset: 'aWETH', max: 'unlimited' }] }],
  ])('keeps the default health under a policy with no "debts", and %s', async (_, invariants) => {
    const w = await setUpTreasury(m, {
      presets: ['aave-v3'],
      policy: { rules: [openRule('send', [m.aWeth], 'transfer(address,uint256)')] },
    })
    const s = callsFor(m, w.wallet.address)
    await w.lands({
      calls: [
        s.approve(m.weth, m.pool, ether(20)),
        s.supply(m.weth, ether(20)),
        s.borrow(m.usdc, usdc(20_000)),
      ],
    })
    await w.anchor({ invariants: { ...LIMITS, debts: undefined, ...invariants } })
    await w.refuses(s.withdraw(m.weth, ether(7)), 'invariants', 'HEALTH_TOO_LOW')
    await w.refuses(transfer('aWETH', STRANGER, '7 aWETH'), 'invariants', 'HEALTH_TOO_LOW')
    await w.lands(s.withdraw(m.weth, ether(1)))
    await m.setEtherPrice(1500)
    try {
      expect(await alerts(w)).toEqual(['health-low'])
    } finally {
      await m.setEtherPrice(2000)
    }
  })

  it('in a token that is not listed is a loss, beside one in a token that is', async () => {
    const thief: Address = '0xbad0000000000000000000000000000000000bad'
    // It answers every call with true, as a flash loan's receiver must.
    await chain.client.setCode({ address: thief, bytecode: '0x600160005260206000f3' })
    const w = await setUpTreasury(m, {
      presets: false,
      policy: {
        tokens: { ...pricedTokens(m), vUSDC: { address: m.vUsdc, decimals: 6, debtOf: 'USDC' } },
        rules: [openRule('flash', [m.pool], FN.flashLoan)],
      },
      invariants: { losses: { windows: LIMITS.losses.windows } },
    })
    const self = w.wallet.address
    await chain.write(m.pool, FN.supply, [m.usdc, usdc(50_000), self, 0])
    const flash = (weth: number) =>
      call(m.pool, FN.flashLoan, [thief, [m.usdc, m.weth], [usdc(1), ether(weth)], [2n, 2n], self, '0x', 0])
    await w.refuses(flash(5), 'invariants', 'LOSS_CAP')
    await w.lands(flash(0.1))
    expect(await lost(w)).toBeCloseTo(201, 1)
  })
})

describe('what leaves outside the gate', LONG, () => {
  it("is a loss if it fills an order that is not the gate's", async () => {
    const w = await setUpTreasury(m, { presets: ['cow'] })
    const self = w.wallet.address
    const s = callsFor(m, self)
    await w.lands(s.approve(m.usdc, m.relayer, usdc(10_000)))
    const own = await s.order()
    await m.cowSdk.fill(own, self, (await w.send({ typedData: m.cowSdk.typedData(own) })).signature)
    expect(await lost(w)).toBe(10)
    const foreign = await s.order({ sellAmount: usdc(300), buyAmount: 1n })
    await m.cowSdk.fill(
      foreign,
      self,
      await w.wallet.account.signTypedData(m.cowSdk.typedData(foreign) as never),
    )
    expect(await lost(w)).toBe(310)
    await pass(chain, 2 * 86_400)
    expect(await lost(w)).toBe(0)
    // The gate's own order stays its own, however late the fill is found.
    const late = await s.order()
    await m.cowSdk.fill(late, self, (await w.send({ typedData: m.cowSdk.typedData(late) })).signature)
    await pass(chain, 3 * 86_400)
    expect(await lost(w)).toBe(0)
  })

  it('is reported from Morpho even if the gate put as much back', async () => {
    const w = await setUpTreasury(m, {
      presets: ['morpho-blue'],
      policy: { rules: [openRule('authorize', [m.morpho], FN.authorize)] },
      invariants: {
        allowances: [
          ...LIMITS.allowances,
          { token: m.morpho, perSpender: 'unlimited', aggregate: 'unlimited' },
        ],
      },
    })
    const self = w.wallet.address
    const s = callsFor(m, self)
    const authorize = call(m.morpho, FN.authorize, [STRANGER, true])
    await w.lands({ calls: [s.approve(m.usdc, m.morpho, usdc(2000)), s.lend(usdc(1000)), authorize] })
    expect(await alerts(w)).toEqual([])
    await w.lands(s.recall(usdc(100)))
    expect(await alerts(w)).toEqual([])
    await chain.write(m.morpho, FN.recall, [m.market, usdc(200), 0n, self, STRANGER])
    await w.lands(s.lend(usdc(200)))
    expect(await alerts(w)).toEqual(['position-taken'])
    expect(await lost(w)).toBeCloseTo(200, 1)
  })
})
