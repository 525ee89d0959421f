import type { Hex } from 'viem'
import { Refusal } from '../../model/index.ts'

/** `tries` is how often one request is put to one endpoint that keeps failing in this way. */
const KINDS = {
  unreachable: {
    code: 'NODE_UNREACHABLE',
    problem: 'could not be reached for',
    hint: 'check that the node is up and that rpcUrl is right, or add fallbackRpcUrls to interlock.json',
    retryable: true,
    tries: 5,
  },
  timeout: {
    code: 'NODE_TIMEOUT',
    problem: 'took too long over',
    hint: 'try again, or add fallbackRpcUrls to interlock.json',
    retryable: true,
    tries: 2,
  },
  'rate-limited': {
    code: 'NODE_RATE_LIMITED',
    problem: 'is over its rate limit for',
    hint: 'wait and try again, or use an endpoint with a higher limit',
    retryable: true,
    tries: 8,
  },
  lagging: {
    code: 'NODE_LAGGING',
    problem: 'has not reached the block needed for',
    hint: 'try again in a few seconds',
    retryable: true,
    tries: 8,
  },
  unsupported: {
    code: 'NODE_UNSUPPORTED',
    problem: 'cannot serve',
    hint: 'use a node that offers this method and keeps this block: see docs/reference/nodes.md',
    retryable: false,
    tries: 1,
  },
  range: {
    code: 'NODE_RANGE',
    problem: 'refused the block range of',
    hint: 'use a node that serves logs over wider ranges',
    retryable: false,
    tries: 1,
  },
  'too-large': {
    code: 'NODE_ANSWER_TOO_LARGE',
    problem: 'has too large an answer to',
    hint: 'a call or block that floods the node with frames or logs cannot be checked',
    retryable: false,
    tries: 1,
  },
  malformed: {
    code: 'NODE_MALFORMED',
    problem: 'gave a malformed answer to',
    hint: 'check that rpcUrl points at an Ethereum JSON-RPC node',
    retryable: false,
    tries: 1,
  },
  rejected: {
    code: 'NODE_REJECTED',
    problem: 'rejected',
    hint: "mend what the node's message names",
    retryable: false,
    tries: 1,
  },
} as const

/** Why a request failed. `rejected` is an ordinary JSON-RPC error, such as a revert. */
export type RpcErrorKind = keyof typeof KINDS

/** What went wrong, apart from where. */
export type Fault = {
  kind: RpcErrorKind
  nodeMessage: string
  rpcCode?: number
  /** Revert data. */
  data?: Hex
  /** The wait that the node asked for. */
  retryAfterMs?: number
  /** These three replace the kind's defaults. */
  tries?: number
  retryable?: boolean
  hint?: string
}

/** A node's failure to answer. As a refusal it can never be mistaken for a pass. */
export class RpcError extends Refusal {
  override name = 'RpcError'
  readonly kind: RpcErrorKind
  readonly rpcCode: number | undefined
  /** Revert data. */
  readonly data: Hex | undefined
  /** The node's own words: printable, and free of URL paths and credentials. */
  readonly nodeMessage: string
  readonly retryAfterMs: number
  /** How many tries on one endpoint this failure is worth. */
  readonly tries: number

  /** `fault.nodeMessage` must be printable and scrubbed already. */
  constructor(origin: string, method: string, fault: Fault) {
    const usual = KINDS[fault.kind]
    super(usual.code, `the node at ${origin} ${usual.problem} ${method}: ${fault.nodeMessage}`, {
      hint: fault.hint ?? usual.hint,
      retryable: fault.retryable ?? usual.retryable,
    })
    this.kind = fault.kind
    this.rpcCode = fault.rpcCode
    this.data = fault.data
    this.nodeMessage = fault.nodeMessage
    this.retryAfterMs = fault.retryAfterMs ?? 0
    this.tries = fault.tries ?? usual.tries
  }
}
