import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import {
  type Address,
  encodeAbiParameters,
  type Hex,
  keccak256,
  maxUint256,
  parseAbiParameters,
  parseEther,
  zeroAddress,
} from 'viem'
import { type Artifact, packageFile } from './artifacts.ts'
import { STRANGER, type TestChain } from './chain.ts'
import type { Protocols } from './protocols.ts'
import { usdc } from './trading.ts'

/** Aave v3 with reserves of USDC and WETH, in both of which the stranger has lent and borrowed. */
export type Aave = Record<'pool' | 'aUsdc' | 'vUsdc' | 'aWeth' | 'vWeth', Address> & {
  setEtherPrice(dollars: number): Promise<void>
}

type Linkable = Artifact & { linkReferences: Record<string, Record<string, { start: number }[]>> }

const RAY = 10n ** 27n

/** Deploys Aave v3 from its makers' artifacts. */
export async function deployAave(chain: TestChain, p: Pick<Protocols, 'usdc' | 'weth'>): Promise<Aave> {
  const libraries = new Map<string, Address>()
  async function deploy(path: string, args: unknown[] = []): Promise<Address> {
    const file = `@aave/core-v3/artifacts/contracts/${path}.sol/${path.split('/').at(-1)}.json`
    const { abi, bytecode, linkReferences }: Linkable = JSON.parse(packageFile(file))
    let code: string = bytecode
    for (const [source, named] of Object.entries(linkReferences)) {
      const library =
        libraries.get(source) ?? (await deploy(source.slice('contracts/'.length, -'.sol'.length)))
      libraries.set(source, library)
      for (const { start } of Object.values(named).flat())
        code = code.slice(0, 2 + 2 * start) + library.slice(2) + code.slice(42 + 2 * start)
    }
    return chain.deploy({ abi, bytecode: code as Hex }, args)
  }
  const provider = await deploy('protocol/configuration/PoolAddressesProvider', ['test', STRANGER])
  const set = (name: string, address: Address) => chain.write(provider, `set${name}(address)`, [address])
  await set('ACLAdmin', STRANGER)
  const roles = await deploy('protocol/configuration/ACLManager', [provider])
  await set('ACLManager', roles)
  await chain.write(roles, 'addPoolAdmin(address)', [STRANGER])
  await set('PoolImpl', await deploy('protocol/pool/Pool', [provider]))
  await set('PoolConfiguratorImpl', await deploy('protocol/pool/PoolConfigurator'))
  const pool = await chain.read<Address>(provider, 'getPool() returns (address)')
  const configurator = await chain.read<Address>(provider, 'getPoolConfigurator() returns (address)')
  const feed = (dollars: number) =>
    deploy('mocks/oracle/CLAggregators/MockAggregator', [BigInt(dollars) * 10n ** 8n])
  const sources = [await feed(1), await feed(2000)]
  const oracle = await deploy('misc/AaveOracle', [
    provider,
    [p.usdc, p.weth],
    sources,
    zeroAddress,
    zeroAddress,
    10n ** 8n,
  ])
  await set('PriceOracle', oracle)
  const slopes = [80n, 5n, 20n, 75n, 0n, 0n, 0n, 0n, 20n].map((percent) => (RAY * percent) / 100n)
  const strategy = await deploy('protocol/pool/DefaultReserveInterestRateStrategy', [provider, ...slopes])
  const tokens = []
  for (const name of ['AToken', 'StableDebtToken', 'VariableDebtToken'])
    tokens.push(await deploy(`protocol/tokenization/${name}`, [pool]))
  const reserves: Address[][] = []
  for (const [asset, decimals, stock] of [
    [p.usdc, 6, usdc(5_000_000)],
    [p.weth, 18, parseEther('100')],
  ] as const) {
    await chain.write(
      configurator,
      'initReserves((address,address,address,uint8,address,address,address,address,string,string,string,string,string,string,bytes)[])',
      [[[...tokens, decimals, strategy, asset, STRANGER, zeroAddress, 'a', 'a', 'v', 'v', 's', 's', '0x']]],
    )
    await chain.write(configurator, 'configureReserveAsCollateral(address,uint256,uint256,uint256)', [
      asset,
      8000n,
      8250n,
      10_500n,
    ])
    for (const name of ['setReserveBorrowing', 'setReserveFlashLoaning'])
      await chain.write(configurator, `${name}(address,bool)`, [asset, true])
    await chain.write(asset, 'approve(address,uint256)', [pool, maxUint256])
    await chain.write(pool, 'supply(address,uint256,address,uint16)', [asset, stock, STRANGER, 0])
    await chain.write(pool, 'borrow(address,uint256,uint256,uint16,address)', [
      asset,
      stock / 2n,
      2n,
      0,
      STRANGER,
    ])
    const words = 'uint256[8], address, address, address'
    reserves.push(
      (await chain.read<Address[]>(pool, `getReserveData(address) returns (${words})`, [asset])).slice(1),
    )
  }
  const [[aUsdc, , vUsdc], [aWeth, , vWeth]] = reserves as [
    [Address, Address, Address],
    [Address, Address, Address],
  ]
  return {
    ...{ pool, aUsdc, vUsdc, aWeth, vWeth },
    async setEtherPrice(dollars) {
      await chain.write(oracle, 'setAssetSources(address[],address[])', [[p.weth], [await feed(dollars)]])
    },
  }
}

/** A market's parameters, as a signature has them. */
export const MARKET = '(address,address,address,address,uint256)'

/** Morpho Blue with a market of USDC against WETH, in which the stranger has lent and borrowed. */
export type Morpho = {
  morpho: Address
  oracle: Address
  market: [loan: Address, collateral: Address, oracle: Address, irm: Address, lltv: bigint]
  id: Hex
}

const MORPHO_SOURCES = ['Morpho.sol', 'mocks/IrmMock.sol', 'mocks/OracleMock.sol']
const MORPHO_BUILD = fileURLToPath(new URL('../../cache/morpho.json', import.meta.url))

/** Morpho is published as source for one older compiler. It is built once with ours, and only its pragma is changed. */
function morphoArtifacts(): Artifact[] {
  if (existsSync(MORPHO_BUILD)) return JSON.parse(readFileSync(MORPHO_BUILD, 'utf8'))
  const read = (path: string): string =>
    packageFile(`@morpho-org/morpho-blue/src/${path}`).replace(
      'pragma solidity 0.8.19',
      'pragma solidity ^0.8.19',
    )
  const input = {
    language: 'Solidity',
    sources: Object.fromEntries(MORPHO_SOURCES.map((path) => [path, { content: read(path) }])),
    settings: {
      optimizer: { enabled: true },
      outputSelection: { '*': { '*': ['abi', 'evm.bytecode.object'] } },
    },
  }
  const solc = createRequire(import.meta.url)('solc')
  const output = JSON.parse(
    solc.compile(JSON.stringify(input), { import: (path: string) => ({ contents: read(path) }) }),
  )
  if (!output.contracts) throw new Error(JSON.stringify(output.errors))
  const artifacts = MORPHO_SOURCES.map((path): Artifact => {
    const { abi, evm } = output.contracts[path][/(\w+)\.sol/.exec(path)?.[1] ?? '']
    return { abi, bytecode: `0x${evm.bytecode.object}` }
  })
  mkdirSync(dirname(MORPHO_BUILD), { recursive: true })
  writeFileSync(MORPHO_BUILD, JSON.stringify(artifacts))
  return artifacts
}

/** Deploys Morpho Blue from its makers' source. Its oracle is theirs too, and anyone may set its price. */
export async function deployMorpho(chain: TestChain, p: Protocols): Promise<Morpho> {
  const [core, rates, prices] = morphoArtifacts() as [Artifact, Artifact, Artifact]
  const [morpho, irm, oracle] = [
    await chain.deploy(core, [STRANGER]),
    await chain.deploy(rates),
    await chain.deploy(prices),
  ]
  const market: Morpho['market'] = [p.usdc, p.weth, oracle, irm, parseEther('0.86')]
  await chain.write(oracle, 'setPrice(uint256)', [2000n * 10n ** 24n])
  await chain.write(morpho, 'enableIrm(address)', [irm])
  await chain.write(morpho, 'enableLltv(uint256)', [market[4]])
  await chain.write(morpho, `createMarket(${MARKET})`, [market])
  for (const token of [p.usdc, p.weth])
    await chain.write(token, 'approve(address,uint256)', [morpho, maxUint256])
  await chain.write(morpho, `supply(${MARKET},uint256,uint256,address,bytes)`, [
    market,
    usdc(1_000_000),
    0n,
    STRANGER,
    '0x',
  ])
  await chain.write(morpho, `supplyCollateral(${MARKET},uint256,address,bytes)`, [
    market,
    parseEther('100'),
    STRANGER,
    '0x',
  ])
  await chain.write(morpho, `borrow(${MARKET},uint256,uint256,address,address)`, [
    market,
    usdc(50_000),
    0n,
    STRANGER,
    STRANGER,
  ])
  return { morpho, oracle, market, id: keccak256(encodeAbiParameters(parseAbiParameters(MARKET), [market])) }
}
