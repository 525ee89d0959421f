import { type Address, getContractAddress, type TransactionReceipt } from 'viem'
import { lowerAddress } from '../../orchestrator/base/index.ts'
import { packageArtifact } from './artifacts.ts'
import { calldata, STRANGER, type TestChain } from './chain.ts'

/** The ways a contract's code can be replaced. `zeppelinos` is USDC's. */
export type ProxyKind = 'uups' | 'transparent' | 'beacon' | 'zeppelinos'

/** A SpenderV1 behind a proxy. The stranger is its `owner()`, and controls its upgrades. */
export type SpenderProxy = {
  address: Address
  /** What takes the upgrade call: the ProxyAdmin, the beacon, or the proxy itself. */
  upgrader: Address
  v1: Address
  v2: Address
  /** Upgrades to SpenderV2, or to `implementation`, in one transaction. */
  upgrade(implementation?: Address): Promise<TransactionReceipt>
  /** Gives away the right to upgrade, after which `upgrade` fails. */
  handOver(to: Address): Promise<TransactionReceipt>
}

/** Deploys a spender behind OpenZeppelin's published proxies, or behind one with USDC's slots. */
export async function deploySpenderProxy(chain: TestChain, kind: ProxyKind): Promise<SpenderProxy> {
  const v1 = await chain.deploy('SpenderV1')
  const v2 = await chain.deploy('SpenderV2')
  const { address, upgrader } = await deployProxy(chain, kind, v1)
  const handOver = kind === 'zeppelinos' ? 'changeAdmin(address)' : 'transferOwnership(address)'

  function upgrade(implementation = v2) {
    if (kind === 'uups')
      return chain.write(upgrader, 'upgradeToAndCall(address,bytes)', [implementation, '0x'])
    if (kind !== 'transparent') return chain.write(upgrader, 'upgradeTo(address)', [implementation])
    return chain.write(upgrader, 'upgradeAndCall(address,address,bytes)', [address, implementation, '0x'])
  }

  return { address, upgrader, v1, v2, upgrade, handOver: (to) => chain.write(upgrader, handOver, [to]) }
}

async function deployProxy(chain: TestChain, kind: ProxyKind, v1: Address) {
  const initialize = calldata('initialize(address)', [STRANGER])
  if (kind === 'beacon') {
    const upgrader = await chain.deploy(openZeppelin('UpgradeableBeacon'), [v1, STRANGER])
    return { address: await chain.deploy(openZeppelin('BeaconProxy'), [upgrader, initialize]), upgrader }
  }
  if (kind === 'transparent') {
    const address = await chain.deploy(openZeppelin('TransparentUpgradeableProxy'), [
      v1,
      STRANGER,
      initialize,
    ])
    // The proxy's constructor creates its ProxyAdmin.
    return { address, upgrader: lowerAddress(getContractAddress({ from: address, nonce: 1n })) }
  }
  const address =
    kind === 'uups'
      ? await chain.deploy(openZeppelin('ERC1967Proxy'), [v1, initialize])
      : await chain.deploy('ZeppelinOsProxy', [v1, STRANGER, initialize])
  return { address, upgrader: address }
}

const openZeppelin = (name: string) => packageArtifact(`@openzeppelin/contracts/build/contracts/${name}.json`)
