import { type Address, getAddress, type LocalAccount } from 'viem'
import { createLocalExecutor, type Executor, KEEPERHUB_URL, SPONSOR_DELEGATE } from '../accounts/index.ts'
import { lowerAddress } from '../base/index.ts'
import type { Rpc } from '../chain/index.ts'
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

/** The configured executor. A missing key is an error only once something is to be signed. */
export async function openExecutor(
  config: Config,
  env: Env,
  rpc: Rpc,
  loadAccount: () => Promise<LocalAccount>,
): Promise<Executor> {
  const { executor, wallet, chainId } = config
  if (executor.kind === 'local') {
    return createLocalExecutor(rpc, async () => {
      const account = await loadAccount()
      if (lowerAddress(account.address) === wallet) return account
      throw new InputError(
        'INTERLOCK_WALLET_KEY',
        `is the key of ${account.address}, but interlock.json: wallet is ${getAddress(wallet)}`,
        "Use that wallet's key.",
      )
    })
  }
  const { createKeeperHubExecutor } = await import('../accounts/keeperhub/executor.ts')
  const { url = KEEPERHUB_URL, station, pollSeconds, quietSeconds, requestsPerMinute } = executor
  const timing = {
    ...(pollSeconds && { pollMs: pollSeconds * 1000 }),
    ...(quietSeconds && { quietMs: quietSeconds * 1000 }),
    ...(requestsPerMinute && { requestsPerMinute }),
  }
  const remote = createKeeperHubExecutor({
    url,
    apiKey: env.KEEPERHUB_API_KEY?.trim() ?? '',
    rpc,
    wallet,
    chainId,
    station,
    timing,
  })
  return { ...remote, unlock: async () => void keeperHubKey(env) }
}
