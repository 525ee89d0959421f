import { printable } from '../base/index.ts'
import type { Code } from './codes.ts'

/** The base of every error Interlock raises on purpose. `hint` says what would mend it. */
export class InterlockError extends Error {
  override name = 'InterlockError'
  readonly code: Code
  readonly hint: string | undefined

  constructor(code: Code, message: string, options: { hint?: string; cause?: unknown } = {}) {
    super(message, { cause: options.cause })
    this.code = code
    this.hint = options.hint
  }
}

/** Bad input or configuration. Mend the named field; trying again unchanged cannot help. */
export class InputError extends InterlockError {
  override name = 'InputError'

  /** The file or argument and the field, such as `policy.json: rules[0].to`. */
  readonly where: string

  constructor(where: string, problem: string, hint?: string) {
    super('BAD_INPUT', `${where}: ${problem}`, { hint })
    this.where = where
  }
}

/** The limit that an action would pass, and the least that it would have to be. `cap` is what it is, if it exists. */
export type Wanted = {
  limit: 'outflow' | 'losses' | 'fees' | 'actions' | 'perSpender' | 'aggregate' | 'debts'
  token?: `0x${string}`
  cap?: bigint
  /** Which of the outflow, loss, fee or action caps it is. */
  index?: number
  amount: bigint
  /** The running total under a cap with a window, and that window's length. */
  rolling?: { meter: string; seconds: number }
}

/** What a refusal says besides its code and reason. */
export type RefusalOptions = {
  /** What would change the answer. */
  hint?: string
  /** Whether the same action may pass later with no change by the caller or the owner. */
  retryable?: boolean
  /** Figures a program can act on, as strings. */
  details?: Record<string, string>
  wanted?: Wanted
  cause?: unknown
}

/** A check's "no". Thrown inside the gate, which returns it to the caller as a decision. */
export class Refusal extends InterlockError {
  override name = 'Refusal'
  readonly retryable: boolean
  readonly details: Record<string, string> | undefined
  readonly wanted: Wanted | undefined

  constructor(code: Code, reason: string, options: RefusalOptions = {}) {
    super(code, reason, options)
    this.retryable = options.retryable ?? false
    this.details = options.details
    this.wanted = options.wanted
  }
}

/** The message of anything thrown, as one printable line. */
export function messageOf(error: unknown): string {
  if (error instanceof InterlockError) return error.message
  if (!(error instanceof Error)) return printable(String(error))
  // viem's long messages repeat the request, which may hold a URL or signed bytes.
  return printable('shortMessage' in error ? String(error.shortMessage) : error.message)
}

/** Turns anything thrown by a check into a refusal, so that no error can become a pass. */
export function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error
  return new Refusal('CHECK_FAILED', `a check could not finish: ${messageOf(error)}`, {
    retryable: true,
    cause: error,
  })
}

/** A refusal because the wallet is frozen. */
export class Frozen extends Refusal {}

/** A refusal that waiting mends, so the gate starts again until its time is up. */
export class NotYet extends Refusal {
  constructor(code: Code, reason: string, hint = 'Try again shortly.') {
    super(code, reason, { retryable: true, hint })
  }
}
