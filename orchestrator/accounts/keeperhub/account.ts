import type { Address } from 'viem'
import { type Account, STEP_BY_STEP } from '../account.ts'
import type { Executor } from '../executor.ts'
import { assertMayDelegate } from '../guarded/recognition.ts'
import { SPONSOR_DELEGATE } from './constants.ts'
import type { KeeperHubOptions } from './executor.ts'
import { sponsoredHistory } from './history.ts'

/** A wallet whose key KeeperHub holds. Its client loads here, so that other accounts go without. */
export async function createKeeperHubAccount(
  { delegate = SPONSOR_DELEGATE, ...options }: KeeperHubOptions & { delegate?: Address },
  unlock: Executor['unlock'],
): Promise<Account> {
  const [{ createKeeperHubExecutor }, { examineKey }] = await Promise.all([
    import('./executor.ts'),
    import('./discover.ts'),
  ])
  return {
    executor: { ...createKeeperHubExecutor(options), unlock, examine: () => examineKey(options) },
    delegates: [delegate],
    whyUnguarded: `Its "executor" must be "local": KeeperHub's sponsor installs a delegate of its own.`,
    caveats: [
      'KeeperHub picks the gas, fees and transaction origin itself, so the trace could not match them',
    ],
    // A sponsor may decline, and KeeperHub then sets up to twice the gas limit, at a price of its own.
    gas: { mayBeSponsored: true, toKeep: (fee) => 3n * fee },
    history: sponsoredHistory(options.wallet, options.chainId, options.station),
    isAtomic: async () => false,
    async route(intent, { authorities }) {
      if (intent.kind === 'delegation') assertMayDelegate(intent.delegate, false, authorities)
      return STEP_BY_STEP
    },
  }
}
