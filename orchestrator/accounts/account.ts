import type { Address, Hex } from 'viem'
import type { LogFilter, Query, Snapshot, Transaction } from '../chain/index.ts'
import type { Call, Intent, Plan } from '../model/index.ts'
import type { Match, Policy } from '../policy/index.ts'
import type { Executor } from './executor.ts'
import type { Guards } from './guarded/recognition.ts'
import { planSteps, type Verified } from './plans.ts'
import type { Installation } from './safe/state.ts'

/** Everything that differs between the kinds of wallet. The gate asks an account, and never tests its kind. */
export type Account = {
  executor: Executor
  /** What every decision should say about this account's limits. */
  caveats: readonly string[]
  gas: {
    /** Someone else may pay, so a wallet with no ETH can still act. */
    mayBeSponsored: boolean
    /** The ETH to leave in the wallet for a transaction that was priced at `fee`. */
    toKeep(fee: bigint): bigint
  }
  history: History
  /** How an intent's calls would reach the chain. `isStepwise` if some have already gone one by one. */
  route(intent: Intent, snapshot: Snapshot, isStepwise: boolean): Promise<Route>
  /** The executor's pre-flight, if it asks only the node and so may start before the checks have passed. */
  earlyPreflight?: Executor['simulate']
  /** Tells a guard from other delegates. An account that cannot be guarded has none. */
  guards?: Guards
  /** The module through which the sender acts, if the wallet is a Safe. Only the owner's commands and reports ask. */
  installation?: Installation
  /** Refuses what this account cannot do, with no node. It is asked before the rules, and again with their `matches`. */
  admit?(intent: Intent, policy: Policy, matches?: readonly Match[]): void
}

/** One way for verified calls to become transactions. */
export type Route = {
  /** The calls go in one transaction, which the chain holds to `guardBounds`. */
  isEnforced: boolean
  /** The transactions, in order. */
  plan(verified: Verified): Promise<Plan[]>
  /** Refuses its plan if budgets that the chain keeps would, once the plans `ahead` of it have landed. */
  assertRoom?(ahead: readonly Plan[]): void
  /** Refuses a plan whose real transaction does worse than its calls did in the trace. */
  rehearse?(plan: Plan): Promise<void>
}

/** How the wallet's own doings are told from everything else on the chain. */
export type History = {
  /** Every payment uses one of the wallet's nonces, so the nonce shows whether a store lacks any. */
  noncesShowAll: boolean
  /** The slot of the wallet's storage that counts the calls which others send for it. */
  relaySlot: Hex
  /** Whether a transaction is addressed to a contract that sends calls for wallets. */
  isRelayed(transaction: Transaction): boolean
  /** The call that someone else's transaction makes for the wallet, if the wallet signed it. */
  relayedCall(transaction: Transaction): Promise<Call | undefined>
  /** The calls inside an envelope, and the wallet that makes them if that is not the sender. For any other call, itself. */
  unwrap(call: Call): { wallet?: Address; calls: readonly Call[] }
  /** Set if the wallet has owners who act for it by right. Nothing but the sender's acts is then a finding or a charge. */
  owners?: {
    /** Asks how many transactions they have made. */
    count: Query
    /** The events that show where the sender acted for the wallet. */
    senderEvents: Pick<LogFilter, 'address' | 'topics'>
  }
}

/** The route of a wallet that has no code of Interlock's: one transaction for each call. */
export const STEP_BY_STEP: Route = { isEnforced: false, plan: async (verified) => planSteps(verified) }
