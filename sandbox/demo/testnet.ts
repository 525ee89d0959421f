import { join } from 'node:path'
import {
  createWalletClient,
  custom,
  formatEther,
  getAddress,
  type Hex,
  parseEther,
  publicActions,
} from 'viem'
import { z } from 'zod'
import { sandboxTokenAbi, sandboxTokenBytecode } from '../../generated/contracts.ts'
import { KNOWN_CHAINS, lowerAddress, wireQuantity } from '../../orchestrator/base/index.ts'
import {
  createRpc,
  feesAt,
  isDevNode,
  parseNodeUrl,
  type Rpc,
  readHead,
  readTip,
} from '../../orchestrator/chain/index.ts'
import { InputError } from '../../orchestrator/model/index.ts'
import {
  CONFIG_FILE,
  createKeys,
  type Env,
  scaffold,
  writeJsonFile,
  writeTextFile,
} from '../../orchestrator/workspace/index.ts'
import { govern, newKey } from '../govern.ts'
import { throwawayDir } from '../throwaway.ts'
import { sandboxPolicy } from '../world.ts'
import { adapts, respects } from './agent-scenes.ts'
import { audit } from './audit-scene.ts'
import { allowances, drip, lie, payment, stranger } from './gate-scenes.ts'
import { editedPolicy, freeze } from './owner-scenes.ts'
import type { Scene, Venue } from './stage.ts'

const LOCAL_CHAIN_ID = 31337
/** What the story pays out, with room for L1 fees. */
const STORY_ETHER = parseEther('0.0012')
const WALLET_GAS = 1_500_000n
const DEPLOYMENT_GAS = 8_000_000n

/** The scenes that need no stand-in and no cheat, and so can play on a public chain. */
export const TESTNET_SCENES: Scene<Venue>[] = [
  payment,
  stranger,
  lie,
  allowances,
  drip,
  editedPolicy,
  freeze,
  adapts,
  respects,
  audit,
]

/** Sets the demo up on a testnet. `INTERLOCK_DEMO_KEY` deploys, funds a fresh wallet and plays the owner. */
export async function startOnTestnet(url: string, env: Env): Promise<Venue> {
  parseNodeUrl(url, '--rpc')
  const rpc = createRpc({ urls: [url] })
  try {
    const chainId = Number(await rpc.request('eth_chainId', [], wireQuantity))
    // A list of mainnets could never be whole, so only known testnets pass.
    if (chainId !== LOCAL_CHAIN_ID && !KNOWN_CHAINS.get(chainId)?.isTestnet)
      throw new InputError(
        '--rpc',
        `serves chain ${chainId}, which may be a mainnet`,
        'Give it a node of Base Sepolia, Sepolia or OP Sepolia.',
      )
    const [dir, wallet] = [throwawayDir('demo'), newKey()]
    const { usdc, block } = await stock(rpc, env, wallet.address)
    scaffold(dir, sandboxPolicy([], { chainId, usdc }))
    writeTextFile(join(dir, '.env'), `INTERLOCK_WALLET_KEY=${wallet.key}\n`, 0o600)
    writeJsonFile(join(dir, CONFIG_FILE), {
      chainId,
      rpcUrl: url,
      wallet: wallet.address,
      scanFromBlock: Number(block),
      waitSeconds: 120,
    })
    const ownerKey = env.INTERLOCK_DEMO_KEY as Hex
    await govern(dir, ownerKey)
    return { dir, chainId, wallet: wallet.address, ownerKey, rpcUrl: url, stop: async () => {} }
  } finally {
    rpc.close()
  }
}

/** Deploys a token for the story, and gives the wallet 100 of it and just enough ETH. */
async function stock(
  rpc: Rpc,
  { INTERLOCK_DEMO_KEY }: Env,
  wallet: Hex,
): Promise<{ usdc: Hex; block: bigint }> {
  if (!INTERLOCK_DEMO_KEY)
    throw new InputError(
      'INTERLOCK_DEMO_KEY',
      'is not set',
      'Set it to a throwaway key that holds about 0.002 testnet ETH.',
    )
  const account = await createKeys('.', { INTERLOCK_DEMO_KEY }).need('demo')
  const transport = custom({
    request: ({ method, params }) => rpc.request(method, params ?? [], z.unknown()),
  })
  const client = createWalletClient({ account, transport, pollingInterval: 250 }).extend(publicActions)
  const { maxFeePerGas } = feesAt(await readHead(rpc), await readTip(rpc))
  const value = STORY_ETHER + WALLET_GAS * maxFeePerGas
  const [balance, needed] = [await client.getBalance(account), value + DEPLOYMENT_GAS * maxFeePerGas]
  if (balance < needed)
    throw new InputError(
      'INTERLOCK_DEMO_KEY',
      `${getAddress(account.address)} holds ${formatEther(balance)} ETH`,
      `Fund it with ${formatEther(needed)} from a faucet.`,
    )
  // One block more, so that a preconfirmed receipt or a lagging node cannot get ahead of the next step.
  const confirmations = (await isDevNode(rpc)) ? 1 : 2
  const mined = async (sending: Promise<Hex>) =>
    client.waitForTransactionReceipt({ hash: await sending, confirmations })
  const token = { abi: sandboxTokenAbi, chain: null }
  const created = await mined(
    client.deployContract({ ...token, bytecode: sandboxTokenBytecode, args: ['Demo USDC', 'USDC', 6] }),
  )
  const usdc = lowerAddress(created.contractAddress ?? '')
  await mined(
    client.writeContract({ ...token, address: usdc, functionName: 'mint', args: [wallet, 100_000_000n] }),
  )
  await mined(client.sendTransaction({ chain: null, to: wallet, value }))
  return { usdc, block: created.blockNumber }
}
