import type { Address, LocalAccount } from 'viem'
import type { Registries, Rpc } from '../../chain/index.ts'
import type { Ledger } from '../../ledger/index.ts'
import { type Account, type Route, STEP_BY_STEP } from '../account.ts'
import { planGuarded } from '../guarded/plan.ts'
import { assertMayDelegate, recogniseGuards } from '../guarded/recognition.ts'
import { sponsoredHistory } from '../keeperhub/history.ts'
import { createLocalExecutor } from './executor.ts'

/** What a local account is made of. The key is loaded when it is first needed. */
export type LocalOptions = {
  rpc: Rpc
  ledger: Ledger
  registries: Registries
  chainId: number
  wallet: Address
  loadKey(): Promise<LocalAccount>
}

/** A wallet whose key is in this process. Its calls go one by one, or under the guard while it has one. */
export function createLocalAccount({
  rpc,
  ledger,
  registries,
  chainId,
  wallet,
  loadKey,
}: LocalOptions): Account {
  const executor = createLocalExecutor(rpc, loadKey)
  const guards = recogniseGuards(rpc, ledger, registries)
  const guarded: Route = { isEnforced: true, plan: (verified) => planGuarded(rpc, verified) }
  return {
    executor,
    caveats: [],
    gas: { mayBeSponsored: false, toKeep: (fee) => fee },
    history: { ...sponsoredHistory(wallet, chainId), noncesShowAll: true },
    guards,
    isAtomic: async ({ authority, head }) => (await guards.kindOf(authority, head.number)) === 'guard',
    earlyPreflight: (order, journal) => executor.simulate(order, journal),
    async route(intent, { authority, authorities, head }, isStepwise) {
      if (intent.kind !== 'delegation')
        return !isStepwise && (await guards.isGuard(authority, head.number)) ? guarded : STEP_BY_STEP
      assertMayDelegate(intent.delegate, await guards.isGuard(intent.delegate, head.number), authorities)
      return STEP_BY_STEP
    },
  }
}
