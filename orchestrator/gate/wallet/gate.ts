import type { Address, LocalAccount } from 'viem'
import type { Account } from '../../accounts/index.ts'
import type { Registries, Rpc } from '../../chain/index.ts'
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
  /** Where the search for old allowances starts. */
  scanFromBlock?: bigint
}

/** How far a long piece of work has come. */
export type ProgressReport = { task: string; done: bigint; total: bigint }

/** One wallet's gate. Nothing is opened or contacted until it is used. */
export type Gate = {
  chainId: number
  /** Whose assets are judged, and what `"self"` and every door's address mean. */
  wallet: Address
  /** Whose key signs, whose nonce moves and whom the registries govern: the wallet, or a Safe's operator. */
  sender: Address
  registries: Registries
  rpc: Rpc
  ledger: Ledger
  account: Account
  hooks: Hooks
  settings: Settings
  /** The policy files as they are on disk now. Throws an `InputError` if they do not compile. */
  draft(): Policy
  /** The guardian's key, if it is at hand. */
  guardian(): Promise<LocalAccount | undefined>
  onProgress?(report: ProgressReport): void
}

/** Whether the sender is an operator: a key apart from the wallet, which pays the fees from a balance of its own. */
export function hasOperator({ wallet, sender }: Gate): boolean {
  return wallet !== sender
}

/** Defines something that a process keeps in memory for each gate, made when it is first needed. */
export function perGate<T>(create: (gate: Gate) => T): (gate: Gate) => T {
  const kept = new WeakMap<Gate, T>()
  return (gate) => {
    if (!kept.has(gate)) kept.set(gate, create(gate))
    return kept.get(gate) as T
  }
}
