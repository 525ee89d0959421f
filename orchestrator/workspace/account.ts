import { type Address, getAddress, type LocalAccount } from 'viem'
import {
  type Account,
  type CopyReview,
  createKeeperHubAccount,
  createLocalAccount,
  createSafeAccount,
  type Installation,
  KEEPERHUB_URL,
  keeperHubWarnings,
  type LocalOptions,
  reviewForModule,
} from '../accounts/index.ts'
import { lowerAddress } from '../base/index.ts'
import type { Gate } from '../gate/index.ts'
import { InputError } from '../model/index.ts'
import type { RuleWarnings } from '../owner/index.ts'
import type { Policy } from '../policy/index.ts'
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

/** The address that holds the funds. */
export function walletOf({ safe, wallet }: Config): Address {
  return safe?.address ?? wallet
}

/** What the configured account has to say of a draft, with no node and no key. */
export function reviewersOf({ executor, safe }: Config): {
  executor?: RuleWarnings
  copy?(policy: Policy): CopyReview
} {
  return {
    executor: executor.kind === 'keeperhub' ? keeperHubWarnings : undefined,
    copy: safe && reviewForModule,
  }
}

/** A Safe and its module, as they serve a key and its registries. */
export function installationOf(
  { address, module }: NonNullable<Config['safe']>,
  { sender, registries }: Pick<Gate, 'sender' | 'registries'>,
): Installation {
  return { safe: address, module, operator: sender, policyRegistry: registries.policyRegistry }
}

type Parts = Pick<LocalOptions, 'rpc' | 'ledger' | 'registries' | 'loadKey'>

/** The configured account. A missing key is an error only once something is to be signed. */
export async function openAccount(config: Config, env: Env, parts: Parts): Promise<Account> {
  const account = await openSender(config, env, parts)
  const site = { ...parts, chainId: config.chainId, sender: config.wallet }
  return config.safe ? createSafeAccount(account, site, installationOf(config.safe, site)) : account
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
  const { url = KEEPERHUB_URL, station, delegate, pollSeconds, quietSeconds, requestsPerMinute } = executor
  const timing = {
    ...(pollSeconds && { pollMs: pollSeconds * 1000 }),
    ...(quietSeconds && { quietMs: quietSeconds * 1000 }),
    ...(requestsPerMinute && { requestsPerMinute }),
  }
  const apiKey = env.KEEPERHUB_API_KEY?.trim() ?? ''
  const options = { url, apiKey, rpc: parts.rpc, wallet, chainId, station, delegate, timing }
  return createKeeperHubAccount(options, async () => void keeperHubKey(env))
}
