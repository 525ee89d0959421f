import { join } from 'node:path'
import { type Address, maxUint256, parseEther, zeroHash } from 'viem'
import { expect } from 'vitest'
import type { Action } from '../../../orchestrator/model/index.ts'
import { reconcile } from '../../../orchestrator/monitor/index.ts'
import { addPreset, installGuard } from '../../../orchestrator/owner/index.ts'
import { POLICY_FILE, setIn } from '../../../orchestrator/policy/index.ts'
import { readDraftTexts, writeTextFile } from '../../../orchestrator/workspace/index.ts'
import { calldata, STRANGER, type TestChain } from '../../support/chain.ts'
import {
  type CowSdk,
  cowSdk,
  deployExchanges,
  type Exchanges,
  type Order,
  type UniswapSdk,
  uniswapSdk,
} from '../../support/exchanges.ts'
import { type Aave, deployAave, deployMorpho, MARKET, type Morpho } from '../../support/lenders.ts'
import { deployProtocols, type Protocols } from '../../support/protocols.ts'
import { ownerKeys, usdc } from '../../support/trading.ts'
import { setUpWorkspace, type TestWorkspace } from '../../support/workspace.ts'

/** Every protocol on one chain, with a feed of ETH at 2,000 dollars. */
export type Market = Protocols &
  Aave &
  Morpho &
  Exchanges & { chain: TestChain; feed: Address; uni: UniswapSdk; cowSdk: CowSdk }

/** Deploys them all. */
export async function deployMarket(chain: TestChain): Promise<Market> {
  await chain.client.setBalance({ address: STRANGER, value: parseEther('100000') })
  const p = await deployProtocols(chain)
  await chain.write(p.weth, 'deposit()', [], { value: parseEther('5000') })
  const exchanges = await deployExchanges(chain, p)
  return {
    ...{ ...p, ...exchanges, ...(await deployAave(chain, p)), ...(await deployMorpho(chain, p)), chain },
    feed: await chain.deploy('TestAggregator', [8, 2000n * 10n ** 8n]),
    uni: uniswapSdk(chain, p, exchanges),
    cowSdk: cowSdk(chain, exchanges),
  }
}

/** The limits that `policy add` asks for. */
export const LIMITS = {
  losses: { perAction: '2%', windows: [{ max: '500 USD', window: '24h' }] },
  debts: { max: '50000 USD', minHealth: '1.5' },
  allowances: [
    { token: 'USDC', perSpender: '200000 USDC', aggregate: '1000000 USDC' },
    { token: 'WETH', perSpender: '100 WETH', aggregate: '1000 WETH' },
    { token: 'DAI', perSpender: '10000 DAI', aggregate: '10000 DAI' },
  ],
}

/** The three plain tokens, with their prices. */
export function pricedTokens(m: Market): Record<string, object> {
  return {
    USDC: { address: m.usdc, decimals: 6, price: { usd: '1' } },
    WETH: { address: m.weth, decimals: 18, price: { chainlink: m.feed, maxAge: '400d' } },
    DAI: { address: m.dai, decimals: 18, price: { usd: '1' } },
  }
}

/** What differs from a wallet that has every preset. `policy` and `invariants` are laid over its files. */
export type TreasurySetUp = {
  guarded?: boolean
  policy?: object
  invariants?: object
  presets?: false | string[]
  approval?: object
  config?: object
}

/** A wallet with 200,000 USDC, 200 WETH and 10,000 DAI, whose policy `policy add` wrote. */
export async function setUpTreasury(m: Market, setUp: TreasurySetUp = {}): Promise<TestWorkspace> {
  const { chain } = m
  const w = await setUpWorkspace(chain, {
    config: setUp.config,
    policy: { tokens: pricedTokens(m), rules: [], ...setUp.policy },
    invariants: setUp.presets === false ? { ...LIMITS, ...setUp.invariants } : {},
  })
  const all = ['supply', 'withdraw', 'borrow', 'repay']
  const additions = [
    { preset: 'aave-v3', at: m.pool, assets: ['USDC', 'WETH'], allow: all },
    { preset: 'morpho-blue', at: m.morpho, markets: [m.id], allow: all },
    { preset: 'erc4626', at: m.vault },
    { preset: 'uniswap', at: m.router, assets: ['USDC', 'WETH', 'DAI'] },
    { preset: 'uniswap', at: m.positionManager, assets: ['USDC', 'WETH'] },
    { preset: 'cow', at: m.cow, assets: ['USDC', 'WETH'] },
  ].filter(({ preset }) => setUp.presets !== false && (setUp.presets?.includes(preset) ?? true))
  for (const [index, addition] of additions.entries()) {
    const { policy } = (await addPreset(w.gate, readDraftTexts(w.dir), addition)).texts
    writeTextFile(
      join(w.dir, POLICY_FILE),
      setUp.approval ? setIn(policy, ['use', index, 'approval'], setUp.approval) : policy,
    )
  }
  await w.anchor({ invariants: { ...LIMITS, ...setUp.invariants } })
  await chain.write(m.usdc, 'mint(address,uint256)', [w.wallet.address, usdc(200_000)])
  await chain.write(m.dai, 'mint(address,uint256)', [w.wallet.address, parseEther('10000')])
  await chain.write(m.weth, 'transfer(address,uint256)', [w.wallet.address, parseEther('200')])
  if (setUp.guarded) expect(await installGuard(w.gate, ownerKeys(w))).toMatchObject({ isInPlace: true })
  return w
}

/** Asserts that the chain and the trail agree. */
export async function expectCleanBooks(w: TestWorkspace): Promise<Awaited<ReturnType<typeof reconcile>>> {
  const report = await reconcile(w.gate)
  expect(report.findings).toEqual([])
  expect(report.status).toBe('clean')
  return report
}

/** What the loss budget has counted, in dollars. */
export async function lost(w: TestWorkspace): Promise<number> {
  const budget = (await w.status()).budgets.find(({ kind }) => kind === 'losses')
  return Number(budget?.baseUnits.used) / 1e18
}

/** Lets time pass on the chain. */
export async function pass(chain: TestChain, seconds: number): Promise<void> {
  await chain.client.increaseTime({ seconds })
  await chain.client.mine({ blocks: 1 })
}

type Raw = Action & { to: Address }

/** Raw calldata, as a client library sends it: no names, and no `expect`. */
export const call = (to: Address, signature: string, args: unknown[] = []): Raw => ({
  to,
  data: calldata(signature, args),
})

/** Whole WETH, ETH or DAI in base units. */
export const ether = (whole: number): bigint => parseEther(String(whole))

/** Signatures of the lenders' and the vault's functions. */
export const FN = {
  supply: 'supply(address,uint256,address,uint16)',
  withdraw: 'withdraw(address,uint256,address)',
  borrow: 'borrow(address,uint256,uint256,uint16,address)',
  repay: 'repay(address,uint256,uint256,address)',
  collateral: 'setUserUseReserveAsCollateral(address,bool)',
  flashLoan: 'flashLoan(address,address[],uint256[],uint256[],address,bytes,uint16)',
  delegate: 'approveDelegation(address,uint256)',
  lend: `supply(${MARKET},uint256,uint256,address,bytes)`,
  recall: `withdraw(${MARKET},uint256,uint256,address,address)`,
  take: `borrow(${MARKET},uint256,uint256,address,address)`,
  settle: `repay(${MARKET},uint256,uint256,address,bytes)`,
  pledge: `supplyCollateral(${MARKET},uint256,address,bytes)`,
  release: `withdrawCollateral(${MARKET},uint256,address,address)`,
  authorize: 'setAuthorization(address,bool)',
  deposit: 'deposit(uint256,address)',
  redeem: 'redeem(uint256,address,address)',
  preSign: 'setPreSignature(bytes,bool)',
}

/** Calls to the protocols for one wallet, which is their beneficiary unless another is given. */
export function callsFor(m: Market, self: Address) {
  const { pool, morpho, market } = m
  return {
    approve: (token: Address, spender: Address, amount: bigint) =>
      call(token, 'approve(address,uint256)', [spender, amount]),
    permit2: (token: Address, amount: bigint) =>
      call(m.permit2, 'approve(address,address,uint160,uint48)', [token, m.router, amount, 4_000_000_000]),
    supply: (asset: Address, amount: bigint, to = self) => call(pool, FN.supply, [asset, amount, to, 0]),
    withdraw: (asset: Address, amount = maxUint256, to = self) =>
      call(pool, FN.withdraw, [asset, amount, to]),
    borrow: (asset: Address, amount: bigint) => call(pool, FN.borrow, [asset, amount, 2n, 0, self]),
    repay: (asset: Address, amount = maxUint256, to = self) => call(pool, FN.repay, [asset, amount, 2n, to]),
    lend: (amount: bigint, to = self, data = '0x') => call(morpho, FN.lend, [market, amount, 0n, to, data]),
    recall: (amount: bigint, shares = 0n, to = self) =>
      call(morpho, FN.recall, [market, amount, shares, self, to]),
    pledge: (amount: bigint, to = self) => call(morpho, FN.pledge, [market, amount, to, '0x']),
    release: (amount: bigint, to = self) => call(morpho, FN.release, [market, amount, self, to]),
    take: (amount: bigint, to = self) => call(morpho, FN.take, [market, amount, 0n, self, to]),
    settle: (amount: bigint, shares = 0n, to = self) =>
      call(morpho, FN.settle, [market, amount, shares, to, '0x']),
    shares: () =>
      m.chain.read<[bigint, bigint, bigint]>(
        morpho,
        'position(bytes32,address) returns (uint256, uint256, uint256)',
        [m.id, self],
      ),
    /** Sells 2,000 USDC for 0.995 WETH within ten minutes, unless told otherwise. */
    async order(terms: Partial<Order> = {}): Promise<Order> {
      const { timestamp, hash } = await m.chain.client.getBlock()
      return {
        ...{
          sellToken: m.usdc,
          buyToken: m.weth,
          sellAmount: usdc(2000),
          buyAmount: ether(0.995),
          feeAmount: 0n,
        },
        ...{ validTo: Number(timestamp) + 600, appData: hash ?? zeroHash },
        kind: 'sell',
        partiallyFillable: false,
        ...terms,
      }
    },
  }
}
