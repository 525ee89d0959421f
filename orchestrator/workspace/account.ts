import { type Address, getAddress, type LocalAccount } from 'viem'
import {
  type Account,
  createKeeperHubAccount,
  createLocalAccount,
  createSafeAccount,
  KEEPERHUB_URL,
  type LocalOptions,
  SPONSOR_DELEGATE,
} from '../accounts/index.ts'
import { lowerAddress } from '../base/index.ts'
import { InputError } from '../model/index.ts'
import type { Config } from './config.ts'
import type { Env } from './env.ts'

/** KeeperHub's API key. */
export function keeperHubKey(env: Env): string {
  const key = env.KEEPERHUB_API_KEY
  if (!key)
    throw new InputError(
      'KEEPERHUB_API_KEY',
      'is not set',
      "Set it to your organisation's key, in the environment or in .env.",
    )
  return key.trim()
}

/** The delegates that an executor installs by itself, which the owner must affirm before it does. */
export function executorDelegates({ executor }: Config): Address[] {
  return executor.kind === 'keeperhub' ? [executor.delegate ?? SPONSOR_DELEGATE] : []
}

type Parts = Pick<LocalOptions, 'rpc' | 'ledger' | 'registries' | 'loadKey'>

/** The configured account. A missing key is an error only once something is to be signed. */
export async function openAccount(config: Config, env: Env, parts: Parts): Promise<Account> {
  const { safe, wallet: operator } = config
  const account = await openSender(config, env, parts)
  if (!safe) return account
  const { policyRegistry } = parts.registries
  return createSafeAccount(account, parts, {
    safe: safe.address,
    module: safe.module,
    operator,
    policyRegistry,
  })
}

async function openSender(config: Config, env: Env, parts: Parts): Promise<Account> {
  const { executor, wallet, chainId } = config
  if (executor.kind === 'local') {
    const loadKey = async (): Promise<LocalAccount> => {
      const account = await parts.loadKey()
      if (lowerAddress(account.address) === wallet) return account
      throw new InputError(
        'INTERLOCK_WALLET_KEY',
        `is the key of ${account.address}, but interlock.json: wallet is ${getAddress(wallet)}`,
        "Use that wallet's key.",
      )
    }
    return createLocalAccount({ ...parts, chainId, wallet, loadKey })
  }
  const { url = KEEPERHUB_URL, station, pollSeconds, quietSeconds, requestsPerMinute } = executor
  const timing = {
    ...(pollSeconds && { pollMs: pollSeconds * 1000 }),
    ...(quietSeconds && { quietMs: quietSeconds * 1000 }),
    ...(requestsPerMinute && { requestsPerMinute }),
  }
  const apiKey = env.KEEPERHUB_API_KEY?.trim() ?? ''
  const options = { url, apiKey, rpc: parts.rpc, wallet, chainId, station, timing }
  return createKeeperHubAccount(options, async () => void keeperHubKey(env))
}
