import { ahead, stringify } from '../../base/index.ts'
import { type Head, readHead } from '../../chain/index.ts'
import type { Forecast } from '../../effects/index.ts'
import { findWalletState } from '../../ledger/index.ts'
import { ignoreRefusal, type Order } from '../../model/index.ts'
import type { Policy, Ruling } from '../../policy/index.ts'
import { type Coverage, FEW_PAGES, scanAllowances } from '../draws/index.ts'
import {
  checkFreeze,
  findPolicy,
  type Gate,
  journalFor,
  observe,
  perGate,
  type Standing,
} from '../wallet/index.ts'
import { checkPolicy } from './policy.ts'
import { isEtherOrTokenTransfer, priceAndTrace } from './pricing.ts'
import type { Request } from './request.ts'

/** The node reads of one pass. They start as early as they can, and all are pinned to `head`. */
export type Lookahead = {
  head: Promise<Head>
  /** Stage 0's verdict. */
  standing: Promise<Standing>
  forecast(ruling: Ruling): Promise<Forecast>
  /** A short step of the search for allowances; nothing if the node would not give it. */
  scan(ruling: Ruling): Promise<Coverage | undefined>
  /** The account's early pre-flight, if it has one. */
  preflight(order: Order): Promise<void> | undefined
}

/** The policy that was in force when the chain was last read, unless the store is frozen. */
async function likelyPolicy(gate: Gate): Promise<Policy | undefined> {
  const state = await gate.ledger.read(findWalletState)
  return state?.seen && !state.freeze ? findPolicy(gate, state.seen.digest) : undefined
}

const runningScans = perGate(() => new Map<Policy, Promise<Coverage>>())

/** Transfers need no search up to their own block, so they join one that is running. On a new store, each would read logs. */
function shared(gate: Gate, policy: Policy, start: () => Promise<Coverage>): Promise<Coverage> {
  const running = runningScans(gate)
  const scan = running.get(policy) ?? start().finally(() => running.delete(policy))
  running.set(policy, scan)
  return scan
}

/** Starts the reads. The node hears no calldata that the store's freeze or the last known policy refuses. */
export async function lookAhead(gate: Gate, request: Request): Promise<Lookahead> {
  const likely = await likelyPolicy(gate)
    .then((policy) => policy && checkPolicy(gate, policy, request.propose(policy.names), request))
    // The stages meet the same failure in their turn, and report it.
    .catch(ignoreRefusal)
  const head = ahead(readHead(gate.rpc))
  const standing = ahead(checkFreeze(gate, () => observe(gate, head)))
  const forecasts = new Map<string, Promise<Forecast>>()
  const scans = new Map<Policy, Promise<Coverage | undefined>>()
  const preflights = new Map<string, Promise<void>>()
  const lookahead: Lookahead = {
    head,
    standing,
    forecast({ intent }) {
      const forecast = forecasts.get(intent.hash) ?? ahead(priceAndTrace(gate, intent, head, request))
      forecasts.set(intent.hash, forecast)
      return forecast
    },
    scan({ policy, intent: { calls } }) {
      const mayGrant = calls.length === 0 || !calls.every(isEtherOrTokenTransfer)
      const job = {
        names: policy.names,
        snapshot: ahead(standing.then(({ snapshot }) => snapshot)),
        budgetMs: 0,
        mostPages: mayGrant ? FEW_PAGES : 0,
      }
      function search(head: Head): Promise<Coverage> {
        const start = () => scanAllowances(gate, { ...job, head })
        return mayGrant ? start() : shared(gate, policy, start)
      }
      const scan = scans.get(policy) ?? head.then(search).catch(ignoreRefusal)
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
  if (likely) void lookahead.scan(likely)
  return lookahead
}
