import { type Address, parseEther, zeroAddress } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import type { Action } from '../../../orchestrator/model/index.ts'
import { installGuard } from '../../../orchestrator/owner/index.ts'
import { STRANGER } from '../../support/chain.ts'
import { deployAave } from '../../support/lenders.ts'
import { LONG } from '../../support/long.ts'
import { inSeconds, payment, submitSigned } from '../../support/signatures.ts'
import { overtake, ownerKeys, usdc } from '../../support/trading.ts'
import { approve, openRule, setUpWorkspace, transfer, useChain } from '../../support/workspace.ts'
import { call, FN, lost } from './rig.ts'

const chain = await useChain()
let [token, weth] = [zeroAddress, zeroAddress] as Address[] as [Address, Address]
beforeAll(async () => {
  token = await chain.deploy('UsdcLikeToken')
  weth = await chain.deployToken('WETH', 18)
})

const PRICE = 2000n * 10n ** 8n

/** A wallet that may lose 1% of an exchange and 100 dollars a day, and a shop that sells it 1 WETH for 2,010 USDC. */
async function setUp(rules: object[] = []) {
  const [feed, uptime] = [
    await chain.deploy('TestAggregator', [8, PRICE]),
    await chain.deploy('TestAggregator', [0, 0n]),
  ]
  await chain.write(uptime, 'setRound(int256,uint256,uint256)', [0n, 1n, 1n])
  const shop = await chain.deploy('Shop', [token, usdc(2010), weth, parseEther('1')])
  const w = await setUpWorkspace(chain, {
    policy: {
      tokens: {
        USDC: { address: token, decimals: 6, price: { usd: '1' } },
        WETH: { address: weth, decimals: 18, price: { chainlink: feed, maxAge: '20m' } },
      },
      sequencer: { address: uptime },
      addresses: { shop, payee: STRANGER },
      rules: [
        openRule('pay', ['USDC', 'WETH'], 'transfer(address,uint256)'),
        { name: 'pay-eth', to: ['payee'], maxValue: '1 ETH' },
        openRule('approve', ['USDC'], 'approve(address,uint256)'),
        openRule('buy', ['shop'], 'buy()'),
        { name: 'x402', sign: 'payment', token: 'USDC', to: 'any', max: '100 USDC', maxLifetime: '1h' },
        { name: 'revoke', revokes: true },
        ...rules,
      ],
    },
    invariants: {
      losses: { perAction: '1%', windows: [{ max: '100 USD', window: '24h' }] },
      allowances: [{ token: 'USDC', perSpender: '9000 USDC', aggregate: '9000 USDC' }],
    },
  })
  for (const to of [w.wallet.address, shop]) {
    await chain.write(token, 'mint(address,uint256)', [to, usdc(10_000)])
    await chain.write(weth, 'mint(address,uint256)', [to, parseEther('10')])
  }
  await w.lands(approve('USDC', 'shop', '8000 USDC'))
  return { w, feed, uptime, shop }
}

const buy = (min?: string): Action => ({
  to: 'shop',
  function: 'buy()',
  expect: [
    { kind: 'send', asset: 'USDC', amount: '2010 USDC' },
    ...(min ? [{ kind: 'receive' as const, asset: 'WETH', min }] : []),
  ],
})

describe('a loss budget', () => {
  it('judges an exchange at its worst, charges what it cost, and counts payments, signatures and draws alike', async () => {
    const { w, shop } = await setUp()
    await w.refuses(buy('0.9 WETH'), 'invariants', 'LOSS_PER_ACTION')
    expect((await w.lands(buy('0.996 WETH'))).value).toEqual({ loss: '18 USD' })
    expect(await lost(w)).toBe(10)
    await w.lands(transfer('USDC', 'payee', '10 USDC'))
    await w.lands({ to: 'payee', value: '0.005 ETH' })
    const typedData = payment(token, {
      from: w.wallet.address,
      to: STRANGER,
      value: usdc(20),
      validBefore: inSeconds(600),
    })
    const { signature } = await w.send({ typedData })
    expect(await lost(w)).toBe(50)
    await submitSigned(chain, typedData, signature)
    await chain.write(shop, 'draw(address,address,uint256)', [token, w.wallet.address, usdc(30)])
    expect(await lost(w)).toBe(80)
    const { reason } = await w.refuses(transfer('USDC', 'payee', '20.000001 USDC'), 'invariants', 'LOSS_CAP')
    expect(reason).toBe('100.000001 USD of losses in 24h would pass the cap of 100 USD')
    await chain.write(shop, 'setPayout(uint256)', [parseEther('2')])
    await w.lands(buy())
    expect(await lost(w)).toBe(80)
    await chain.write(shop, 'draw(address,address,uint256)', [token, w.wallet.address, usdc(30)])
    await w.refuses(approve('USDC', 'payee', '1 USDC'), 'invariants', 'LOSS_CAP')
    await w.lands(approve('USDC', 'shop', 0n))
  })

  it('refuses what needs a price that cannot be relied on, and nothing else', async () => {
    const { w, feed, uptime } = await setUp()
    const now = (await chain.client.getBlock()).timestamp
    const faults: [Address, bigint[], string][] = [
      [feed, [PRICE, now, now - 1300n], 'PRICE_UNAVAILABLE'],
      [feed, [0n, now, now], 'PRICE_UNAVAILABLE'],
      [feed, [-1n, now, now], 'PRICE_UNAVAILABLE'],
      [uptime, [1n, 1n, 1n], 'SEQUENCER_DOWN'],
      [uptime, [0n, now, now], 'SEQUENCER_DOWN'],
    ]
    for (const [source, round, code] of faults) {
      await chain.write(feed, 'setAnswer(int256)', [PRICE])
      await chain.write(source, 'setRound(int256,uint256,uint256)', round)
      expect((await w.refuses(buy(), 'invariants', code)).retryable).toBe(true)
    }
    await w.refuses(transfer('WETH', 'payee', 1n), 'invariants', 'SEQUENCER_DOWN')
    await w.lands(transfer('USDC', 'payee', '1 USDC'))
    await w.lands(approve('USDC', 'shop', 0n))
  })

  it('takes a call for a payment only where a rule names its recipient', LONG, async () => {
    const { w, shop } = await setUp([
      openRule('fee', ['shop'], 'draw(address,address,uint256)', {
        expect: [{ kind: 'send', asset: 'USDC', max: '60 USDC', to: 'shop' }],
      }),
    ])
    await chain.write(shop, 'setPayout(uint256)', [0n])
    await w.refuses(buy(), 'invariants', 'LOSS_PER_ACTION')
    await w.lands({ to: 'shop', function: 'draw(address,address,uint256)', args: ['USDC', 'self', '5 USDC'] })
    expect(await lost(w)).toBe(5)
  })

  it('goes on chain under the guard', LONG, async () => {
    const { w, shop } = await setUp()
    await installGuard(w.gate, ownerKeys(w))
    const worsened = (payout: string) =>
      overtake(chain, w, buy(), [shop, 'setPayout(uint256)', [parseEther(payout)]])
    expect(await worsened('0.9945')).toMatchObject({ status: 'failed', code: 'REVERTED' })
    await chain.write(shop, 'setPayout(uint256)', [parseEther('1')])
    expect((await worsened('0.995')).status).toBe('executed')
    expect(await lost(w)).toBe(20)
  })
})

it('a loan is held to its cap and its health, cannot be delegated without a cap, and can always be repaid', async () => {
  await chain.write(token, 'mint(address,uint256)', [STRANGER, usdc(5_000_000)])
  await chain.write(weth, 'mint(address,uint256)', [STRANGER, parseEther('110')])
  const { pool, vUsdc } = await deployAave(chain, { usdc: token, weth })
  const w = await setUpWorkspace(chain, {
    policy: {
      tokens: {
        USDC: { address: token, decimals: 6, price: { usd: '1' } },
        vUSDC: { address: vUsdc, decimals: 6, debtOf: 'USDC' },
      },
      use: [{ preset: 'aave-v3@1', at: pool, assets: ['USDC'], allow: ['borrow', 'repay'] }],
      rules: [openRule('delegate', ['vUSDC'], FN.delegate)],
    },
  })
  const self = w.wallet.address
  await chain.write(pool, FN.supply, [weth, parseEther('10'), self, 0])
  const borrow = (amount: number) => call(pool, FN.borrow, [token, usdc(amount), 2n, 0, self])
  await w.refuses(borrow(1), 'invariants', 'NO_DEBT_CAP')
  const allowances = [{ token: 'USDC', perSpender: '9000 USDC', aggregate: '9000 USDC' }]
  await w.anchor({ invariants: { debts: { max: '15000 USD', minHealth: '1.5' }, allowances } })
  await w.refuses(borrow(15_001), 'invariants', 'DEBT_CAP')
  await w.refuses(borrow(11_001), 'invariants', 'HEALTH_TOO_LOW')
  await w.refuses(call(vUsdc, FN.delegate, [STRANGER, 1n]), 'invariants', 'NO_ALLOWANCE_CAP')
  expect((await w.lands(borrow(10_000))).value).toMatchObject({
    borrows: ['10000 USDC'],
    health: expect.stringMatching(/^1\.6[45]/),
  })
  await w.lands({
    calls: [approve('USDC', pool, '5000 USDC'), call(pool, FN.repay, [token, usdc(5000), 2n, self])],
  })
})
