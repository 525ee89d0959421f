import { join } from 'node:path'
import type { Address } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import type { Action } from '../../../orchestrator/index.ts'
import { addPreset } from '../../../orchestrator/owner/index.ts'
import { POLICY_FILE } from '../../../orchestrator/policy/index.ts'
import { readDraftTexts, writeTextFile } from '../../../orchestrator/workspace/index.ts'
import { calldata } from '../../support/chain.ts'
import { LONG } from '../../support/long.ts'
import { type SafeWorkspace, setUpSafe } from '../../support/safe.ts'
import { usdc } from '../../support/trading.ts'
import { useChain } from '../../support/workspace.ts'
import {
  call,
  callsFor,
  deployMarket,
  ether,
  expectCleanBooks,
  FN,
  LIMITS,
  type Market,
  pricedTokens,
} from '../value/rig.ts'

// The presets, compiled for the module, on a real Safe and the protocols' own bytecode.

const chain = await useChain()

describe('a Safe with presets', LONG, () => {
  let m: Market
  let w: SafeWorkspace
  let s: ReturnType<typeof callsFor>
  let self: Address
  const missing: string[] = []

  beforeAll(async () => {
    m = await deployMarket(chain)
    w = await setUpSafe(chain, { policy: { tokens: pricedTokens(m), rules: [] }, invariants: LIMITS })
    self = w.safe.address
    s = callsFor(m, self)
    const allow = ['supply', 'withdraw', 'borrow', 'repay']
    for (const addition of [
      { preset: 'aave-v3', at: m.pool, assets: ['USDC', 'WETH'], allow },
      { preset: 'morpho-blue', at: m.morpho, markets: [m.id], allow },
      { preset: 'erc4626', at: m.vault },
      { preset: 'uniswap', at: m.router, assets: ['USDC', 'WETH'] },
      { preset: 'uniswap', at: m.positionManager, assets: ['USDC', 'WETH'] },
    ]) {
      const added = await addPreset(w.gate, readDraftTexts(w.dir), addition)
      writeTextFile(join(w.dir, POLICY_FILE), added.texts.policy)
      missing.push(...added.missing.map(({ message }) => message))
    }
    await chain.write(m.usdc, 'mint(address,uint256)', [self, usdc(200_000)])
    await chain.write(m.weth, 'transfer(address,uint256)', [self, ether(200)])
    await chain.pay(self, ether(10))
  }, 300_000)

  it('is not anchored while a loss budget alone bounds what leaves', async () => {
    expect(missing[0]).toMatch(/lets (\w+, ){4}\w+ go to pool with no cap/)
    await expect(w.anchor()).rejects.toThrow(/with no cap that the module can hold/)

    const assets = [...w.gate.draft().names.tokens.values()].filter(({ debtOf }) => !debtOf)
    const outflows = assets.map(({ name }) => ({
      asset: name,
      max: `${name === 'DAI' ? 0 : name.endsWith('ETH') ? 100 : 100_000} ${name}`,
      window: '24h',
    }))
    await w.anchor({ invariants: { ...LIMITS, outflows } })
  })

  const position = (): Promise<bigint> =>
    chain.read(m.positionManager, 'tokenOfOwnerByIndex(address,uint256) returns (uint256)', [self, 0n])

  it.each<[string, () => Action | Promise<Action>]>([
    ['supplies', () => ({ calls: [s.approve(m.weth, m.pool, ether(20)), s.supply(m.weth, ether(20))] })],
    ['borrows', () => s.borrow(m.usdc, usdc(10_000))],
    ['repays all', () => ({ calls: [s.approve(m.usdc, m.pool, usdc(10_100)), s.repay(m.usdc)] })],
    ['withdraws all', () => s.withdraw(m.weth)],
    [
      'pledges and borrows in a market',
      () => ({ calls: [s.approve(m.weth, m.morpho, ether(10)), s.pledge(ether(10)), s.take(usdc(5000))] }),
    ],
    [
      'deposits in a vault',
      () => ({
        calls: [s.approve(m.usdc, m.vault, usdc(600)), call(m.vault, FN.deposit, [usdc(600), self])],
      }),
    ],
    ['redeems', async () => call(m.vault, FN.redeem, [await chain.balanceOf(m.vault, self), self, self])],
    [
      'swaps through Permit2',
      async () => ({
        calls: [
          s.approve(m.weth, m.permit2, ether(0.1)),
          s.permit2(m.weth, ether(0.1)),
          await m.uni.swap({ sell: ['WETH', ether(0.1)], buy: ['USDC', usdc(199)], routes: [['v3']] }),
        ],
      }),
    ],
    [
      'sells ETH',
      () => m.uni.swap({ sell: ['ETH', ether(0.1)], buy: ['USDC', usdc(199)], routes: [['v4']] }),
    ],
    [
      'mints a position',
      async () => ({
        calls: [
          s.approve(m.weth, m.positionManager, ether(3)),
          s.approve(m.usdc, m.positionManager, usdc(6000)),
          await m.uni.add(ether(2), { recipient: self }),
        ],
      }),
    ],
    [
      'removes it in a multicall',
      async () => m.uni.remove(await position(), 100, { recipient: self, burnToken: true }),
    ],
  ])('%s, in one transaction', async (_, build) => {
    expect((await w.lands(await build())).transactions).toHaveLength(1)
  })

  it('revokes the rights that its owners gave', async () => {
    const other = chain.newAddress()
    await w.safe.exec(
      { to: m.vUsdc, data: calldata(FN.delegate, [other, 5n]) },
      { to: m.morpho, data: calldata(FN.authorize, [other, true]) },
    )
    expect((await w.status()).allowances).toHaveLength(2)
    await w.lands(call(m.vUsdc, FN.delegate, [other, 0n]))
    await w.lands(call(m.morpho, FN.authorize, [other, false]))
  })

  it('has no allowance left, clean books, and says what the module cannot see', async () => {
    await expectCleanBooks(w)
    const { allowances, safe } = await w.status()
    expect(allowances).toEqual([])
    expect(safe?.thief?.unmeasured.join('\n')).toMatch(/debt, rights and positions at .*\nthe liquidity in/)
    expect(safe?.gateOnly).toEqual(
      expect.arrayContaining(['the limits on losses, which need prices', 'the limits on debt and health']),
    )
  })
})
