import type { Address, Hex, LocalAccount } from 'viem'
import type { Executor } from '../../accounts/index.ts'
import { createQueue, createQueues, type Queue, type Queues } from '../../base/index.ts'
import { createTracer, type Registries, type Rpc, type Tracer } from '../../chain/index.ts'
import type { Ledger } from '../../ledger/index.ts'
import type { Hooks, Policy } from '../../policy/index.ts'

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

/** A guard that the gate can use, one that it cannot, or a delegate that is no guard. */
export type DelegateKind = 'guard' | 'unrecognised' | 'other'

/** What a gate is made of. */
export type GateParts = {
  chainId: number
  wallet: Address
  registries: Registries
  rpc: Rpc
  ledger: Ledger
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
  /** What each delegate's code has shown it to be. */
  delegates: Map<Address, DelegateKind>
  /** The wallet signs one at a time, so that this process's actions do not race each other for a nonce. */
  signing: Queue
  /** So does each owner's or guardian's key, apart from every other, so that no stalled signer holds up a freeze. */
  adminSigning: Queues<Address>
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
    delegates: new Map(),
    signing: createQueue(),
    adminSigning: createQueues(),
    newestBlock: 0n,
    chainTime: 0n,
    reorgCheckedAt: 0,
  }
}
