import { maxUint256 } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import { statusLines } from '../../../orchestrator/cli/views/status.ts'
import type { Action } from '../../../orchestrator/model/index.ts'
import { createWatcher } from '../../../orchestrator/monitor/index.ts'
import { revoke } from '../../../orchestrator/owner/index.ts'
import { consoleRoutes } from '../../../orchestrator/servers/console/routes.ts'
import { consoleLink, startHttpServer } from '../../../orchestrator/servers/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { chromiumPath, launchBrowser, openTab } from '../../support/browser.ts'
import { STRANGER } from '../../support/chain.ts'
import { MARKET } from '../../support/lenders.ts'
import { LONG } from '../../support/long.ts'
import { toldOf } from '../../support/told.ts'
import { pooled, usdc } from '../../support/trading.ts'
import { openRule, type TestWorkspace, transfer, useChain } from '../../support/workspace.ts'
import {
  call,
  callsFor,
  deployMarket,
  ether,
  expectCleanBooks,
  FN,
  LIMITS,
  lost,
  type Market,
  pass,
  pricedTokens,
  setUpTreasury,
  type TreasurySetUp,
} from './rig.ts'

const chain = await useChain()
let m: Market
const helper = STRANGER
beforeAll(async () => {
  m = await deployMarket(chain)
}, 300_000)

const LENDERS = ['aave-v3', 'morpho-blue']

/** A wallet with 20 WETH pledged at each lender. */
async function borrower(setUp: TreasurySetUp = {}) {
  const w = await setUpTreasury(m, { presets: LENDERS, ...setUp })
  const s = callsFor(m, w.wallet.address)
  const pledges = [
    s.approve(m.weth, m.pool, ether(20)),
    s.supply(m.weth, ether(20)),
    s.approve(m.weth, m.morpho, ether(20)),
    s.pledge(ether(20)),
  ]
  await w.lands({ calls: pledges })
  return { w, s }
}

const watch = (w: TestWorkspace) => {
  const watcher = createWatcher(w.gate, { anchorEverySeconds: 0 })
  return async () => {
    const { events, problems } = await watcher.tick()
    expect(problems).toEqual([])
    return events.filter(({ level }) => level === 'alert')
  }
}

describe('debt', LONG, () => {
  it('counts toward an approval threshold, over its window, at both lenders', async () => {
    const approval = { approvers: [helper], above: ['1000 USDC', '100 WETH'] }
    const { w, s } = await borrower({ approval })
    for (const borrow of [(amount: bigint) => s.borrow(m.usdc, amount), s.take]) {
      expect((await w.lands(borrow(usdc(600)))).value).toMatchObject({
        loss: '0 USD',
        borrows: [expect.stringMatching(/^600/)],
      })
      const { status, reason } = await w.send(borrow(usdc(601)))
      expect(status).toBe('held')
      expect(reason).toMatch(/above 1000 USDC in 24h, and this makes 1201/)
    }
  })

  it('adds up across lenders', async () => {
    const { w, s } = await borrower({ invariants: { debts: { max: '15000 USD', minHealth: '1.5' } } })
    await w.lands(s.take(usdc(10_000)))
    await w.refuses(s.borrow(m.usdc, usdc(5001)), 'invariants', 'DEBT_CAP')
    await w.lands(s.borrow(m.usdc, usdc(4000)))
    const status = await w.status()
    expect(status.debt?.used).toMatch(/^14000/)
    expect(status.loans.map(({ health }) => Math.round(Number.parseFloat(health ?? '')))).toEqual([8, 3])
    expect(status.positions.map(({ kind, asset }) => `${kind} ${asset}`).sort()).toEqual([
      'collateral WETH',
      'debt USDC',
      'debt vUSDC',
      'supply aWETH',
    ])
    expect(statusLines(status).join('\n')).toMatch(
      /Positions[\s\S]*40000 USD[\s\S]*Health[\s\S]*losses in 24h[\s\S]*debt/,
    )
  })

  it('cannot rise under rules from the manual, which list no debt token and set no cap', async () => {
    const w = await setUpTreasury(m, {
      presets: false,
      policy: {
        tokens: { USDC: { address: m.usdc, decimals: 6 }, WETH: { address: m.weth, decimals: 18 } },
        rules: [
          openRule('approve', ['WETH', 'USDC'], 'approve(address,uint256)'),
          ...[FN.supply, FN.borrow, FN.repay].map((fn, index) => openRule(`aave-${index}`, [m.pool], fn)),
          ...[FN.pledge, FN.take].map((fn, index) => openRule(`morpho-${index}`, [m.morpho], fn)),
        ],
      },
      invariants: {
        losses: undefined,
        debts: undefined,
        allowances: LIMITS.allowances.slice(0, 2),
        outflows: [{ asset: 'WETH', max: '100 WETH' }],
      },
    })
    const s = callsFor(m, w.wallet.address)
    await w.lands({
      calls: [
        s.approve(m.weth, m.pool, ether(20)),
        s.supply(m.weth, ether(20)),
        s.approve(m.weth, m.morpho, ether(20)),
        s.pledge(ether(20)),
      ],
    })
    await w.refuses(s.borrow(m.usdc, usdc(1)), 'invariants', 'NO_DEBT_CAP')
    await w.refuses(s.take(usdc(1)), 'invariants', 'NO_DEBT_CAP')
    await w.anchor({ invariants: { allowances: LIMITS.allowances.slice(0, 2), debts: { max: '100 USD' } } })
    await w.refuses(s.borrow(m.usdc, usdc(101)), 'invariants', 'DEBT_CAP')
    await w.refuses(s.take(usdc(1)), 'invariants', 'NO_PRICE')
    await w.lands(s.borrow(m.usdc, usdc(99)))
    await w.lands({ calls: [s.approve(m.usdc, m.pool, usdc(99.5)), s.repay(m.usdc)] })
    await expectCleanBooks(w)
  })

  it('does not rise twice on one reading', async () => {
    const { w, s } = await borrower()
    /** Tries some actions while another is in the pool. */
    async function beside(first: Action, others: Action[]): Promise<(string | undefined)[]> {
      const { settings } = w.gate
      const { waitMs } = settings
      await chain.client.setAutomine(false)
      const sending = w.send(first)
      await pooled(chain)
      settings.waitMs = 100
      const codes = []
      for (const action of others) codes.push((await w.check(action)).code)
      settings.waitMs = waitMs
      await chain.client.setAutomine(true)
      await chain.client.mine({ blocks: 1 })
      expect((await sending).status).toBe('executed')
      return codes
    }
    const withdrawals = [s.withdraw(m.weth, ether(10)), s.release(ether(10))]
    expect(await beside(s.release(ether(1)), [...withdrawals, s.take(usdc(1))])).toEqual([
      undefined,
      undefined,
      'DEBT_PENDING',
    ])
    const riskier = [
      s.borrow(m.usdc, usdc(15_002)),
      ...withdrawals,
      call(m.pool, FN.collateral, [m.weth, false]),
    ]
    expect(await beside(s.borrow(m.usdc, usdc(15_000)), riskier)).toEqual(riskier.map(() => 'DEBT_PENDING'))
    await w.refuses(s.borrow(m.usdc, usdc(15_001)), 'invariants', 'HEALTH_TOO_LOW')
  })

  it.each([false, true])(
    'is repaid with every budget spent and the price stale (guarded: %s)',
    async (guarded) => {
      const { w, s } = await borrower({ guarded })
      await w.lands({ calls: [s.borrow(m.usdc, usdc(20_000)), s.take(usdc(20_000))] })
      await w.lands({ calls: [s.approve(m.usdc, m.pool, usdc(30_000)), s.supply(m.usdc, usdc(30_000))] })
      await w.lands(s.withdraw(m.usdc))
      const outflows = ['USDC', 'WETH'].map((asset) => ({ asset, max: `1 ${asset}`, window: '24h' }))
      await w.anchor({
        invariants: {
          ...LIMITS,
          outflows,
          losses: { perAction: '0%', windows: [{ max: '0 USD' }] },
          actions: [{ max: 1 }],
        },
      })
      await chain.write(m.feed, 'setAnswer(int256)', [0n])
      try {
        await w.refuses(
          { calls: [s.approve(m.usdc, m.morpho, usdc(25_000)), s.lend(usdc(25_000))] },
          'invariants',
          'OUTFLOW_CAP',
        )
        await w.refuses(s.approve(m.usdc, m.pool, usdc(30_000)), 'invariants', 'OUTFLOW_CAP')
        await w.lands({ calls: [s.approve(m.weth, m.pool, ether(5)), s.supply(m.weth, ether(5))] })
        await w.lands({ calls: [s.approve(m.usdc, m.pool, usdc(10_001)), s.repay(m.usdc, usdc(10_000))] })
        // Dust mends nothing, so it cannot be looped to burn fees.
        await w.refuses(s.repay(m.usdc, 1000n), 'invariants', 'ACTION_CAP')
        await w.lands({
          calls: [s.approve(m.usdc, m.morpho, usdc(20_010)), s.settle(0n, (await s.shares())[1])],
        })
        await w.lands(s.approve(m.usdc, m.morpho, 0n))
      } finally {
        await chain.write(m.feed, 'setAnswer(int256)', [2000n * 10n ** 8n])
      }
      expect(await lost(w)).toBeLessThan(0.01)
      await expectCleanBooks(w)
    },
  )
})

it.skipIf(!chromiumPath)('the console shows positions, health, debt and the loss budget', LONG, async () => {
  const { w, s } = await borrower()
  await w.lands({ calls: [s.borrow(m.usdc, usdc(10_000)), s.take(usdc(20_000))] })
  const token = 'a-long-enough-token-for-the-console'
  const server = await startHttpServer({ port: 0, token, routes: consoleRoutes(w.gate) })
  const browser = await launchBrowser()
  try {
    const { page, faults } = await openTab(browser, consoleLink(server.url, token))
    const read = async (): Promise<string> => (await page.locator('#app').innerText()).replace(/\s+/g, ' ')
    await expect
      .poll(read, { timeout: 30_000 })
      .toMatch(/losses in 24h.*Positions and debt.*of 50000 USD.*pool 3\.[23].*collateral/is)
    expect(faults).toEqual([])
  } finally {
    await Promise.all([browser.close(), server.close()])
  }
})

describe('rights', LONG, () => {
  const withRights = async (approval?: object) => {
    const tokens = { ...pricedTokens(m), vUSDC: { address: m.vUsdc, decimals: 6, debtOf: 'USDC' } }
    const rules = [
      { name: 'delegate', to: ['vUSDC'], function: FN.delegate, args: { 0: { in: ['helper'] } }, approval },
      {
        name: 'authorize',
        to: [m.morpho],
        function: FN.authorize,
        args: { 0: { in: ['helper'] } },
        approval,
      },
    ]
    const allowances = [
      ...LIMITS.allowances,
      { token: 'vUSDC', perSpender: '5000 vUSDC', aggregate: '5000 vUSDC' },
      { token: 'morpho', perSpender: 'unlimited', aggregate: 'unlimited' },
    ]
    const w = await setUpTreasury(m, {
      presets: LENDERS,
      policy: { tokens, addresses: { helper, morpho: m.morpho }, rules },
      invariants: { allowances },
    })
    const s = callsFor(m, w.wallet.address)
    await w.lands({
      calls: [
        s.approve(m.weth, m.pool, ether(20)),
        s.supply(m.weth, ether(20)),
        s.approve(m.usdc, m.morpho, usdc(1000)),
        s.lend(usdc(1000)),
      ],
    })
    return { w, s }
  }
  const delegate = (amount: bigint) => call(m.vUsdc, FN.delegate, [helper, amount])
  const authorize = () => call(m.morpho, FN.authorize, [helper, true])

  it('are declared, capped, listed, charged when used, and revoked', async () => {
    const { w } = await withRights()
    const look = watch(w)
    await w.refuses(delegate(usdc(5001)), 'invariants', 'SPENDER_ALLOWANCE_CAP')
    await w.refuses({ ...authorize(), expect: [] }, 'effect', 'EFFECT_MISMATCH')
    expect((await w.lands(delegate(usdc(1000)))).effect).toEqual([
      { kind: 'approve', asset: 'vUSDC', spender: 'helper', amount: '1000 vUSDC', via: 'delegation' },
    ])
    expect((await w.lands(authorize())).effect).toEqual([
      { kind: 'operator', asset: 'morpho', spender: 'helper', approved: true, via: 'authorization' },
    ])
    expect((await w.status()).allowances.map(({ via }) => via).sort()).toEqual([
      'authorization',
      'delegation',
    ])
    expect(await look()).toEqual([])
    await chain.write(m.pool, FN.borrow, [m.usdc, usdc(100), 2n, 0, w.wallet.address])
    await chain.write(m.morpho, FN.recall, [m.market, usdc(200), 0n, w.wallet.address, helper])
    expect((await look()).map(({ event }) => event)).toEqual(['position-taken'])
    expect(await lost(w)).toBeCloseTo(300, 1)
    const { decisions, remaining } = await revoke(w.gate, {})
    expect([decisions.map(({ status }) => status), remaining]).toEqual([['executed', 'executed'], []])
    expect((await w.status()).allowances).toEqual([])
    await expectCleanBooks(w)
  })

  it('are held for approval', async () => {
    const { w } = await withRights({ approvers: [STRANGER], above: '500 USDC' })
    await w.lands(delegate(usdc(400)))
    expect((await w.send(delegate(usdc(600)))).status).toBe('held')
    expect((await w.send(authorize())).status).toBe('held')
  })

  it('are found when a stranger got them before Interlock', async () => {
    const w = await setUpTreasury(m, { presets: LENDERS })
    const [stranger, from] = [chain.newAddress(), w.wallet.address]
    await chain.write(m.morpho, FN.authorize, [stranger, true], { from })
    await chain.write(m.vUsdc, FN.delegate, [stranger, maxUint256], { from })
    await w.unfreeze()
    expect((await w.status()).allowances.map(({ isOverCap }) => isOverCap)).toEqual([true, true])
    expect((await revoke(w.gate, { overCap: true })).decisions.map(({ status }) => status)).toEqual([
      'executed',
      'executed',
    ])
  })

  it('include an order that an executor which cannot sign only pre-signs', async () => {
    const w = await setUpTreasury(m, { presets: ['cow'] })
    const s = callsFor(m, w.wallet.address)
    w.gate.account.executor.sign = undefined
    const order = await s.order()
    expect(await w.send({ typedData: m.cowSdk.typedData(order) })).toMatchObject({
      status: 'failed',
      code: 'CANNOT_SIGN',
    })
    const preSign = call(m.cow, FN.preSign, [m.cowSdk.uid(order, w.wallet.address), true])
    await w.lands({ calls: [s.approve(m.usdc, m.relayer, usdc(2000)), preSign] })
    await m.cowSdk.fill(order, w.wallet.address)
    expect(await lost(w)).toBe(10)
    await expectCleanBooks(w)
  })

  it('include orders, which stay within outflow caps together', async () => {
    const w = await setUpTreasury(m, {
      presets: ['cow'],
      invariants: { outflows: [{ asset: 'USDC', max: '3000 USDC' }] },
    })
    const sign = async (validTo = 0) => {
      const order = await callsFor(m, w.wallet.address).order()
      return w.send({ typedData: m.cowSdk.typedData({ ...order, validTo: order.validTo + validTo }) })
    }
    expect((await sign()).status).toBe('signed')
    expect((await sign(1)).code).toBe('OUTFLOW_CAP')
  })

  it('include orders, which `revoke` cancels', async () => {
    const w = await setUpTreasury(m, { presets: ['cow'] })
    const s = callsFor(m, w.wallet.address)
    const order = await s.order()
    const { signature } = await w.send({ typedData: m.cowSdk.typedData(order) })
    expect((await w.status()).signatures).toMatchObject([
      { summary: 'sale of 2000 USDC for at least 0.995 WETH at cow' },
    ])
    expect(await lost(w)).toBe(10)
    expect((await revoke(w.gate, {})).decisions).toMatchObject([{ status: 'executed' }])
    expect((await w.status()).signatures).toEqual([])
    await w.lands(s.approve(m.usdc, m.relayer, usdc(2000)))
    await expect(m.cowSdk.fill(order, w.wallet.address, signature)).rejects.toThrow()
  })
})

describe('interest-bearing tokens', LONG, () => {
  it.each([
    ['with a price', true, false],
    ['with no price', false, false],
    ['under the guard', true, true],
  ])('settle and reconcile exactly %s', async (_, isPriced, guarded) => {
    const aUSDC = { address: m.aUsdc, decimals: 6, ...(isPriced && { price: { as: 'USDC' } }) }
    const w = await setUpTreasury(m, {
      guarded,
      presets: false,
      policy: {
        tokens: { ...pricedTokens(m), aUSDC },
        rules: [
          openRule('send', ['aUSDC'], 'transfer(address,uint256)'),
          openRule('approve', ['aUSDC'], 'approve(address,uint256)'),
        ],
      },
      invariants: {
        allowances: [{ token: 'aUSDC', perSpender: '5 aUSDC', aggregate: '5 aUSDC' }],
        outflows: [{ asset: 'aUSDC', max: '105 aUSDC' }],
      },
    })
    await chain.write(m.pool, FN.supply, [m.usdc, usdc(100_000), w.wallet.address, 0])
    for (let round = 0; round < 10; round++) {
      await pass(chain, 3601 + round)
      expect((await w.lands(transfer('aUSDC', STRANGER, '10 aUSDC'))).effect).toMatchObject([
        { amount: '10 aUSDC' },
      ])
    }
    await w.lands(call(m.aUsdc, 'approve(address,uint256)', [helper, usdc(5)]))
    await pass(chain, 7200)
    await chain.write(m.aUsdc, 'transferFrom(address,address,uint256)', [w.wallet.address, helper, usdc(5)])
    const { assets } = await expectCleanBooks(w)
    expect(assets).toMatchObject([{ authorized: '100 aUSDC', actual: '105 aUSDC', drawn: '5 aUSDC' }])
    expect((await w.status()).budgets[0]).toMatchObject({ used: '105 aUSDC' })
  })
})

it(
  'costs a payment, and an idle look, no node call more than a policy with no prices does',
  LONG,
  async () => {
    const proxy = await startProxy(chain.url)
    const rules = [openRule('pay', ['USDC'], 'transfer(address,uint256)')]
    const plain = {
      presets: false as const,
      invariants: { losses: undefined, debts: undefined, outflows: [{ asset: 'USDC', max: '9 USDC' }] },
    }
    const costs = []
    for (const setUp of [plain, {}]) {
      const w = await setUpTreasury(m, { ...setUp, policy: { rules }, config: { rpcUrl: proxy.url } })
      const look = watch(w)
      const reads = async (work: () => Promise<unknown>): Promise<number> => {
        await work()
        proxy.reset()
        await work()
        return proxy.calls.filter(({ method }) => ['eth_call', 'eth_simulateV1'].includes(method)).length
      }
      costs.push([await reads(() => w.lands(transfer('USDC', STRANGER, '1 USDC'))), await reads(look)])
    }
    await proxy.close()
    expect(costs[1]).toEqual(costs[0])
  },
)

describe('the watcher', LONG, () => {
  it('warns once of each fall in health, and names a liquidation at either lender', async () => {
    const { w, s } = await borrower()
    await w.lands({ calls: [s.borrow(m.usdc, usdc(20_000)), s.take(usdc(20_000))] })
    const look = watch(w)
    const events = async () => (await look()).map(({ event }) => event)
    const setPrice = async (dollars: number) => {
      await m.setEtherPrice(dollars)
      await chain.write(m.oracle, 'setPrice(uint256)', [BigInt(dollars) * 10n ** 24n])
    }
    expect(await events()).toEqual([])
    await setPrice(1700)
    expect((await look()).map(({ message }) => message)).toEqual([
      expect.stringMatching(/^the health factor at pool is 1\.40\d+…?, below the least of 1\.5$/),
      expect.stringMatching(/^the health factor at morpho's WETH\/USDC market 0x\w{8} is 1\.46/),
    ])
    expect(await events()).toEqual([])
    await setPrice(1100)
    expect(await events()).toEqual(['health-low', 'health-low'])
    await chain.write(m.pool, 'liquidationCall(address,address,address,uint256,bool)', [
      m.weth,
      m.usdc,
      w.wallet.address,
      usdc(5000),
      true,
    ])
    await chain.write(m.morpho, `liquidate(${MARKET},address,uint256,uint256,bytes)`, [
      m.market,
      w.wallet.address,
      ether(5),
      0n,
      '0x',
    ])
    expect(await events()).toEqual(['liquidated', 'liquidated'])
    expect((await toldOf(w.gate)).filter((message) => message.includes('A loan'))).toEqual([
      ...Array(4).fill(expect.stringMatching(/near liquidation.*health factor at .*the least of 1\.5/s)),
      ...Array(2).fill(expect.stringMatching(/was liquidated in block \d+\nTransaction 0x\w{64}/)),
    ])
    expect((await w.status()).loans.map(({ isLow }) => isLow)).toEqual([true, true])
    await w.lands({ calls: [s.approve(m.usdc, m.pool, usdc(15_100)), s.repay(m.usdc)] })
    await expectCleanBooks(w)
  })
})
