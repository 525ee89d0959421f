import { join, resolve } from 'node:path'
import { type LocalAccount, zeroAddress } from 'viem'
import { createRpc, parseNodeUrl, type Rpc } from '../chain/index.ts'
import { type Gate, stopRecovery } from '../gate/index.ts'
import { createLedger, type Database, openFile, openServer } from '../ledger/index.ts'
import { InputError } from '../model/index.ts'
import { createHooks, type WritePolicy } from '../policy/index.ts'
import { openAccount, walletOf } from './account.ts'
import { CONFIG_FILE, type Config, readConfig } from './config.ts'
import { watchDraft } from './draft.ts'
import { type Env, readEnv, salvageEnv } from './env.ts'
import { createKeys, type Keys } from './keys.ts'
import { lazySigner } from './signer.ts'

/** Where a workspace keeps its SQLite store. */
export const STORE_FILE = '.interlock/store.db'

/** A freeze of the store needs no node, and the line that named one may have been skipped. */
const NO_NODE: Rpc = {
  request: () => Promise.reject(new InputError('INTERLOCK_RPC_URL', 'is not set')),
  perSecond: () => undefined,
  queued: () => ({}),
  origin: 'no node',
  origins: [],
  close() {},
}

/** How a workspace is opened. */
export type WorkspaceOptions = {
  /** The workspace's folder; the current one by default. */
  dir?: string
  /** Used in place of `process.env`. The workspace's `.env` still fills in what it lacks. */
  env?: Env
  /** Any viem account to sign with, in place of `INTERLOCK_WALLET_KEY`. */
  account?: LocalAccount
  /** Hooks by name, for the policy's write policies of kind `registered`. */
  writePolicies?: Record<string, WritePolicy>
  /** Hears how far a long search has come. */
  onProgress?: Gate['onProgress']
}

/** One wallet on one chain, with its parts wired together. */
export type Workspace = {
  dir: string
  config: Config
  env: Env
  keys: Keys
  gate: Gate
  close(): Promise<void>
}

/** The node URLs, in order of preference. */
export function nodeUrls(config: Config, env: Env): string[] {
  const first = env.INTERLOCK_RPC_URL ?? config.rpcUrl
  if (first === undefined)
    throw new InputError(`${CONFIG_FILE}: rpcUrl`, 'is missing', 'Add it, or set INTERLOCK_RPC_URL.')
  parseNodeUrl(first, env.INTERLOCK_RPC_URL ? 'INTERLOCK_RPC_URL' : `${CONFIG_FILE}: rpcUrl`)
  return [first, ...(config.fallbackRpcUrls ?? [])]
}

/** Connects to a workspace's database. */
function openDatabase(dir: string, { INTERLOCK_DATABASE_URL: url }: Env): Promise<Database> {
  return url ? openServer(url.trim(), 'INTERLOCK_DATABASE_URL') : openFile(join(dir, STORE_FILE))
}

/** Opens a workspace whose registries may not be deployed yet. Nothing is contacted until it is used. */
export async function openUndeployed(options: WorkspaceOptions = {}): Promise<Workspace> {
  const dir = resolve(options.dir ?? '.')
  const config = readConfig(dir)
  const env = readEnv(dir, options.env ?? process.env)
  return wire({ dir, config, env, rpc: openNode(config, env) }, options)
}

function openNode(config: Config, env: Env): Rpc {
  return createRpc({ urls: nodeUrls(config, env), chainId: config.chainId })
}

async function wire(
  { dir, config, env, rpc }: Pick<Workspace, 'dir' | 'config' | 'env'> & { rpc: Rpc },
  options: WorkspaceOptions,
): Promise<Workspace> {
  const keys = createKeys(dir, env)
  const { chainId, wallet: sender, scanFromBlock } = config
  const wallet = walletOf(config)
  const registries = config.registries ?? {
    freezeSwitch: zeroAddress,
    policyRegistry: zeroAddress,
    auditAnchor: zeroAddress,
  }
  const ledger = createLedger(() => openDatabase(dir, env), chainId, sender)
  const signer = config.signer && lazySigner(dir, config.signer.module, env, config.wallet)
  const loadKey = async (): Promise<LocalAccount> => options.account ?? signer?.() ?? keys.need('wallet')
  const account = await openAccount(config, env, { rpc, ledger, registries, loadKey })
  const gate: Gate = {
    chainId,
    wallet,
    sender,
    registries,
    rpc,
    ledger,
    account,
    hooks: createHooks({ rpc, dir, registered: options.writePolicies, insightApiKey: env.INSIGHT_API_KEY }),
    settings: {
      waitMs: config.waitSeconds * 1000,
      confirmations: config.confirmations,
      repriceAfterMs: config.repriceAfterSeconds * 1000,
      maxHeadAge: config.maxHeadAgeSeconds,
      scanFromBlock: scanFromBlock === undefined ? undefined : BigInt(scanFromBlock),
    },
    draft: watchDraft(dir, wallet),
    guardian: () => keys.find('guardian'),
    onProgress: options.onProgress,
  }
  async function close(): Promise<void> {
    const stopping = stopRecovery(gate)
    await account.executor.close()
    rpc.close()
    await stopping
    await ledger.close()
  }
  return { dir, config, env, keys, gate, close }
}

/** Opens a workspace that is ready to gate actions. */
export async function openWorkspace(options: WorkspaceOptions = {}): Promise<Workspace> {
  return requireDeployed(await openUndeployed(options))
}

/** Opens a workspace to be frozen, which a bad line in `.env` must not prevent. `skipped` has each such line. */
export async function openInEmergency(
  options: WorkspaceOptions = {},
): Promise<Workspace & { skipped: InputError[] }> {
  const dir = resolve(options.dir ?? '.')
  const config = readConfig(dir)
  const { env, skipped } = salvageEnv(dir, options.env ?? process.env)
  const rpc = (env.INTERLOCK_RPC_URL ?? config.rpcUrl) ? openNode(config, env) : NO_NODE
  return { ...(await requireDeployed(await wire({ dir, config, env, rpc }, options))), skipped }
}

async function requireDeployed(workspace: Workspace): Promise<Workspace> {
  if (workspace.config.registries) return workspace
  await workspace.close()
  throw new InputError(
    `${CONFIG_FILE}: registries`,
    'is missing',
    'Run `interlock deploy`, or add the addresses of a deployed set.',
  )
}
