import { type Address, parseEther } from 'viem'
import { type Faults, noFaults } from '../../sandbox/keeperhub/faults.ts'
import { type KeeperHubStandIn, startKeeperHub } from '../../sandbox/keeperhub/server.ts'
import { type RpcProxy, startProxy } from '../../sandbox/provider/proxy.ts'
import type { TestChain } from './chain.ts'
import { type Books, readBooks } from './executor-checks.ts'
import {
  closeWorkspaces,
  everydayRules,
  type SetUp,
  setUpWorkspace,
  type TestWorkspace,
} from './workspace.ts'

/** The local executor, and KeeperHub in each of its shapes. */
export const SHAPES = ['local', 'sponsored', 'direct'] as const

/** One of `SHAPES`. */
export type Shape = (typeof SHAPES)[number]

/** A workspace under the everyday rules with 50 USDC, behind a proxy of its own. */
export type Rig = TestWorkspace & {
  shape: Shape
  treasury: Address
  proxy: RpcProxy
  /** Runs for every shape, though the local executor never calls it. */
  hub: KeeperHubStandIn
  /** Turns every fault off, and then these of the stand-in on. */
  setFaults(faults?: Partial<Faults>): void
  /** The treasury's ETH against the ledger. */
  books(): Promise<Books>
  /** How often the executor was asked to send since the last `setFaults`. */
  sends(): number
}

const servers: { close(): Promise<void> }[] = []

/** Whether a JSON-RPC method broadcasts. */
export const isBroadcast = (method: string): boolean => method.startsWith('eth_sendRawTransaction')

/** `config` is laid over `interlock.json`, and `executor` over KeeperHub's settings. Call `closeRigs` before stopping the chain. */
export async function setUpRig(
  chain: TestChain,
  usdc: Address,
  shape: Shape,
  {
    config = {},
    env = {},
    ether = 10,
    executor,
  }: Pick<SetUp, 'config' | 'env'> & { ether?: number; executor?: object } = {},
): Promise<Rig> {
  const [wallet, treasury] = [await chain.newAccount(ether), chain.newAddress()]
  const [proxy, hub] = await Promise.all([
    startProxy(chain.url),
    startKeeperHub({ rpcUrl: chain.url, walletKey: wallet.key }),
    chain.write(usdc, 'mint(address,uint256)', [wallet.address, 50_000_000n]),
  ])
  servers.push(proxy, hub)
  const pace = { pollSeconds: 0.02, quietSeconds: 0.05, requestsPerMinute: 100_000 }
  const remote = shape !== 'local' && { executor: { kind: 'keeperhub', url: hub.url, ...pace, ...executor } }
  const workspace = await setUpWorkspace(chain, {
    ...everydayRules(usdc, treasury),
    wallet,
    config: { rpcUrl: proxy.url, ...remote, ...config },
    env: { ...(remote && { INTERLOCK_WALLET_KEY: undefined, KEEPERHUB_API_KEY: hub.apiKey }), ...env },
  })
  function setFaults(faults: Partial<Faults> = {}): void {
    const roomy = { toolCallsPerMinute: 100_000, postsPerMinute: 100_000, dailyCapWei: parseEther('100') }
    Object.assign(hub.faults, noFaults(), roomy, shape !== 'local' && { route: shape }, faults)
    hub.calls.length = 0
    proxy.faults = {}
    proxy.reset()
  }
  setFaults()
  return {
    ...workspace,
    ...{ shape, treasury, proxy, hub, setFaults },
    books: () => readBooks(workspace.gate, treasury),
    sends: () =>
      (remote
        ? hub.calls.filter(({ isWrite }) => isWrite)
        : proxy.calls.filter(({ method }) => isBroadcast(method))
      ).length,
  }
}

/** Closes every rig and workspace made so far. */
export async function closeRigs(): Promise<void> {
  await closeWorkspaces()
  await Promise.all(servers.splice(0).map((server) => server.close()))
}
