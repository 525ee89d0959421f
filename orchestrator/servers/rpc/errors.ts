import { RpcError } from '../../chain/index.ts'
import { type Decision, InputError, InterlockError, isBusy, messageOf, Refusal } from '../../model/index.ts'
import { explainDecision } from '../outcome.ts'

/** Error codes of JSON-RPC, EIP-1193, EIP-1474 and EIP-5792. */
export const CODES = {
  refused: 4001,
  otherAccount: 4100,
  unsupportedMethod: 4200,
  unknownChain: 4902,
  unsupportedCapability: 5700,
  unsupportedChain: 5710,
  duplicateId: 5720,
  unknownBundle: 5730,
  bundleTooLarge: 5740,
  notAtomic: 5760,
  waiting: -32002,
  failed: -32003,
  busy: -32005,
  invalidRequest: -32600,
  unknownMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
  parse: -32700,
} as const

/** An EIP-1193 error. `data` is the decision, or a node's revert data. */
export class ProviderError extends Error {
  override name = 'ProviderError'
  readonly code: number
  readonly data: unknown

  constructor(code: number, message: string, data?: unknown) {
    super(message)
    this.code = code
    this.data = data
  }
}

/** The error for a decision that gives its caller no hash or signature. */
export function decisionError(decision: Decision): ProviderError {
  const { status } = decision
  if (isBusy(decision)) return new ProviderError(CODES.busy, explainDecision(decision), decision)
  const isWaiting = status === 'held' || status === 'unknown'
  const hasFailed = status === 'failed' || (status === 'signed' && decision.retryable)
  const code = isWaiting ? CODES.waiting : hasFailed ? CODES.failed : CODES.refused
  return new ProviderError(code, explainDecision(decision), decision)
}

/** Anything thrown, as an EIP-1193 error. A node's own error keeps its code, words and revert data. */
export function toProviderError(error: unknown): ProviderError {
  if (error instanceof ProviderError) return error
  if (error instanceof RpcError && error.rpcCode !== undefined)
    return new ProviderError(error.rpcCode, error.nodeMessage, error.data)
  const hint = error instanceof InterlockError && error.hint ? `. ${error.hint}` : ''
  if (error instanceof Refusal && error.code === 'BUSY') {
    const { code, retryable, details } = error
    return new ProviderError(CODES.busy, error.message + hint, { code, retryable, details })
  }
  return new ProviderError(
    error instanceof InputError ? CODES.invalidParams : CODES.internal,
    messageOf(error) + hint,
  )
}
