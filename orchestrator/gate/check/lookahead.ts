import { ahead, stringify } from '../../base/index.ts'
import {
  createTracer,
  estimateGas,
  feesAt,
  type Head,
  RpcError,
  readHead,
  readTip,
} from '../../chain/index.ts'
import { type Forecast, forecastCalls } from '../../effects/index.ts'
import { findWalletState } from '../../ledger/index.ts'
import { type Call, ignoreRefusal, type Order } from '../../model/index.ts'
import type { Policy, Ruling } from '../../policy/index.ts'
import { type Coverage, scanAllowances } from '../draws/index.ts'
import { findPolicy, type Gate, journalFor, perGate } from '../wallet/index.ts'
import { checkPolicy } from './policy.ts'
import type { Request } from './request.ts'

/** The node reads of one pass. They start as early as they can, and all are pinned to `head`. */
export type Lookahead = {
  head: Promise<Head>
  forecast(ruling: Ruling): Promise<Forecast>
  /** One page of the search for allowances; nothing if the node would not give it. */
  scan(policy: Policy): Promise<Coverage | undefined>
  /** The account's early pre-flight, if it has one. */
  preflight(order: Order): Promise<void> | undefined
}

const tracerOf = perGate(({ rpc }) => createTracer(rpc))

/** The policy that was in force when the chain was last read, unless the store is frozen. */
async function likelyPolicy(gate: Gate): Promise<Policy | undefined> {
  const state = await gate.ledger.read(findWalletState)
  return state?.seen && !state.freeze ? findPolicy(gate, state.seen.digest) : undefined
}

/** Starts the reads. The node hears no calldata that the store's freeze or the last known policy refuses. */
export async function lookAhead(gate: Gate, request: Request): Promise<Lookahead> {
  const likely = await likelyPolicy(gate)
    .then((policy) => policy && checkPolicy(gate, policy, request.propose(policy.names), request))
    // The stages meet the same failure in their turn, and report it.
    .catch(ignoreRefusal)
  const head = ahead(readHead(gate.rpc))
  const forecasts = new Map<string, Promise<Forecast>>()
  const scans = new Map<Policy, Promise<Coverage | undefined>>()
  const preflights = new Map<string, Promise<void>>()
  const lookahead: Lookahead = {
    head,
    forecast({ intent }) {
      const forecast = forecasts.get(intent.hash) ?? ahead(priceAndTrace(gate, intent.calls, head, request))
      forecasts.set(intent.hash, forecast)
      return forecast
    },
    scan(policy) {
      const scan =
        scans.get(policy) ??
        head.then(({ number }) => scanAllowances(gate, policy.names, number, 0)).catch(ignoreRefusal)
      scans.set(policy, scan)
      return scan
    },
    preflight(order) {
      const { earlyPreflight } = gate.account
      if (!earlyPreflight) return undefined
      const key = stringify([order.call, order.terms])
      const preflight = preflights.get(key) ?? ahead(earlyPreflight(order, journalFor(gate, '')))
      preflights.set(key, preflight)
      return preflight
    },
  }
  if (likely?.intent.calls.length) void lookahead.forecast(likely)
  if (likely) void lookahead.scan(likely.policy)
  return lookahead
}

async function priceAndTrace(
  gate: Gate,
  calls: readonly Call[],
  knownHead: Promise<Head>,
  request: Request,
): Promise<Forecast> {
  const { rpc, wallet: from } = gate
  const [only] = calls.length === 1 ? calls : []
  const estimating =
    only &&
    estimateGas(rpc, from, only).catch((error) => {
      // The trace finds out why.
      if (error instanceof RpcError && error.kind === 'rejected') return undefined
      throw error
    })
  const [head, tip, estimate] = await Promise.all([knownHead, readTip(rpc), estimating])
  const fees = feesAt(head, tip, request.resumes?.leastFees)
  return forecastCalls(rpc, tracerOf(gate), {
    from,
    calls,
    head,
    fees,
    estimate,
    maySponsor: gate.account.gas.mayBeSponsored,
  })
}
