import type { Address, Hex } from 'viem'
import type { Json } from '../../base/index.ts'
import type { SafetyContext } from '../../model/index.ts'

/**
 * One call as it would be signed, or one inside its `multicall`, which sees the whole value.
 * It is a frozen copy. Its hex is lower case, outside `decodedArgs`.
 */
export type CanonicalWriteIntent = {
  readonly chainId: number
  readonly from: Address
  readonly to: Address
  readonly value: bigint
  readonly data: Hex
  readonly functionSelector?: Hex
  readonly decodedFunction?: string
  readonly decodedArgs?: readonly unknown[]
  /** The hash of the whole intent that this call belongs to. */
  readonly intentHash: Hex
  /** The caller's own claims. Never present in `enforce` mode. */
  readonly safetyContext?: Readonly<SafetyContext>
}

/** A hook's answer. */
export type WriteVerdict = {
  decision: 'allow' | 'warn' | 'block'
  /** Up to 64 letters, digits, `_`, `.` or `-`. */
  code: string
  reason?: string
  /** Up to 16 KB of JSON for the trail. Bigints become decimal strings. */
  evidence?: unknown
  /** The last second, in Unix time, at which the action may be signed on this answer. */
  expiresAt?: number
  /** Whether a blocked action may pass later unchanged. */
  retryable?: boolean
}

/**
 * A check that runs before a call is signed.
 *
 * @example
 * const small: WritePolicy = {
 *   beforeWrite: ({ value }) =>
 *     value > 10n ** 18n ? { decision: 'block', code: 'TOO_LARGE' } : { decision: 'allow', code: 'OK' },
 * }
 */
export type WritePolicy = {
  beforeWrite(intent: CanonicalWriteIntent): WriteVerdict | Promise<WriteVerdict>
  /** Runs once the call is mined. A failure is recorded and changes nothing. */
  afterWrite?(write: { intentHash: Hex; txHash: Hex; evidence?: Json }): void | Promise<void>
}
