import { z } from 'zod'
import { printable, wireQuantity } from '../../base/index.ts'
import { InputError } from '../../model/index.ts'
import { unsealedHash } from '../wire-fields.ts'
import { createBatcher, type Exchange, type Outcome } from './batcher.ts'
import { type Fault, RpcError } from './error.ts'
import { timeoutFault } from './http.ts'
import { shownOrigin } from './node-url.ts'
import { createNodeQueue, type NodeQueue } from './queue.ts'
import type { Sent } from './rate.ts'

const unsealed = z.object({ blockHash: unsealedHash })

/** One URL of a node. Each call is a single try. */
export type Endpoint = {
  origin: string
  /** Resolves once the endpoint is known to serve the right chain. */
  checkChain(timeoutMs: number): Promise<void>
  queue: NodeQueue
  /** Makes a call whose turn has come. Calls that share a turn share one answer. */
  call<T>(turn: Sent, exchange: Exchange, schema: z.ZodType<T>): Promise<T>
  close(): void
}

/** What an endpoint needs besides its URL. */
export type EndpointOptions = {
  chainId: number | undefined
  isFallback: boolean
  scrub(text: string): string
}

/** Opens an endpoint, which hands out no result before its chain id has been checked. */
export function createEndpoint(url: URL, { chainId, isFallback, scrub }: EndpointOptions): Endpoint {
  const origin = shownOrigin(url)
  const batcher = createBatcher(url)
  const queue = createNodeQueue()
  const outcomes = new WeakMap<Sent, Promise<Outcome>>()
  let checked = chainId === undefined ? Promise.resolve() : undefined

  function errorOf(method: string, fault: Fault): RpcError {
    return new RpcError(origin, method, { ...fault, nodeMessage: printable(scrub(fault.nodeMessage)) })
  }

  async function askChainId(timeoutMs: number): Promise<void> {
    const method = 'eth_chainId'
    const outcome = await batcher.send({ method, params: [], timeoutMs, alone: false })
    const answer = parseOutcome(outcome, method, wireQuantity)
    if ('kind' in answer) {
      checked = undefined
      // The caller would mistake these two faults of the chain check for the node's answer to its own request.
      const misleading = answer.kind === 'rejected' || answer.kind === 'unsupported'
      throw errorOf(method, misleading ? { kind: 'malformed', nodeMessage: answer.nodeMessage } : answer)
    }
    if (Number(answer.value) === chainId) return
    throw new InputError(
      'interlock.json: rpcUrl',
      `the ${isFallback ? 'fallback ' : ''}node at ${origin} serves chain ${answer.value}, but chainId is ${chainId}`,
      `point ${isFallback ? 'fallbackRpcUrls' : 'rpcUrl (or INTERLOCK_RPC_URL, if set)'} at chain ${chainId}, or correct chainId`,
    )
  }

  function checkChain(timeoutMs: number): Promise<void> {
    checked ??= askChainId(timeoutMs)
    return checked
  }

  /** A batch, or a chain check, may be shared with a request that has more time than this one. */
  function within<T>(work: Promise<T>, method: string, timeoutMs: number): Promise<T> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(errorOf(method, timeoutFault(timeoutMs))), timeoutMs)
      work.then(resolve, reject).finally(() => clearTimeout(timer))
    })
  }

  async function send(turn: Sent, exchange: Exchange): Promise<Outcome> {
    const outcome = await batcher.send(exchange)
    queue.report(turn, 'kind' in outcome && outcome.kind === 'rate-limited')
    return outcome
  }

  async function call<T>(turn: Sent, exchange: Exchange, schema: z.ZodType<T>): Promise<T> {
    const { method, timeoutMs } = exchange
    const checking = checkChain(timeoutMs)
    if (!outcomes.has(turn)) outcomes.set(turn, send(turn, exchange))
    const both = Promise.all([checking, outcomes.get(turn) as Promise<Outcome>])
    const [, outcome] = await within(both, method, timeoutMs)
    const answer = parseOutcome(outcome, method, schema)
    if ('kind' in answer) throw errorOf(method, answer)
    return answer.value
  }

  return {
    origin,
    queue,
    call,
    checkChain: (timeoutMs) => within(checkChain(timeoutMs), 'eth_chainId', timeoutMs),
    close() {
      batcher.close()
      queue.close()
    },
  }
}

function parseOutcome<T>(outcome: Outcome, method: string, schema: z.ZodType<T>): { value: T } | Fault {
  if ('kind' in outcome) return outcome
  try {
    const parsed = schema.safeParse(outcome.result)
    if (parsed.success) return { value: parsed.data }
    const missing = /^eth_get(Block|Transaction(Receipt))/.exec(method)
    const isAbsent = outcome.result === null || unsealed.safeParse(outcome.result).success
    if (missing && isAbsent)
      return { kind: 'lagging', nodeMessage: `${missing[2] ? 'receipt' : 'block'} not found` }
    const [issue] = parsed.error.issues
    return {
      kind: 'malformed',
      nodeMessage: `${['result', ...(issue?.path ?? [])].join('.')}: ${issue?.message}`,
    }
  } catch (error) {
    // A recursive schema can run out of stack below the limit on nesting.
    if (error instanceof RangeError) return { kind: 'too-large', nodeMessage: 'nested too deep to read' }
    throw error
  }
}
