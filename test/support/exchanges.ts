import { createRequire } from 'node:module'
import { type Address, type Hex, keccak256, maxUint256, parseEther, zeroAddress, zeroHash } from 'viem'
import { packageArtifact, packageFile } from './artifacts.ts'
import { STRANGER, type TestChain } from './chain.ts'
import type { Protocols } from './protocols.ts'
import { usdc } from './trading.ts'

// Uniswap's and CoW's contracts, and calls to them as their own SDKs build them.

const require = createRequire(import.meta.url)
const sdkRequire = createRequire(require.resolve('@uniswap/universal-router-sdk'))
const CHAIN_ID = 84532
const FULL_RANGE = 887_220
const FAR_OFF = 4_000_000_000

/** The Universal Router, with a v4 pool of 100 ETH at 2,000 USDC, and CoW with the stranger as its solver. */
export type Exchanges = Record<'router' | 'poolManager' | 'cow' | 'relayer', Address>

/** Deploys them from their makers' artifacts. */
export async function deployExchanges(chain: TestChain, p: Protocols): Promise<Exchanges> {
  const v4 = (name: string) => packageArtifact(`@uniswap/v4-core/out/${name}.sol/${name}.json`)
  const poolManager = await chain.deploy(v4('PoolManager'), [STRANGER])
  const provider = await chain.deploy(v4('PoolModifyLiquidityTest'), [poolManager])
  const [key, KEY] = [[zeroAddress, p.usdc, 3000, 60, zeroAddress], '(address,address,uint24,int24,address)']
  const root = Math.sqrt(2000e6 / 1e18)
  await chain.write(poolManager, `initialize(${KEY},uint160)`, [key, BigInt(Math.round(root * 2 ** 96))])
  await chain.write(p.usdc, 'approve(address,uint256)', [provider, maxUint256])
  const range = [-FULL_RANGE, FULL_RANGE, BigInt(Math.round(1000e18 * root)), zeroHash]
  await chain.write(
    provider,
    `modifyLiquidity(${KEY},(int24,int24,int256,bytes32),bytes)`,
    [key, range, '0x'],
    {
      value: parseEther('1001'),
    },
  )
  const codeHashes = [
    '@uniswap/v2-core/build/UniswapV2Pair.json',
    '@uniswap/v3-core/artifacts/contracts/UniswapV3Pool.sol/UniswapV3Pool.json',
  ].map((file) => keccak256(packageArtifact(file).bytecode))
  const router = await chain.deploy(
    packageArtifact('@uniswap/universal-router/artifacts/contracts/UniversalRouter.sol/UniversalRouter.json'),
    [
      [
        p.permit2,
        p.weth,
        p.v2Factory,
        p.v3Factory,
        ...codeHashes,
        poolManager,
        p.positionManager,
        zeroAddress,
        zeroAddress,
      ],
    ],
  )
  const cowArtifact = (name: string) => packageArtifact(`@cowprotocol/contracts/lib/contracts/${name}.json`)
  const solvers = await chain.deploy(cowArtifact('GPv2AllowListAuthentication'))
  await chain.write(solvers, 'initializeManager(address)', [STRANGER])
  await chain.write(solvers, 'addSolver(address)', [STRANGER])
  const cow = await chain.deploy(cowArtifact('GPv2Settlement'), [solvers, zeroAddress])
  await chain.write(p.weth, 'transfer(address,uint256)', [cow, parseEther('50')])
  await chain.write(p.usdc, 'mint(address,uint256)', [cow, usdc(100_000)])
  return {
    router,
    poolManager,
    cow,
    relayer: await chain.read<Address>(cow, 'vaultRelayer() returns (address)'),
  }
}

/** A token by its name here. */
export type Currency = 'ETH' | 'WETH' | 'USDC' | 'DAI'
type Pool = 'v2' | 'v3' | 'v3-dai' | 'v4'
type RawCall = { to: Address; data: Hex; value: bigint }

/** A trade at the quoted amounts. Each of its `routes` takes an equal part. */
export type Trade = {
  sell: [Currency, bigint]
  buy: [Currency, bigint]
  routes: Pool[][]
  isExactOutput?: boolean
  slippageBps?: number
  fee?: [bps: number, recipient: Address]
  options?: object
}

/** Calls as Uniswap's SDKs build them. */
export type UniswapSdk = {
  swap(trade: Trade): RawCall
  /** A full-range position of WETH and USDC, at the pool's price now. */
  add(weth: bigint, options: object, slippageBps?: number): Promise<RawCall>
  remove(
    id: bigint,
    percent: number,
    options: { recipient: Address; asEther?: boolean; burnToken?: boolean },
  ): Promise<RawCall>
  collect(id: bigint, recipient: Address): RawCall
  ether: unknown
}

/** Loads the SDKs, which are CommonJS and have no use for a node. */
export function uniswapSdk(chain: TestChain, p: Protocols, { router }: Exchanges): UniswapSdk {
  const { SwapRouter } = require('@uniswap/universal-router-sdk')
  const [core, v2, v3, v4, mixed] = ['sdk-core', 'v2-sdk', 'v3-sdk', 'v4-sdk', 'router-sdk'].map((name) =>
    sdkRequire(`@uniswap/${name}`),
  )
  const tokens = {
    ETH: core.Ether.onChain(CHAIN_ID),
    WETH: new core.Token(CHAIN_ID, p.weth, 18),
    USDC: new core.Token(CHAIN_ID, p.usdc, 6),
    DAI: new core.Token(CHAIN_ID, p.dai, 18),
  }
  const amountOf = (name: Currency, amount: bigint) =>
    core.CurrencyAmount.fromRawAmount(tokens[name], String(amount))
  const percent = (bps: number) => new core.Percent(bps, 10_000)
  const v3Pool = (a: Currency, b: Currency, fee: number, root: bigint) =>
    new v3.Pool(
      tokens[a],
      tokens[b],
      fee,
      String(root),
      0,
      v3.TickMath.getTickAtSqrtRatio(sdkRequire('jsbi').BigInt(String(root))),
    )
  const rootOf = (a: Currency, b: Currency, price: number): bigint =>
    BigInt(Math.round(Math.sqrt(tokens[a].wrapped.sortsBefore(tokens[b]) ? price : 1 / price) * 2 ** 96))
  const v4Root = String(BigInt(Math.round(Math.sqrt(2000e-12) * 2 ** 96)))
  const pools = {
    v2: new v2.Pair(amountOf('WETH', parseEther('500')), amountOf('USDC', usdc(1_000_000))),
    v3: v3Pool('WETH', 'USDC', 3000, rootOf('WETH', 'USDC', 2000e-12)),
    'v3-dai': v3Pool('DAI', 'USDC', 500, rootOf('DAI', 'USDC', 1e-12)),
    v4: new v4.Pool(
      tokens.ETH,
      tokens.USDC,
      3000,
      60,
      zeroAddress,
      v4Root,
      0,
      v3.TickMath.getTickAtSqrtRatio(sdkRequire('jsbi').BigInt(v4Root)),
    ),
  }
  // The SDK works a pair's address out from the real factory's.
  Object.assign(pools.v2, { liquidityToken: new core.Token(CHAIN_ID, p.wethUsdcPair, 18) })
  const raw = (to: Address, { calldata: data, value }: { calldata: Hex; value: Hex }): RawCall => ({
    to,
    data,
    value: BigInt(value),
  })
  const livePool = async () =>
    v3Pool('WETH', 'USDC', 3000, await chain.read(p.wethUsdcPool, 'slot0() returns (uint160)'))
  const range = { tickLower: -FULL_RANGE, tickUpper: FULL_RANGE }
  const owed = (ether: Currency) => {
    const [first, second] = p.weth < p.usdc ? [ether, 'USDC' as const] : ['USDC' as const, ether]
    return { expectedCurrencyOwed0: amountOf(first, 0n), expectedCurrencyOwed1: amountOf(second, 0n) }
  }
  return {
    ether: tokens.ETH,
    swap({ sell, buy, routes, isExactOutput, slippageBps = 50, fee, options }) {
      const kinds = { v2Routes: [], v3Routes: [], v4Routes: [], mixedRoutes: [] } as Record<string, object[]>
      for (const names of routes) {
        const [version, other] = new Set(names.map((name) => name.slice(0, 2)))
        const Route = other ? mixed.MixedRouteSDK : { v2, v3, v4 }[version as 'v2'].Route
        const route = new Route(
          names.map((name) => pools[name]),
          tokens[sell[0]],
          tokens[buy[0]],
        )
        const [inputAmount, outputAmount] = [sell, buy].map(([name, amount]) =>
          amountOf(name, amount / BigInt(routes.length)),
        )
        kinds[other ? 'mixedRoutes' : `${version}Routes`]?.push({
          [other ? 'mixedRoute' : `route${version}`]: route,
          inputAmount,
          outputAmount,
        })
      }
      const trade = new mixed.Trade({ ...kinds, tradeType: isExactOutput ? 1 : 0 })
      const settings = {
        slippageTolerance: percent(slippageBps),
        deadlineOrPreviousBlockhash: FAR_OFF,
        fee: fee && { fee: percent(fee[0]), recipient: fee[1] },
        // The published router already has that version's layout for a v4 path.
        ...(routes.flat().includes('v4') && { urVersion: '2.1.1' }),
        ...options,
      }
      return raw(router, SwapRouter.swapCallParameters(trade, settings))
    },
    async add(weth, options, slippageBps = 50) {
      const pool = await livePool()
      const amounts = [String(weth), String(maxUint256 >> 128n)]
      const [amount0, amount1] = p.weth < p.usdc ? amounts : amounts.reverse()
      const position = v3.Position.fromAmounts({ pool, ...range, amount0, amount1, useFullPrecision: true })
      const settings = { slippageTolerance: percent(slippageBps), deadline: FAR_OFF, ...options }
      return raw(p.positionManager, v3.NonfungiblePositionManager.addCallParameters(position, settings))
    },
    async remove(id, share, { recipient, asEther, burnToken }) {
      const [, liquidity] = await chain.read<bigint[]>(
        p.positionManager,
        'positions(uint256) returns (uint256[7], uint256)',
        [id],
      )
      const position = new v3.Position({ pool: await livePool(), ...range, liquidity: String(liquidity) })
      const settings = {
        tokenId: String(id),
        liquidityPercentage: percent(100 * share),
        slippageTolerance: percent(50),
        deadline: FAR_OFF,
        burnToken,
        collectOptions: { ...owed(asEther ? 'ETH' : 'WETH'), recipient },
      }
      return raw(p.positionManager, v3.NonfungiblePositionManager.removeCallParameters(position, settings))
    },
    collect: (id, recipient) =>
      raw(
        p.positionManager,
        v3.NonfungiblePositionManager.collectCallParameters({
          tokenId: String(id),
          ...owed('WETH'),
          recipient,
        }),
      ),
  }
}

/** A CoW order. */
export type Order = Record<'sellToken' | 'buyToken', Address> & { receiver?: Address } & Record<
    'sellAmount' | 'buyAmount' | 'feeAmount',
    bigint
  > & {
    validTo: number
    kind: 'sell' | 'buy'
    partiallyFillable: boolean
    appData: Hex
  }

/** Orders as CoW's own library builds them. */
export type CowSdk = {
  typedData(order: Order): {
    domain: Record<string, unknown>
    types: Record<string, { name: string; type: string }[]>
    primaryType: string
    message: Record<string, unknown>
  }
  uid(order: Order, owner: Address): Hex
  /** Fills it at its limit, from the exchange's own stock. With no signature, it must be pre-signed. */
  fill(order: Order, owner: Address, signature?: Hex): Promise<void>
}

/** Loads CoW's library. It needs ethers 5, which only Uniswap's SDK brings. */
export function cowSdk(chain: TestChain, { cow }: Exchanges): CowSdk {
  const library: Record<string, CallableFunction> & { ORDER_TYPE_FIELDS?: { name: string; type: string }[] } =
    {}
  new Function('require', 'exports', packageFile('@cowprotocol/contracts/lib/commonjs/order.js'))(
    sdkRequire,
    library,
  )
  const domain = { name: 'Gnosis Protocol', version: 'v2', chainId: CHAIN_ID, verifyingContract: cow }
  const TRADE = '(uint256,uint256,address,uint256,uint256,uint32,bytes32,uint256,uint256,uint256,bytes)'
  return {
    typedData: (order) => ({
      domain,
      types: { Order: library.ORDER_TYPE_FIELDS ?? [] },
      primaryType: 'Order',
      message: library.normalizeOrder?.(order),
    }),
    uid: (order, owner) => library.computeOrderUid?.(domain, order, owner),
    async fill(order, owner, signature) {
      const {
        sellToken,
        buyToken,
        receiver = zeroAddress,
        sellAmount,
        buyAmount,
        validTo,
        appData,
        feeAmount,
        kind,
      } = order
      const flags =
        (kind === 'buy' ? 1n : 0n) | (order.partiallyFillable ? 2n : 0n) | (signature ? 0n : 3n << 5n)
      const filled = kind === 'buy' ? buyAmount : sellAmount
      const trade = [
        0n,
        1n,
        receiver,
        sellAmount,
        buyAmount,
        validTo,
        appData,
        feeAmount,
        flags,
        filled,
        signature ?? owner,
      ]
      const settle = `settle(address[],uint256[],${TRADE}[],(address,uint256,bytes)[][3])`
      await chain.write(cow, settle, [[sellToken, buyToken], [buyAmount, sellAmount], [trade], [[], [], []]])
    },
  }
}
