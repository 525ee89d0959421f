import { getAddress, pad } from 'viem'
import { createTracer, type Rpc } from '../../chain/index.ts'
import type { Ledger } from '../../ledger/index.ts'
import { MODULE_CALLED } from '../../protocols/index.ts'
import type { Account } from '../account.ts'
import { carryAll, screenForModule } from './admit.ts'
import { moduleLacks, planModuleAnchor } from './anchor.ts'
import { watchedControls } from './controls.ts'
import { unwrapForModule } from './envelope.ts'
import { createModuleRoute } from './route.ts'
import { type Installation, ownersCountOf } from './state.ts'

/** A Safe, whose calls `operator` sends to the module. The operator's own calls, such as anchors, go as they would without it. */
export function createSafeAccount(
  operator: Account,
  { rpc, ledger }: { rpc: Rpc; ledger: Ledger },
  installation: Installation,
): Account {
  const { safe, module } = installation
  const { executor, caveats, gas, history } = operator
  const parts = { rpc, ledger, tracer: createTracer(rpc), installation, mayBeSponsored: gas.mayBeSponsored }
  return {
    executor: { ...executor, sign: undefined },
    caveats,
    gas: {
      ...gas,
      fundingHint: `Send ETH to ${getAddress(installation.operator)}. The Safe's own pays for no gas.`,
    },
    installation,
    isAtomic: true,
    controls: watchedControls(installation),
    contracts: { safeModule: module },
    onChainRules: {
      lacksIn: moduleLacks,
      planAnchor: (request) => planModuleAnchor(rpc, installation, request),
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
