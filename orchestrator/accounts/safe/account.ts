import { getAddress, pad } from 'viem'
import { createTracer } from '../../chain/index.ts'
import type { Ledger } from '../../ledger/index.ts'
import { MODULE_CALLED } from '../../protocols/index.ts'
import type { Account } from '../account.ts'
import { carryAll, screenForModule } from './admit.ts'
import { moduleLacks, planModuleAnchor } from './anchor.ts'
import { watchedControls } from './controls.ts'
import { unwrapForModule } from './envelope.ts'
import { examineInstallation } from './inspect.ts'
import { createModuleRoute } from './route.ts'
import { type Installation, ownersCountOf, type Site } from './state.ts'
import { readSafeStatus } from './status.ts'

/** A Safe, whose calls `operator` sends to the module. The operator's own calls, such as anchors, go as they would without it. */
export function createSafeAccount(
  operator: Account,
  site: Site & { ledger: Ledger },
  installation: Installation,
): Account {
  const { rpc, ledger } = site
  const { safe, module } = installation
  const { executor, caveats, gas, history, delegates } = operator
  const parts = { rpc, ledger, tracer: createTracer(rpc), installation, mayBeSponsored: gas.mayBeSponsored }
  return {
    executor: { ...executor, sign: undefined },
    caveats,
    delegates,
    gas: {
      ...gas,
      fundingHint: `Send ETH to ${getAddress(installation.operator)}. The Safe's own pays for no gas.`,
    },
    whyUnguarded: 'It names a "safe", whose bundles are atomic without the guard.',
    isAtomic: true,
    controls: watchedControls(installation),
    contracts: { safeModule: module },
    onChainRules: {
      lacksIn: moduleLacks,
      planAnchor: (request) => planModuleAnchor(rpc, installation, request),
      read: (policy, head, allowances) => readSafeStatus(site, installation, policy, head, allowances),
      examine: (policy, snapshot) => examineInstallation(site, installation, policy, snapshot),
    },
    history: {
      ...history,
      unwrap(call) {
        const calls = call.to === module && call.value === 0n ? unwrapForModule(call)?.calls : undefined
        return calls ? { wallet: safe, calls } : history.unwrap(call)
      },
      allowsOutsideActs: true,
      ownersActCount: ownersCountOf(safe),
      senderEvents: { address: [safe], topics: [MODULE_CALLED, pad(module)] },
    },
    admit(intent, policy, matches) {
      if (intent.from !== safe) return
      if (matches) carryAll(policy, matches)
      else screenForModule(installation, intent)
    },
    route: async (intent, snapshot, isStepwise) =>
      intent.from === safe ? createModuleRoute(parts) : operator.route(intent, snapshot, isStepwise),
  }
}
