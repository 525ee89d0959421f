import type { Address, Hex, LocalAccount } from 'viem'
import { createQueue, type Queue } from '../base/async.ts'
import type { Registries } from '../chain/registries.ts'
import type { Rpc } from '../chain/rpc.ts'
import { createTracer, type Tracer } from '../effects/tracer.ts'
import type { Hooks } from '../evidence/hooks.ts'
import type { Executor } from '../executors/executor.ts'
import type { Policy } from '../policy/policy.ts'
import type { Store } from '../store/store.ts'

/** The operator's choices from `interlock.json`. */
export type Settings = {
  /** How long a call waits for the chain before it answers `unknown`. */
  waitMs: number
  /** Blocks on top of and including a transaction's own before it counts as landed. */
  confirmations: number
  /** How long a transaction may wait before it is priced again. */
  repriceAfterMs: number
  /** A head older than this, in seconds, means that the node has fallen behind. */
  maxHeadAge: number
  /** Where the search for old approvals starts. */
  scanFromBlock?: bigint
}

/** How far a long piece of work has come. */
export type ProgressReport = { task: string; done: bigint; total: bigint }

/** What a gate is made of. */
export type GateParts = {
  chainId: number
  wallet: Address
  registries: Registries
  rpc: Rpc
  store: Store
  executor: Executor
  hooks: Hooks
  settings: Settings
  /** The policy files as they are on disk now. Throws an `InputError` if they do not compile. */
  draft(): Policy
  /** The guardian's key, if it is at hand. */
  guardian(): Promise<LocalAccount | undefined>
  onProgress?(report: ProgressReport): void
}

/** One wallet's gate. */
export type Gate = GateParts & {
  tracer: Tracer
  /** Compiled policies, by digest. */
  policies: Map<Hex, Policy>
  /** Which delegates have been found to be GuardedAccount, and which not. */
  guards: Map<Address, boolean>
  /** Signs one at a time, so that this process's actions do not race each other for a nonce. */
  signing: Queue
  /** The newest block that this process has seen. */
  newestBlock: bigint
  /** That block's timestamp. */
  chainTime: bigint
  /** When settled steps were last checked against a reorg. */
  reorgCheckedAt: number
  /** The blocks since the last saved search for approvals in which these contracts had none. */
  searched?: { from: bigint; to: bigint; contracts: Address[] }
  /** The recovery in progress, which concurrent callers share. */
  recovery?: Promise<void>
}

/** Puts a gate together. Nothing is opened or contacted until it is used. */
export function createGate(parts: GateParts): Gate {
  return {
    ...parts,
    tracer: createTracer(parts.rpc),
    policies: new Map(),
    guards: new Map(),
    signing: createQueue(),
    newestBlock: 0n,
    chainTime: 0n,
    reorgCheckedAt: 0,
  }
}
