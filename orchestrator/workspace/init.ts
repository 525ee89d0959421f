import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { type Address, formatEther, getAddress } from 'viem'
import { KEEPERHUB_URL } from '../accounts/index.ts'
import { lowerAddress, wireBytes, wireQuantity } from '../base/index.ts'
import { createRpc, parseNodeUrl, type Rpc, RpcError } from '../chain/index.ts'
import { InputError } from '../model/index.ts'
import { POLICY_FILE } from '../policy/index.ts'
import { keeperHubKey } from './account.ts'
import { CONFIG_FILE, readConfig, setConfig } from './config.ts'
import { readDraft } from './draft.ts'
import { type Env, readEnv } from './env.ts'
import { type Ask, askFor, interview } from './interview.ts'
import { schemaRef } from './json-schemas.ts'
import { createKeys } from './keys.ts'
import { type Scaffold, scaffold } from './scaffold.ts'
import { loadSigner } from './signer.ts'
import { KNOWN_TOKENS, type ListedToken, starterPolicy } from './starter.ts'

/** Without `rpcUrl`, the node is `INTERLOCK_RPC_URL`, which is then not written down. */
export type InitOptions = {
  dir: string
  env?: Env
  rpcUrl?: string
  /** Asks for the node if none is given, and who may be paid how much if there is no policy yet. */
  ask?: Ask
  /** The path of a module that gives the wallet's account. */
  signer?: string
  executor?: { kind: 'local' } | { kind: 'keeperhub'; url?: string }
}

/** A new workspace, with what its operator should know. */
export type Initialized = Scaffold & {
  dir: string
  chainId: number
  wallet: Address
  executor: string
  notes: string[]
}

/** Writes a workspace for the wallet in the environment. Nothing is written unless the node and the wallet are found. */
export async function initWorkspace(options: InitOptions): Promise<Initialized> {
  const { ask = async () => undefined, executor = { kind: 'local' }, signer: module } = options
  const dir = resolve(options.dir)
  assertUndeployed(dir)
  const env = readEnv(dir, options.env ?? process.env)
  const { rpcUrl, chainId, tokens } = await findNode(options.rpcUrl, env, ask)
  const loadAccount = () => (module ? loadSigner(dir, module, env) : createKeys(dir, env).need('wallet'))
  const found =
    executor.kind === 'local'
      ? { wallet: lowerAddress((await loadAccount()).address), notes: [] }
      : await findAtKeeperHub(executor.url ?? KEEPERHUB_URL, env, chainId)
  const wallet = getAddress(found.wallet)

  const choices = existsSync(join(dir, POLICY_FILE)) ? {} : await interview(ask, tokens)
  const { written, kept } = scaffold(dir, starterPolicy(chainId, tokens, choices))
  const config = {
    $schema: schemaRef('interlock', '.'),
    chainId,
    rpcUrl,
    wallet,
    executor,
    signer: module ? { module } : undefined,
  }
  for (const [key, value] of Object.entries(config)) setConfig(dir, key as keyof typeof config, value)
  const notes = [...found.notes, ...urlNotes(rpcUrl, env), ...draftNotes(dir, found.wallet, chainId)]
  return { dir, chainId, wallet, executor: executor.kind, written: [CONFIG_FILE, ...written], kept, notes }
}

function assertUndeployed(dir: string): void {
  if (existsSync(join(dir, CONFIG_FILE)) && readConfig(dir).registries)
    throw new InputError(
      CONFIG_FILE,
      'belongs to a workspace that is already deployed',
      'Edit it, or start another with --dir.',
    )
}

async function findNode(flag: string | undefined, env: Env, ask: Ask) {
  if (flag !== undefined) return askNode(flag, '--rpc')
  if (env.INTERLOCK_RPC_URL)
    return { ...(await askNode(env.INTERLOCK_RPC_URL, 'INTERLOCK_RPC_URL')), rpcUrl: undefined }
  const node = await askFor(ask, "What is the node's URL?", (answer) => askNode(answer, 'the URL'))
  if (node) return node
  throw new InputError("the node's URL", 'is missing', 'Give it with --rpc, or set INTERLOCK_RPC_URL.')
}

async function askNode(url: string, where: string) {
  parseNodeUrl(url, where)
  const rpc = createRpc({ urls: [url] })
  try {
    const chainId = Number(await rpc.request('eth_chainId', [], wireQuantity))
    return { rpcUrl: url, chainId, tokens: await tokensWithCode(rpc, chainId) }
  } catch (error) {
    if (!(error instanceof RpcError)) throw error
    throw new InputError(where, error.message, 'Check that it is a JSON-RPC node, and that it is up.')
  } finally {
    rpc.close()
  }
}

/** A local chain may have Base's id and none of its contracts. */
async function tokensWithCode(rpc: Rpc, chainId: number): Promise<Record<string, ListedToken>> {
  const known = Object.entries(KNOWN_TOKENS[chainId] ?? {})
  const codes = await Promise.all(
    known.map(([, { address }]) => rpc.request('eth_getCode', [address, 'latest'], wireBytes)),
  )
  return Object.fromEntries(known.filter((_, index) => codes[index] !== '0x'))
}

async function findAtKeeperHub(url: string, env: Env, chainId: number) {
  parseNodeUrl(url, '--keeperhub-url')
  const { discoverKeeperHub } = await import('../accounts/keeperhub/discover.ts')
  const { wallet, dailyCapWei } = await discoverKeeperHub({ url, apiKey: keeperHubKey(env), chainId })
  const notes = ["`interlock deploy` shows the sponsor's EIP-7702 delegate, and affirms it for this wallet."]
  if (dailyCapWei !== undefined)
    notes.push(`KeeperHub lets this organisation send ${formatEther(dailyCapWei)} ETH a day.`)
  return { wallet, notes }
}

function urlNotes(rpcUrl: string | undefined, env: Env): string[] {
  if (rpcUrl === undefined) return []
  if (env.INTERLOCK_RPC_URL && env.INTERLOCK_RPC_URL !== rpcUrl)
    return ['INTERLOCK_RPC_URL is set to another URL, and overrides --rpc in every later command.']
  const { href, origin } = new URL(rpcUrl)
  if (href === `${origin}/`) return []
  return [`If the node's URL holds a key, move it from ${CONFIG_FILE} to INTERLOCK_RPC_URL in .env.`]
}

function draftNotes(dir: string, wallet: Address, chainId: number): string[] {
  try {
    const { chainId: written } = readDraft(dir, wallet)
    return written === chainId
      ? []
      : [`${POLICY_FILE} is for chain ${written}, not ${chainId}: mend it first.`]
  } catch (error) {
    if (error instanceof InputError) return [`Mend this before the policy is anchored: ${error.message}`]
    throw error
  }
}
