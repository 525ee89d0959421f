import type { Address, Hex } from 'viem'
import type { Head, LogFilter, Query, Snapshot, Transaction, TypedRead } from '../chain/index.ts'
import type { Allowance, Call, Intent, Plan, Refusal } from '../model/index.ts'
import type { Match, Policy, PolicyWarning } from '../policy/index.ts'
import type { Executor } from './executor.ts'
import type { Guards } from './guarded/recognition.ts'
import { planSteps, type Verified } from './plans.ts'
import type { AnchorRequest, ModuleAnchoring } from './safe/anchor.ts'
import type { SafeStatus } from './safe/status.ts'

/** Everything that differs between the kinds of wallet. Other parts ask an account, and never test its kind. */
export type Account = {
  executor: Executor
  /** What every decision should say about this account's limits. */
  caveats: readonly string[]
  gas: {
    /** Someone else may pay, so a wallet with no ETH can still act. */
    mayBeSponsored: boolean
    /** The ETH to leave in the wallet for a transaction that was priced at `fee`. */
    toKeep(fee: bigint): bigint
    /** What to do when an operator is short of ETH, if there is more to say than where to send it. */
    fundingHint?: string
  }
  history: History
  /** How an intent's calls would reach the chain. `isStepwise` if some have already gone one by one. */
  route(intent: Intent, snapshot: Snapshot, isStepwise: boolean): Promise<Route>
  /** Whether a bundle would go in one transaction. `true` if it always does, so that no snapshot need be read. */
  isAtomic: true | ((snapshot: Snapshot) => Promise<boolean>)
  /** What the watcher follows, if more than the sender's key decides who can move the funds. */
  controls?: Controls
  /** The contracts that serve this wallet alone, by the names that admin calls use. Each may have a policy in PolicyRegistry. */
  contracts?: Readonly<Record<string, Address>>
  /** Set if the chain enforces a copy of the policy, which the owner anchors with it. */
  onChainRules?: OnChainRules
  /** The executor's pre-flight, if it asks only the node and so may start before the checks have passed. */
  earlyPreflight?: Executor['simulate']
  /** Tells a guard from other delegates. An account that cannot be guarded has none. */
  guards?: Guards
  /** Why it has no `guards`, as a sentence about its settings. */
  whyUnguarded?: string
  /** The delegates that its executor installs by itself, which the owner must affirm before it does. */
  delegates?: readonly Address[]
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

/** The settings on chain that decide who can move a wallet's funds, such as its owners. */
export type Controls = {
  /** Reads each control as a list of words, by its name. */
  read: TypedRead<Record<string, string[]>>
  /** What the watcher asks at each pulse. When an answer changes, it reads the controls again at once. */
  queries: readonly Query[]
  /** The name and the text of the alert for a change. */
  describe(change: ControlChange): { event: string; message: string }
}

/** The words that one control has gained and lost. */
export type ControlChange = { control: string; added: string[]; removed: string[] }

/** The copy of the policy that a contract enforces for the wallet. */
export type OnChainRules = {
  /** What keeps a draft from being copied. It needs no node. */
  lacksIn(policy: Policy): PolicyWarning[]
  /** Draws up the owner's calls that bring the copy in line with a policy. */
  planAnchor(request: AnchorRequest): Promise<ModuleAnchoring>
  /** What the copy would let the sender's key do, and what keeps it from acting, if anything does. */
  read(
    policy: Policy,
    head: Head,
    allowances: readonly Allowance[],
  ): Promise<{ status: SafeStatus; problem?: Refusal }>
  /** Throws unless the contract is genuine and in step with the policy in force, if that is known. */
  examine(policy: Policy | undefined, snapshot: Snapshot): Promise<Remark[]>
}

/** Something that `doctor` should say. With a `mend`, it is a warning. */
export type Remark = { text: string; mend?: string }

/** How the wallet's own acts are told from everything else on the chain. */
export type History = (Owners | { [fact in keyof Owners]?: undefined }) & {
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
  /** What a remote executor says of a step in the `details` of an `execution` entry, if anything. */
  reportIn(details: unknown): { status: string; hash?: Hex } | undefined
  /** Whether a step's failure code says that a remote executor turned it down, so that nothing was sent. */
  wasTurnedDown(code: string | undefined): boolean
}

/** What a wallet's history has, all or none, if owners act for the wallet beside the sender. */
type Owners = {
  /** What the sender did not do is the owners' right, so it is neither a finding nor a charge to a budget. */
  allowsOutsideActs: true
  /** Asks how many transactions the owners have made. */
  ownersActCount: Query
  /** The events that show where the sender acted for the wallet. */
  senderEvents: Pick<LogFilter, 'address' | 'topics'>
}

/** The route of a wallet that has no code of Interlock's: one transaction for each call. */
export const STEP_BY_STEP: Route = { isEnforced: false, plan: async (verified) => planSteps(verified) }
