import { type Address, type Hex, maxUint256, parseEther, parseUnits, toHex, zeroAddress } from 'viem'
import { readPublishedCode } from '../../sandbox/published-code.ts'
import { packageArtifact } from './artifacts.ts'
import { STRANGER, type TestChain } from './chain.ts'

/** Where the protocols landed. The stranger holds the liquidity, and a stock of every ERC-20 but shares. */
export type Protocols = {
  weth: Address
  /** 6 decimals, an open mint, and ERC-2612 and ERC-3009 under name "USDC", version "2". */
  usdc: Address
  /** 18 decimals and an open mint. */
  dai: Address
  /** Uniswap's token that burns 1% of each transfer. It has no mint: the stranger can `transfer` it. */
  feeToken: Address
  permit2: Address
  /** ERC-4626 over USDC, empty. */
  vault: Address
  erc721: Address
  erc1155: Address
  v2Factory: Address
  v2Router: Address
  /** 500 WETH at 2,000 USDC each. */
  wethUsdcPair: Address
  /** 100 WETH at about 1,000 fee tokens each. */
  wethFeeTokenPair: Address
  v3Factory: Address
  positionManager: Address
  /** SwapRouter02. */
  swapRouter: Address
  /** Fee 3000: 1,000 WETH at 2,000 USDC each, over the full range. */
  wethUsdcPool: Address
  /** Fee 500: 1,000,000 of each, over the full range. */
  daiUsdcPool: Address
}

type Side = [token: Address, amount: bigint]

const WETH: Address = '0x4200000000000000000000000000000000000006'
const PERMIT2: Address = '0x000000000022d473030f116ddee9f6b43ac78ba3'
const STOCK = 1_000_000_000
const MAX_TICK = 887_272
const TICK_SPACING = { 500: 10, 3000: 60 }

/** Deploys the protocols from their makers' packages and fills their pools. Needs forge's `out/`. */
export async function deployProtocols(chain: TestChain): Promise<Protocols> {
  const weth = await installWeth(chain)
  const usdc = await chain.deploy('UsdcLikeToken')
  const dai = await chain.deployToken('DAI', 18)
  const feeToken = await chain.deploy(v2Artifact('periphery', 'DeflatingERC20'), [whole(STOCK)])
  await chain.write(weth, 'deposit()', [], { value: whole(2_000) })
  await chain.write(usdc, 'mint(address,uint256)', [STRANGER, dollars(STOCK)])
  await chain.write(dai, 'mint(address,uint256)', [STRANGER, whole(STOCK)])

  const v2Factory = await chain.deploy(v2Artifact('core', 'UniswapV2Factory'), [zeroAddress])
  const v2Router = await chain.deploy(v2Artifact('periphery', 'UniswapV2Router02'), [v2Factory, weth])
  const v3Factory = await chain.deploy(v3Artifact('v3-core', 'UniswapV3Factory'))
  const manager = v3Artifact('v3-periphery', 'NonfungiblePositionManager')
  const positionManager = await chain.deploy(manager, [v3Factory, weth, zeroAddress])
  const router = v3Artifact('swap-router-contracts', 'SwapRouter02')
  const swapRouter = await chain.deploy(router, [v2Factory, v3Factory, positionManager, weth])

  const pair = (a: Side, b: Side) => openPair(chain, v2Factory, a, b)
  const pool = (fee: 500 | 3000, a: Side, b: Side) => openPool(chain, positionManager, fee, a, b)
  return {
    weth,
    usdc,
    dai,
    feeToken,
    permit2: await installPermit2(chain),
    vault: await chain.deploy('TestVault', [usdc]),
    erc721: await chain.deploy('TestNft'),
    erc1155: await chain.deploy('TestMultiToken'),
    v2Factory,
    v2Router,
    wethUsdcPair: await pair([weth, whole(500)], [usdc, dollars(1_000_000)]),
    wethFeeTokenPair: await pair([weth, whole(100)], [feeToken, whole(101_010)]),
    v3Factory,
    positionManager,
    swapRouter,
    wethUsdcPool: await pool(3000, [weth, whole(1_000)], [usdc, dollars(2_000_000)]),
    daiUsdcPool: await pool(500, [dai, whole(1_000_000)], [usdc, dollars(1_000_000)]),
  }
}

/** Puts WETH9 at its address on Base. */
export async function installWeth(chain: TestChain): Promise<Address> {
  const address = await chain.deploy(v2Artifact('periphery', 'WETH9'))
  await chain.client.setCode({ address: WETH, bytecode: (await chain.client.getCode({ address })) as Hex })
  // Its name, symbol and decimals live in storage.
  for (const index of [0, 1, 2]) {
    const value = (await chain.client.getStorageAt({ address, slot: toHex(index) })) as Hex
    await chain.client.setStorageAt({ address: WETH, index, value })
  }
  return WETH
}

/** Puts Permit2 at its canonical address. Its signing domain is right on any chain but 31337. */
export async function installPermit2(chain: TestChain): Promise<Address> {
  await chain.client.setCode({ address: PERMIT2, bytecode: readPublishedCode().permit2 })
  return PERMIT2
}

async function openPair(chain: TestChain, factory: Address, a: Side, b: Side): Promise<Address> {
  const tokens = [a[0], b[0]]
  await chain.write(factory, 'createPair(address,address)', tokens)
  const pair = await chain.read<Address>(factory, 'getPair(address,address) returns (address)', tokens)
  for (const [token, amount] of [a, b]) await chain.write(token, 'transfer(address,uint256)', [pair, amount])
  await chain.write(pair, 'mint(address)', [STRANGER])
  return pair
}

async function openPool(chain: TestChain, manager: Address, fee: 500 | 3000, a: Side, b: Side) {
  const [[token0, amount0], [token1, amount1]] = a[0] < b[0] ? [a, b] : [b, a]
  const sqrtPriceX96 = BigInt(Math.round(Math.sqrt(Number(amount1) / Number(amount0)) * 2 ** 96))
  const create = 'createAndInitializePoolIfNecessary(address,address,uint24,uint160) returns (address)'
  const createArgs = [token0, token1, fee, sqrtPriceX96]
  await chain.write(manager, create, createArgs)
  for (const [token, amount] of [a, b])
    await chain.write(token, 'approve(address,uint256)', [manager, amount])
  const tick = MAX_TICK - (MAX_TICK % TICK_SPACING[fee])
  await chain.write(
    manager,
    'mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))',
    [[token0, token1, fee, -tick, tick, amount0, amount1, 0n, 0n, STRANGER, maxUint256]],
  )
  // Asked again, it answers with the pool that now exists.
  return chain.read<Address>(manager, create, createArgs)
}

const whole = (amount: number) => parseEther(String(amount))
const dollars = (amount: number) => parseUnits(String(amount), 6)
const v2Artifact = (part: string, name: string) => packageArtifact(`@uniswap/v2-${part}/build/${name}.json`)
const v3Artifact = (from: string, name: string) =>
  packageArtifact(`@uniswap/${from}/artifacts/contracts/${name}.sol/${name}.json`)
