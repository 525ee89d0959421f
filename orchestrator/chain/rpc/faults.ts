import { z } from 'zod'
import { wireBytes } from '../../base/index.ts'
import type { Fault, RpcErrorKind } from './error.ts'

// Providers agree on neither codes nor HTTP statuses, so their words decide.

const LAG =
  /(header|block)( #?\w+| for hash)? not found|unknown block|BlockOutOfRange|beyond (the )?current head|after last accepted block|has not been executed yet/i
/** The gate traces only what it has seen in a block, so a node that lacks it is behind, or has dropped it. */
const UNTRACEABLE = /(transaction( 0x\w+)?|^resource) not found/i
const PRUNED =
  /missing trie node|historical state|prun(ed|ing)|no state available|state .{0,80}(not available|unavailable)|archive (node|request)|proof window/i
const RATE = /rate.?limit|too many requests|request (limit|rate|count)|compute units|quota/i
const SIZE =
  /response (is )?too (large|big)|response size|more than [\d,]+ (results|logs)|max(imum)? results|too many (logs|results)/i
const RANGE = /\brange\b|[\d,]+ blocks/i
const MISSING =
  /method\b.{0,80}(not (found|supported|available|allowed|whitelisted)|unsupported|does not exist|disabled)|unsupported (rpc )?(method|tracer)|tracer not found|not available on the \w+ (tier|plan)/i
const OUTAGE = /no backend|(service|temporarily) unavailable|bad gateway|overloaded/i
const SLOW = /timed out|timeout|deadline exceeded/i
const PRUNED_CODE = 4444
const RATE_CODES = [429, -32005, -32007, -32016]
const LONGEST_MESSAGE = 4_096

const revertData = z.union([wireBytes, z.object({ data: wireBytes }).transform(({ data }) => data)])

/** The `error` member of a JSON-RPC answer. Gateways also put a bare string there. */
export const nodeErrorSchema: z.ZodType<NodeError> = z
  .union([
    z.object({ code: z.number().optional(), message: z.string(), data: z.unknown().optional() }),
    z.string().transform((message) => ({ message })),
  ])
  .transform((error) => ({ ...error, message: error.message.slice(0, LONGEST_MESSAGE) }))

/** An error as the node wrote it. */
export type NodeError = { code?: number; message: string; data?: unknown }

/** Sorts a JSON-RPC error, which came under this HTTP status, into a fault. Its text is still raw. */
export function faultOfError(error: NodeError, method: string, status: number): Fault {
  const said = { nodeMessage: error.message, rpcCode: error.code }
  if (isRevert(error)) return { ...said, kind: 'rejected', data: revertData.safeParse(error.data).data }
  const kind = kindOf(error, method)
  if (kind) return { ...said, kind }
  const statusSpeaks = [401, 402, 403, 408, 413, 429, 502, 503, 504].includes(status)
  return statusSpeaks ? { ...faultOfStatus(status, method), ...said } : { ...said, kind: 'rejected' }
}

/** The fault of an HTTP answer that holds no JSON-RPC answer. */
export function faultOfStatus(status: number, method: string): Fault {
  const nodeMessage = `HTTP ${status}`
  if (status < 300) return { kind: 'malformed', nodeMessage: 'no JSON-RPC answer to this request' }
  if (status === 429) return { kind: 'rate-limited', nodeMessage }
  if (status === 413) return { kind: method === 'eth_getLogs' ? 'range' : 'too-large', nodeMessage }
  if (status === 408 || status === 504) return { kind: 'timeout', nodeMessage }
  if (status >= 500) return { kind: 'unreachable', nodeMessage }
  const hint = 'check the path and key in rpcUrl; redirects are not followed'
  return { kind: 'unreachable', nodeMessage, hint, retryable: false, tries: 1 }
}

/** If the error refuses a batch of `size` for being one, the size to try next. */
export function batchLimitOf(error: NodeError, size: number): number | undefined {
  if (isRevert(error) || RATE.test(error.message) || SIZE.test(error.message)) return undefined
  if (!/\bbatch/i.test(error.message)) return undefined
  const stated = Number(/\d+/.exec(error.message)?.[0])
  if (stated >= 1 && stated < size) return stated
  return /not (supported|allowed)|unsupported|disabled/i.test(error.message) ? 1 : Math.floor(size / 2)
}

/** The number of blocks that a refusal of a log range names as the limit. */
export function statedRangeOf(message: string): bigint | undefined {
  const figure =
    /(?:limited to|up to|at most|limit of|max(?:imum)?(?: block)? range(?: is| of)?):?(?: an?)? (\d[\d,]*)(k?)\b/i.exec(
      message,
    )
  return figure?.[1] ? BigInt(figure[1].replaceAll(',', '')) * (figure[2] ? 1000n : 1n) : undefined
}

/** A contract chooses its revert string, so nothing in one may steer the client. */
function isRevert(error: NodeError): boolean {
  return error.code === 3 || /revert/i.test(error.message) || revertData.safeParse(error.data).success
}

function kindOf({ code = 0, message }: NodeError, method: string): RpcErrorKind | undefined {
  if (saysPruned(code, message)) return 'unsupported'
  if (LAG.test(message)) return 'lagging'
  if (/^debug_trace(Transaction|Block)/.test(method) && UNTRACEABLE.test(message)) return 'lagging'
  if (RATE.test(message)) return 'rate-limited'
  if (SIZE.test(message)) return 'too-large'
  if (method === 'eth_getLogs' && RANGE.test(message)) return 'range'
  if (code === -32601 || MISSING.test(message)) return 'unsupported'
  if (RATE_CODES.includes(code)) return 'rate-limited'
  if (OUTAGE.test(message)) return 'unreachable'
  return SLOW.test(message) ? 'timeout' : undefined
}

/** Whether a node says outright that it no longer keeps what was asked for. */
export function isPruned({ kind, rpcCode, nodeMessage }: Fault): boolean {
  return kind === 'unsupported' && saysPruned(rpcCode, nodeMessage)
}

function saysPruned(code: number | undefined, message: string): boolean {
  return code === PRUNED_CODE || PRUNED.test(message) || isBelowHead(message)
}

/** anvil words a state it has dropped like a block it has yet to see. */
function isBelowHead(message: string): boolean {
  const heights = /block height is (\d+) but requested was (\d+)/.exec(message)
  return heights !== null && Number(heights[2]) < Number(heights[1])
}

/** Whether a node lacks a method altogether, and not just the state that was asked for. */
export function lacksMethod({ kind, rpcCode, nodeMessage }: Omit<Fault, 'retryAfterMs'>): boolean {
  return kind === 'unsupported' && (rpcCode === -32601 || MISSING.test(nodeMessage))
}
