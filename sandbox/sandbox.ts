import { join } from 'node:path'
import { type Address, getAddress, type Hex, parseEther } from 'viem'
import { createRpc, type Registries, readHead } from '../orchestrator/chain/index.ts'
import { CONFIG_FILE, schemaRef, writeJsonFile, writeTextFile } from '../orchestrator/workspace/index.ts'
import { type AnvilOptions, startAnvil } from './anvil.ts'
import { type Cheats, createCheats } from './cheats.ts'
import { govern, newKey } from './govern.ts'
import { markAsSandbox } from './marker.ts'

const GAS_MONEY = parseEther('10')

/** What a sandbox is made from. `dir` must hold the two policy files. */
export type SandboxOptions = Pick<AnvilOptions, 'port' | 'forkUrl'> & {
  dir: string
  chainId: number
  /** Sends through a stand-in for KeeperHub, which then holds the wallet's key. */
  keeperhub?: boolean
  /** Gives the wallet its assets, before the owner affirms it. */
  stock(cheats: Cheats, wallet: Address): Promise<void>
}

/** A local chain and a workspace that is ready to use on it. The owner's key is in no file. */
export type Sandbox = {
  dir: string
  rpcUrl: string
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
  const { dir, chainId, port, forkUrl } = options
  const anvil = await startAnvil({ chainId, port, forkUrl })
  const cheats = createCheats(createRpc({ urls: [anvil.url], timeoutMs: 120_000 }))
  const closers: (() => unknown)[] = [anvil.stop, cheats.rpc.close]
  async function stop(): Promise<void> {
    for (const close of closers.splice(0).reverse()) await close()
  }
  try {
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
    markAsSandbox(dir, { rpcUrl: anvil.url, wallet: wallet.address, secrets })
    writeTextFile(join(dir, '.env'), secrets, 0o600)
    writeJsonFile(join(dir, CONFIG_FILE), {
      $schema: schemaRef('interlock', '.'),
      chainId,
      rpcUrl: anvil.url,
      wallet: getAddress(wallet.address),
      executor: standIn ? { kind: 'keeperhub', url: standIn.url, pollSeconds: 0.1 } : { kind: 'local' },
      scanFromBlock,
    })
    return {
      dir,
      rpcUrl: anvil.url,
      chainId,
      wallet: wallet.address,
      owner: owner.address,
      guardian: guardian.address,
      ownerKey: owner.key,
      registries: await govern(dir, owner.key),
      keeperhubUrl: standIn?.url,
      cheats,
      stop,
    }
  } catch (error) {
    await stop()
    throw error
  }
}

async function startStandIn(rpcUrl: string, walletKey: Hex) {
  return (await import('./keeperhub/server.ts')).startKeeperHub({ rpcUrl, walletKey })
}
