import { setMaxListeners } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { z } from 'zod'
import { InputError } from '../../model/index.ts'
import { createEndpoint, type Endpoint } from './endpoint.ts'
import { RpcError, type RpcErrorKind } from './error.ts'
import { isPruned, lacksMethod } from './faults.ts'
import { createScrubber, parseNodeUrl } from './node-url.ts'
import { type Priority, SHARES } from './priority.ts'

const DEFAULT_TIMEOUT_MS = 15_000
const FIRST_BACKOFF_MS = 60
const LONGEST_BACKOFF_MS = 2_000
/** How long an endpoint that failed goes to the back of the line. */
const BENCH_MS = 30_000
/** These are about the request, so neither waiting nor another endpoint is tried. */
const FINAL: RpcErrorKind[] = ['rejected', 'range', 'too-large']
/** Methods that change nothing, so that one answer serves all who ask before the request leaves. */
const READS = /^(eth_(call|get|estimateGas|maxPriorityFeePerGas|blockNumber|simulate)|debug_trace)/

/** How long a node that lacked a method is not asked for it again, where the caller can do without. */
export const ASK_AGAIN_MS = 600_000

/** How one request is sent. */
export type RequestOptions = {
  /** `false` sends it once, to one endpoint. */
  retry?: boolean
  /** The deadline for all its tries together. Time in the queue does not count. */
  timeoutMs?: number
  /** Keeps a slow request out of batches. */
  alone?: boolean
  /** Requests that are made together with the same object here reach the same backend, where batches allow. */
  group?: object
  /** The caller can do without the method, so a node that lacks it is not asked for a while. */
  isOptional?: boolean
  /** The node may have dropped what is asked for. An answer that looks like lag gets only this many tries. */
  lagTries?: number
  /** Asks no fallback, since the answer is to tell something of the URL in use. */
  oneUrl?: boolean
}

/** A function is called only as the request leaves the queue. */
export type Params = unknown[] | (() => unknown[])

/** A JSON-RPC client for one chain. */
export type Rpc = {
  /** Throws `RpcError`, or `InputError` if an endpoint serves another chain. */
  request<T>(method: string, params: Params, schema: z.ZodType<T>, options?: RequestOptions): Promise<T>
  /** The calls a second that the node in use is kept to; nothing while it has shown no limit. */
  perSecond(): number | undefined
  /** How many calls wait for their turn, by priority. */
  queued(): Record<string, number>
  /** The first URL's scheme, host and port: safe to print. */
  origin: string
  /** The same of every URL. */
  origins: string[]
  close(): void
}

/** `urls` are in order of preference. With `chainId`, each is checked against it on first use. */
export type RpcOptions = { urls: string[]; chainId?: number; timeoutMs?: number }

/** How one request has fared on one endpoint. */
type Standing = { endpoint: Endpoint; failures: number; readyAt: number; tries: number; error?: RpcError }

/**
 * A client that queues, batches, retries and falls back. A retry repeats the request unchanged, block included.
 *
 * @example await createRpc({ urls, chainId: 84532 }).request('eth_blockNumber', [], wireQuantity)
 */
export function createRpc({ urls, chainId, timeoutMs = DEFAULT_TIMEOUT_MS }: RpcOptions): Rpc {
  const endpoints = openEndpoints(urls, chainId)
  const benchedUntil = new Map<Endpoint, number>()
  const lacking = new Map<string, { error: RpcError; until: number }>()
  const closing = new AbortController()
  setMaxListeners(0, closing.signal)

  function lineUp(): Standing[] {
    const now = performance.now()
    const turnOf = (endpoint: Endpoint): number => Math.max(benchedUntil.get(endpoint) ?? 0, now)
    return endpoints
      .toSorted((a, b) => turnOf(a) - turnOf(b))
      .map((endpoint) => ({ endpoint, failures: 0, readyAt: 0, tries: 1 }))
  }

  async function request<T>(
    method: string,
    params: Params,
    schema: z.ZodType<T>,
    options: RequestOptions = {},
  ): Promise<T> {
    const lack = options.isOptional ? lacking.get(method) : undefined
    if (lack && performance.now() < lack.until) throw lack.error
    try {
      return await tryAll(method, params, schema, options)
    } catch (error) {
      if (options.isOptional && error instanceof RpcError && lacksMethod(error))
        lacking.set(method, { error, until: performance.now() + ASK_AGAIN_MS })
      throw error
    }
  }

  async function tryAll<T>(
    method: string,
    params: Params,
    schema: z.ZodType<T>,
    options: RequestOptions,
  ): Promise<T> {
    let deadline = performance.now() + (options.timeoutMs ?? timeoutMs)
    const { group } = options
    const isSend = method.startsWith('eth_send')
    // A refused batch is sent again in parts, which must never happen to a transaction.
    const alone = isSend || options.alone === true
    const question = Array.isArray(params) && !group && READS.test(method) && JSON.stringify([method, params])
    const standings = lineUp().slice(0, options.oneUrl ? 1 : undefined)
    for (let next = standings[0]; next; next = await waitForNext(standings, deadline, closing.signal)) {
      const { endpoint } = next
      const untried = standings.filter((standing) => standing.failures === 0).length
      const left = (): number => Math.max(deadline - performance.now(), 1)
      // An endpoint that hangs must leave time for those behind it.
      const share = (): number => left() / Math.max(untried, 1)
      let sent = false
      try {
        if (isSend) await endpoint.checkChain(share())
        sent = true
        const [allowed, queuedAt] = [options.retry === false ? left() : share(), performance.now()]
        // A shared call ends at its first caller's deadline, so only those with similar ones share it.
        const key = question ? `${Math.round(allowed / 1000)} ${question}` : undefined
        const turn = await endpoint.queue.turn({ key, group })
        deadline += performance.now() - queuedAt
        const exchange = {
          method,
          params: Array.isArray(params) ? params : params(),
          timeoutMs: allowed,
          alone,
          group,
        }
        return await endpoint.call(turn, exchange, schema)
      } catch (error) {
        if (!(error instanceof RpcError) || FINAL.includes(error.kind)) throw error
        const lagTries = error.kind === 'lagging' ? options.lagTries : undefined
        // What is sent only once reaches a URL with more history only if this one goes last.
        if (error.kind === 'unsupported' ? options.retry === false && isPruned(error) : !lagTries)
          benchedUntil.set(endpoint, performance.now() + BENCH_MS)
        if (sent && options.retry === false) throw error
        next.error = error
        next.tries = lagTries ?? error.tries
        next.readyAt = performance.now() + backoffMs(error, ++next.failures)
      }
    }
    // One that was only too busy to answer may keep what the others have dropped.
    const busy = standings.find(({ error }) => options.lagTries && error?.kind === 'rate-limited')
    throw busy?.error ?? mostTelling(standings)
  }

  function close(): void {
    closing.abort()
    for (const endpoint of endpoints) endpoint.close()
  }

  const perSecond = (): number | undefined => lineUp()[0]?.endpoint.queue.perSecond()
  const origins = endpoints.map(({ origin }) => origin)
  const lengthOf = (priority: Priority): number =>
    endpoints.reduce((total, { queue }) => total + queue.lengthOf(priority), 0)
  const queued = (): Record<string, number> =>
    Object.fromEntries((Object.keys(SHARES) as Priority[]).map((priority) => [priority, lengthOf(priority)]))
  return { request, perSecond, queued, origin: origins[0] as string, origins, close }
}

/** The wait after a request's nth failure: doubling, with jitter, and no less than the node asked for. */
export function backoffMs(error: RpcError, failures: number): number {
  const ceiling = Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), LONGEST_BACKOFF_MS)
  return error.retryAfterMs + ceiling * (0.5 + Math.random() / 2)
}

function openEndpoints(urls: string[], chainId: number | undefined): Endpoint[] {
  if (urls.length === 0) throw new InputError('interlock.json: rpcUrl', 'is missing', "add a node's URL")
  const parsed = urls.map((url, at) =>
    parseNodeUrl(url, `interlock.json: ${at === 0 ? 'rpcUrl' : `fallbackRpcUrls[${at - 1}]`}`),
  )
  const scrub = createScrubber(parsed)
  return parsed.map((url, at) => createEndpoint(url, { chainId, isFallback: at > 0, scrub }))
}

/** Waits for the endpoint that can be tried soonest. There is none once tries or time have run out. */
async function waitForNext(
  standings: Standing[],
  deadline: number,
  signal: AbortSignal,
): Promise<Standing | undefined> {
  const [next] = standings
    .filter(({ failures, tries }) => failures < tries)
    .sort((a, b) => a.readyAt - b.readyAt)
  const now = performance.now()
  // A last try with no time to answer would hide the real fault behind a timeout.
  if (!next || Math.max(next.readyAt, now) + FIRST_BACKOFF_MS > deadline) return undefined
  return sleep(Math.max(next.readyAt - now, 0), next, { signal }).catch((error) => {
    if (signal.aborted) return undefined
    throw error
  })
}

/** A node that answered says more than one that is down. */
function mostTelling(standings: Standing[]): RpcError | undefined {
  const errors = standings.flatMap((standing) => standing.error ?? [])
  return errors.find((error) => error.kind !== 'unreachable') ?? errors[0]
}
