import { join } from 'node:path'
import { type Address, getAddress, type Hex, parseEther } from 'viem'
import { createRpc, type Registries, readHead } from '../orchestrator/chain/index.ts'
import { CONFIG_FILE, schemaRef, writeJsonFile, writeTextFile } from '../orchestrator/workspace/index.ts'
import { type AnvilOptions, assertPort, portInUse, startAnvil } from './anvil.ts'
import { placeBaseContracts, usdcOn } from './base-contracts.ts'
import { type Cheats, createCheats } from './cheats.ts'
import { govern, newKey } from './govern.ts'
import { markAsSandbox } from './marker.ts'
import type { ModelNode } from './provider/model-nodes.ts'
import { type ModelRig, openModelRig } from './provider/model-rig.ts'

const GAS_MONEY = parseEther('10')
/** Two minutes of a model node's blocks. Each state that anvil writes to disk holds the hash of every earlier block. */
const FEWER_STATES = ['--max-persisted-states', '600']

/** What a sandbox is made from. `dir` must hold the two policy files. */
export type SandboxOptions = Pick<AnvilOptions, 'port' | 'forkUrl'> & {
  dir: string
  chainId: number
  /** Sends through a stand-in for KeeperHub, which then holds the wallet's key. */
  keeperhub?: boolean
  /** Puts a model node before the chain, which then mines five blocks a second. */
  node?: ModelNode
  /** Gives the wallet its assets, before the owner affirms it. */
  stock(cheats: Cheats, wallet: Address): Promise<void>
}

/** A local chain and a workspace that is ready to use on it. The owner's key is in no file. */
export type Sandbox = {
  dir: string
  /** The model node's, if there is one. `cheats` goes around it. */
  rpcUrl: string
  node?: ModelNode
  chainId: number
  wallet: Address
  owner: Address
  guardian: Address
  ownerKey: Hex
  registries: Registries
  keeperhubUrl?: string
  cheats: Cheats
  stop(): Promise<void>
}

/** Starts a chain, and sets a workspace up on it as an operator would: deployed, affirmed and anchored. */
export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { dir, chainId, port, forkUrl, node } = options
  assertPort(port)
  const anvil = await startAnvil({ chainId, forkUrl, ...(node ? { args: FEWER_STATES } : { port }) })
  const cheats = createCheats(createRpc({ urls: [anvil.url], timeoutMs: 120_000 }))
  const closers: (() => unknown)[] = [anvil.stop, cheats.rpc.close]
  async function stop(): Promise<void> {
    for (const close of closers.splice(0).reverse()) await close()
  }
  try {
    const model = node && (await openModelNode(anvil.url, port))
    if (model) closers.push(model.close)
    const rpcUrl = model?.node.url ?? anvil.url
    if (forkUrl === undefined) await placeBaseContracts(cheats, chainId)
    // Fresh keys: on a fork, anvil's well-known accounts belong to sweepers.
    const [wallet, owner, guardian] = [newKey(), newKey(), newKey()]
    await Promise.all([wallet, owner, guardian].map(({ address }) => cheats.setBalance(address, GAS_MONEY)))
    const scanFromBlock = Number((await readHead(cheats.rpc)).number) + 1
    await options.stock(cheats, wallet.address)
    const standIn = options.keeperhub ? await startStandIn(anvil.url, wallet.key) : undefined
    if (standIn) closers.push(standIn.close)

    const secrets = [
      '# Throwaway keys for the chain of `interlock dev`. Never fund them.',
      standIn ? `KEEPERHUB_API_KEY=${standIn.apiKey}` : `INTERLOCK_WALLET_KEY=${wallet.key}`,
      `INTERLOCK_GUARDIAN_KEY=${guardian.key}\n`,
    ].join('\n')
    markAsSandbox(dir, { rpcUrl, wallet: wallet.address, secrets })
    writeTextFile(join(dir, '.env'), secrets, 0o600)
    writeJsonFile(join(dir, CONFIG_FILE), {
      $schema: schemaRef('interlock', '.'),
      chainId,
      rpcUrl,
      wallet: getAddress(wallet.address),
      executor: standIn ? { kind: 'keeperhub', url: standIn.url, pollSeconds: 0.1 } : { kind: 'local' },
      scanFromBlock,
    })
    const registries = await govern(dir, owner.key)
    // A fork's USDC is the real one, which no stranger can mint.
    if (node) await model?.start(node, forkUrl === undefined ? usdcOn(chainId) : undefined)
    return {
      dir,
      rpcUrl,
      node,
      chainId,
      wallet: wallet.address,
      owner: owner.address,
      guardian: guardian.address,
      ownerKey: owner.key,
      registries,
      keeperhubUrl: standIn?.url,
      cheats,
      stop,
    }
  } catch (error) {
    await stop()
    throw error
  }
}

function openModelNode(anvilUrl: string, port = 0): Promise<ModelRig> {
  return openModelRig(anvilUrl, { port, isRecording: false }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE' ? portInUse(port) : error
  })
}

async function startStandIn(rpcUrl: string, walletKey: Hex) {
  return (await import('./keeperhub/server.ts')).startKeeperHub({ rpcUrl, walletKey })
}
