import { parseTransaction, recoverTransactionAddress, type TransactionSerialized } from 'viem'

/** A JSON-RPC call. */
export type Call = { method: string; params: unknown[] }

/** A result or an error. `status` is the HTTP status, used when the call came outside a batch. */
export type Reply = { result?: unknown; error?: NodeError; status?: number }

type NodeError = { code: number; message: string; data?: unknown }
type Forward = (call: Call) => Promise<Reply>

/** What a proxy does wrong. Codes and texts are those reported of Base's public endpoints, Alchemy, geth and reth. */
export type Faults = {
  /** The largest batch taken; 0 takes none. */
  batchLimit?: number
  /** The widest `eth_getLogs`, refused in Base's words unless `form` says otherwise. */
  logRange?: { blocks: number; form?: 'base' | 'alchemy' }
  /** Refuses the next `times` calls one by one (status 200, the default) or HTTP requests as a whole (429). */
  rateLimit?: { times: number; status?: 200 | 429; retryAfterSeconds?: number }
  /** Refuses each call past this many in any one second, batch members counted. */
  perSecond?: number
  /** Stays this many blocks behind the head, and leaves later logs out in silence. A function is asked for each HTTP request. */
  lag?: number | (() => number)
  /** Takes one transaction at a time from an account that has code, as the pools of reth and geth do. */
  oneInFlight?: boolean
  /** Gives receipts a zero block hash. */
  preconfirmed?: boolean
  /** A name that ends in `_` stands for all the methods that begin so. */
  missingMethods?: string[]
  /** Keeps the state of only this many of the latest blocks. */
  stateBlocks?: number
  /**
   * Keeps the history of only this many of the latest blocks. Of older ones it drops the `index` that finds a
   * transaction by its hash, or their `receipts` and logs too, or the `blocks` themselves as well.
   * It says so with geth's error, or if it `isSilent`, answers as if they had never been.
   */
  history?: { blocks: number; drops: (typeof HISTORY_PARTS)[number]; isSilent?: boolean }
  /** Added to every HTTP request. */
  delayMs?: number | (() => number)
  /** Fails every HTTP request, or this many. */
  outage?: boolean | number
  /**
   * Sees each call first. `forward` sends it, or a changed one, through the other faults to the node, as often as
   * it is called. Return a reply, `'drop'` to cut the connection, or nothing to let the call through.
   */
  intercept?(
    call: Call,
    forward: (call?: Call) => Promise<Reply>,
  ): Reply | 'drop' | undefined | Promise<Reply | 'drop' | undefined>
}

const ZERO_HASH = `0x${'0'.repeat(64)}`
/** The error of a call that comes too soon. */
export const OVER_RATE: NodeError = { code: -32016, message: 'over rate limit' }
const RECEIPT_METHODS = ['eth_getTransactionReceipt', 'eth_sendRawTransactionSync']
const BLOCK_GETTERS = ['eth_getBlockByNumber', 'eth_getBlockReceipts']
const HISTORY_PARTS = ['index', 'receipts', 'blocks'] as const
/** The part of the history that each method needs. */
const HISTORY_NEEDED: Record<string, (typeof HISTORY_PARTS)[number]> = {
  eth_getTransactionByHash: 'index',
  eth_getTransactionReceipt: 'index',
  debug_traceTransaction: 'index',
  eth_getBlockReceipts: 'receipts',
  eth_getLogs: 'receipts',
  eth_getBlockByNumber: 'blocks',
  debug_traceBlockByNumber: 'blocks',
}
/** Where each method that reads state takes its block. */
const STATE_BLOCK_AT: Record<string, number> = {
  eth_call: 1,
  eth_estimateGas: 1,
  eth_getBalance: 1,
  eth_getCode: 1,
  eth_getTransactionCount: 1,
  eth_getStorageAt: 2,
  eth_getProof: 2,
  eth_simulateV1: 1,
  debug_traceCall: 1,
}

const hex = (number: number): string => `0x${number.toString(16)}`

/** The refusal of a whole HTTP request, if one is due. `batchSize` is undefined for a lone call. */
export function refusalOf(
  faults: Faults,
  batchSize: number | undefined,
): { status: number; error: NodeError; headers?: Record<string, string> } | undefined {
  const { outage, rateLimit, batchLimit = Number.POSITIVE_INFINITY } = faults
  if (outage) {
    if (outage !== true) faults.outage = outage - 1
    return {
      status: 503,
      error: { code: -32011, message: 'no backend is currently healthy to serve traffic' },
    }
  }
  if (rateLimit?.status === 429 && rateLimit.times-- > 0) {
    const { retryAfterSeconds: wait } = rateLimit
    return { status: 429, error: OVER_RATE, headers: wait ? { 'retry-after': String(wait) } : {} }
  }
  if (batchSize === undefined || batchSize <= batchLimit) return undefined
  if (batchLimit === 0) return { status: 200, error: { code: -32600, message: 'invalid request' } }
  return { status: 200, error: { code: -32014, message: `maximum ${batchLimit} calls in 1 batch` } }
}

/** The node that answers one HTTP request: the chain's height when it came, and how far behind that it is. */
export type Backend = { lag: number; head(): Promise<number> }

/** Picks the backend for an HTTP request. */
export function pickBackend({ lag = 0 }: Faults, forward: Forward): Backend {
  let head: Promise<number> | undefined
  return { lag: typeof lag === 'number' ? lag : lag(), head: () => (head ??= headOf(forward)) }
}

/** One call's reply from a provider with these faults. */
export async function replyUnder(
  faults: Faults,
  backend: Backend,
  call: Call,
  forward: Forward,
): Promise<Reply> {
  const { rateLimit, logRange, stateBlocks } = faults
  if (rateLimit && rateLimit.status !== 429 && rateLimit.times-- > 0) return { error: OVER_RATE }
  if (
    faults.missingMethods?.some((name) =>
      name.endsWith('_') ? call.method.startsWith(name) : name === call.method,
    )
  ) {
    return { status: 403, error: { code: -32601, message: 'rpc method is unsupported' } }
  }
  const tooWide = logRange && call.method === 'eth_getLogs' && rangeRefusal(logRange, call)
  if (tooWide) return tooWide
  const stateAt = STATE_BLOCK_AT[call.method]
  if (stateBlocks !== undefined && stateAt !== undefined) {
    const block = await heightOf(call.params[stateAt], forward)
    if (block !== undefined && block <= (await backend.head()) - stateBlocks) {
      return {
        error: { code: -32000, message: `missing trie node ${ZERO_HASH} (path ) state is not available` },
      }
    }
  }
  const pruned = faults.history && (await replyPruned(faults.history, backend, call, forward))
  if (pruned) return pruned
  const isSend = call.method.startsWith('eth_sendRawTransaction')
  if (faults.oneInFlight && isSend && (await mustWait(call.params[0] as TransactionSerialized, forward)))
    return { error: { code: -32000, message: 'in-flight transaction limit reached for delegated accounts' } }
  const reply = await (backend.lag ? replyBehind(backend, call, forward) : forward(call))
  if (!faults.preconfirmed || !RECEIPT_METHODS.includes(call.method) || !reply.result) return reply
  return { result: { ...reply.result, blockHash: ZERO_HASH } }
}

function rangeRefusal({ blocks, form }: NonNullable<Faults['logRange']>, call: Call): Reply | undefined {
  const { fromBlock, toBlock } = call.params[0] as { fromBlock?: string; toBlock?: string }
  const from = Number(fromBlock)
  if (!(Number(toBlock) - from >= blocks)) return undefined
  if (form !== 'alchemy') {
    const message = `eth_getLogs is limited to a ${blocks.toLocaleString('en-US')} range`
    return { status: 413, error: { code: -32614, message } }
  }
  const message = `Under the Free tier plan, you can make eth_getLogs requests with up to a ${blocks} block range. Based on your parameters, this block range should work: [${hex(from)}, ${hex(from + blocks - 1)}]`
  return { status: 400, error: { code: -32600, message } }
}

/** The reply to a call that needs history which has been dropped. */
async function replyPruned(
  { blocks, drops, isSilent }: NonNullable<Faults['history']>,
  backend: Backend,
  { method, params }: Call,
  forward: Forward,
): Promise<Reply | undefined> {
  const needs = HISTORY_NEEDED[method]
  if (!needs || HISTORY_PARTS.indexOf(needs) > HISTORY_PARTS.indexOf(drops)) return undefined
  const filter = params[0] as { fromBlock?: string }
  const named =
    needs === 'index'
      ? (await forward({ method: 'eth_getTransactionReceipt', params: [params[0]] })).result
      : (filter.fromBlock ?? params[0])
  const [block, firstKept] = [await heightOf(named, forward), (await backend.head()) - blocks + 1]
  if (block === undefined || block >= firstKept) return undefined
  if (!isSilent) return { error: { code: 4444, message: 'pruned history unavailable' } }
  if (method.startsWith('debug_'))
    return { error: { code: -32000, message: `${needs === 'index' ? 'transaction' : 'block'} not found` } }
  if (method !== 'eth_getLogs') return { result: null }
  const logs = (await forward({ method, params })).result as { blockNumber: string }[]
  return { result: logs.filter(({ blockNumber }) => Number(blockNumber) >= firstKept) }
}

async function mustWait(serializedTransaction: TransactionSerialized, forward: Forward): Promise<boolean> {
  const sender = await recoverTransactionAddress({ serializedTransaction }).catch(() => undefined)
  // Bytes that are no transaction are the node's to refuse.
  if (!sender) return false
  const params = [sender, 'latest']
  const [code, nonce] = await Promise.all([
    forward({ method: 'eth_getCode', params }),
    forward({ method: 'eth_getTransactionCount', params }),
  ])
  return code.result !== '0x' && (parseTransaction(serializedTransaction).nonce ?? 0) > Number(nonce.result)
}

async function replyBehind(backend: Backend, call: Call, forward: Forward): Promise<Reply> {
  const { method } = call
  const head = Math.max((await backend.head()) - backend.lag, 0)
  if (method === 'eth_blockNumber') return { result: hex(head) }
  const params = [...call.params]
  if (method === 'debug_traceTransaction') {
    const { result } = await forward({ method: 'eth_getTransactionReceipt', params: [params[0]] })
    if (Number((result as { blockNumber: string } | null)?.blockNumber) > head)
      return { error: { code: -32001, message: 'transaction not found' } }
  }
  if (method === 'debug_traceBlockByNumber' && Number(params[0]) > head)
    return { error: { code: -32001, message: `block not found: ${params[0]}` } }
  const at = BLOCK_GETTERS.includes(method) ? 0 : STATE_BLOCK_AT[method]
  if (at !== undefined) {
    const block = await heightOf(params[at], forward)
    if (block !== undefined && block > head) {
      return at === 0 ? { result: null } : { error: { code: -32000, message: 'header not found' } }
    }
    if (['latest', 'pending'].includes(String(params[at] ?? 'latest'))) params[at] = hex(head)
  }
  const reply = await forward({ method, params })
  const unseen = (item: unknown): boolean => {
    const { blockNumber, number } = (item ?? {}) as { blockNumber?: string; number?: string }
    return Number(blockNumber ?? number) > head
  }
  if (!method.startsWith('eth_get')) return reply
  if (Array.isArray(reply.result)) return { result: reply.result.filter((item) => !unseen(item)) }
  return unseen(reply.result) ? { result: null } : reply
}

async function headOf(forward: Forward): Promise<number> {
  return Number((await forward({ method: 'eth_blockNumber', params: [] })).result)
}

/** The height that a block parameter names by number or hash. Undefined for a tag such as `latest`. */
async function heightOf(block: unknown, forward: Forward): Promise<number | undefined> {
  const { blockHash, blockNumber } = (block ?? {}) as { blockHash?: string; blockNumber?: string }
  const name = String(blockHash ?? blockNumber ?? block)
  if (!name.startsWith('0x')) return undefined
  if (name.length < ZERO_HASH.length) return Number(name)
  const { result } = await forward({ method: 'eth_getBlockByHash', params: [name, false] })
  return result ? Number((result as { number: string }).number) : undefined
}
