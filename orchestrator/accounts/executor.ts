import type { Address, Hex } from 'viem'
import type { Json } from '../base/index.ts'
import type { Receipt } from '../chain/index.ts'
import type { Attempt, Call, Intent, Order, Terms } from '../model/index.ts'

/** The code of a pre-flight that the executor carried out in earnest. The gate freezes. */
export const SIMULATION_EXECUTED = 'SIMULATION_EXECUTED'

/** An executor's only way to the store. */
export type Journal = {
  /** Appends a request or reply to the trail. Never pass a secret. */
  log(event: string, details: Json): Promise<void>
  /** Durably replaces an attempt's memo. */
  remember(attempt: Attempt, memo: Json): Promise<void>
  /** Whether another step of the ledger has already settled on this transaction. */
  isTaken(hash: Hex): Promise<boolean>
  /** The attempts of every step that the chain has yet to decide, whichever process made them. */
  openAttempts(): Promise<Attempt[]>
}

/** What the chain, and only then the executor, says of a step's attempts. */
export type Progress =
  /** A sealed receipt, successful or reverted, of a transaction that is proven to carry an attempt. */
  | { state: 'landed'; attempt: Attempt; receipt: Receipt; noncesUsed: number; sponsored: boolean }
  /**
   * It may still land. `resend` says that sending the last attempt again is safe and may help. `isUnsent` says
   * that nobody outside has taken it yet. `absentSince` is the time of its last send, in milliseconds, given only if
   * the node shows nothing of it, in a block or waiting for one.
   */
  | {
      state: 'pending'
      resend: boolean
      hash?: Hex
      reason?: string
      isUnsent?: boolean
      /** The pool turned it away until the one before it had landed, and that one has. */
      isDue?: boolean
      absentSince?: number
    }
  /** Nothing was ever signed for it, and nothing will be. */
  | { state: 'dead'; code: string; reason: string }
  /** Something other than the order acted for the wallet. The gate freezes. `hash` may have made the payment; `block` took the nonce. */
  | { state: 'violated'; code: string; reason: string; hash?: Hex; block?: bigint }

/** What an attempt would do. `signed` is given when the executor signs the nonce and terms itself. */
export type Unwrapped = {
  chainId: number
  from: Address
  call: Call
  delegate?: Address
  signed?: { nonce: number; terms: Terms }
}

/** How an executor's steps are followed, in milliseconds. */
export type Pace = {
  /** The longest wait between two calls of `status`. */
  pollMs: number
  /** How long a sent step is left alone. Zero leaves it to the executor's own `resend`. */
  resendMs: number
  /** How long the first send is waited for before the chain is asked instead. Unset, as long as the caller waits. */
  firstSendMs?: number
  /** How often the newest settled step is checked against a reorg. */
  reorgCheckMs: number
}

/** Turns checked calls into transactions. Only the gate's last stage may call `prepare` or `send`. */
export type Executor = {
  /** Its name in the trail and in `status`. */
  name: string
  pace: Pace
  /** Loads the key that `prepare` will need. Throws an `InputError` if it is missing or is another wallet's. */
  unlock?(): Promise<void>
  /** Throws unless it can send for the wallet, and says how it knows. It may ask a remote service, and sends nothing. */
  examine?(): Promise<string>
  /** The executor's own pre-flight. Throws a `Refusal` unless it succeeds. */
  simulate(order: Order, journal: Journal): Promise<void>
  /** Signs with the ledger's nonce, or draws up a request that leaves the nonce to others. Sends nothing. */
  prepare(order: Order, nonce: number): Promise<Attempt>
  /** Decodes an attempt back to the call that it would make, for the gate to hash again. */
  unwrap(attempt: Attempt): Promise<Unwrapped>
  /** Sends a stored attempt; safe to repeat. A throw proves nothing about the outcome. */
  send(order: Order, attempt: Attempt, journal: Journal): Promise<Progress>
  /** Looks for the outcome of a step's attempts, oldest first. Never sends. */
  status(order: Order, attempts: readonly Attempt[], journal: Journal): Promise<Progress>
  /** Signs typed data or a message. An executor that cannot has none. */
  sign?(intent: Intent): Promise<Hex>
  close(): Promise<void>
}
