import { once } from 'node:events'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  type Backend,
  type Call,
  type Faults,
  OVER_RATE,
  pickBackend,
  type Reply,
  refusalOf,
  replyUnder,
} from './faults.ts'

export type { Call, Faults }

/** A provider in front of anvil. */
export type RpcProxy = {
  url: string
  /** Read at each request, so a test may change or replace it at any time. */
  faults: Faults
  /** Every call received, batch members and refused ones included. */
  calls: Call[]
  /** How many of them were over `perSecond`. */
  overRate: number
  /** The number of calls in each HTTP request. */
  batches: number[]
  /** The longest chain of requests in which each began after the one before was answered. Set `delayMs` to count. */
  roundTrips: number
  /** Forgets the record so far. */
  reset(): void
  close(): Promise<void>
}

type Envelope = Call & { id: unknown }
type Answer = { status: number; body: unknown; headers?: Record<string, string> }

/** Any free port by default. A proxy that runs for days must not be `isRecording`, since the record only grows. */
export type ProxyOptions = { port?: number; isRecording?: boolean }

/** Starts a loopback proxy that plays the limits and failures of real providers. */
export async function startProxy(
  upstreamUrl: string,
  faults: Faults = {},
  { port = 0, isRecording = true }: ProxyOptions = {},
): Promise<RpcProxy> {
  let answeredTrips = 0
  let servedAt: number[] = []

  function isOverRate(): boolean {
    const { perSecond } = proxy.faults
    if (perSecond === undefined) return false
    const now = performance.now()
    servedAt = servedAt.filter((at) => now - at < 1000)
    const isOver = servedAt.length >= perSecond
    if (isOver) proxy.overRate++
    else servedAt.push(now)
    return isOver
  }

  async function forward({ method, params }: Call): Promise<Reply> {
    const post = request(upstreamUrl, { method: 'POST', headers: { 'content-type': 'application/json' } })
    post.end(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }))
    const [response] = await once(post, 'response')
    const { result, error } = (await json(response)) as Reply
    return error ? { error } : { result }
  }

  async function replyTo({ method, params = [] }: Envelope, backend: Backend): Promise<Reply | 'drop'> {
    if (isOverRate()) return { error: OVER_RATE, status: 429 }
    const call = { method, params }
    const faulty = (changed = call): Promise<Reply> => replyUnder(proxy.faults, backend, changed, forward)
    return (await proxy.faults.intercept?.(call, faulty)) ?? faulty()
  }

  async function answer(body: Envelope | Envelope[]): Promise<Answer | 'drop'> {
    const members = [body].flat()
    if (isRecording) {
      proxy.calls.push(...members.map(({ method, params = [] }) => ({ method, params })))
      proxy.batches.push(members.length)
    }
    const { delayMs } = proxy.faults
    if (delayMs) await sleep(typeof delayMs === 'number' ? delayMs : delayMs())
    const refusal = refusalOf(proxy.faults, Array.isArray(body) ? body.length : undefined)
    if (refusal) return { ...refusal, body: { jsonrpc: '2.0', id: null, error: refusal.error } }
    const backend = pickBackend(proxy.faults, forward)
    const replies = await Promise.all(members.map((member) => replyTo(member, backend)))
    if (!replies.every((reply) => reply !== 'drop')) return 'drop'
    const bodies = replies.map(({ result, error }, at) => ({
      jsonrpc: '2.0',
      id: members[at]?.id,
      result,
      error,
    }))
    // JSON-RPC promises no order, and a client that relies on one should fail here.
    if (Array.isArray(body)) return { status: 200, body: bodies.reverse() }
    return { status: replies[0]?.status ?? 200, body: bodies[0] }
  }

  const server = createServer(async (incoming, response) => {
    const trip = answeredTrips + 1
    proxy.roundTrips = Math.max(proxy.roundTrips, trip)
    const outcome = await json(incoming)
      .then((body) => answer(body as Envelope | Envelope[]))
      .catch((error): Answer => ({ status: 502, body: { error: `bad gateway: ${error}` } }))
    answeredTrips = Math.min(Math.max(answeredTrips, trip), proxy.roundTrips)
    if (outcome === 'drop') return void response.destroy()
    response.writeHead(outcome.status, { 'content-type': 'application/json', ...outcome.headers })
    response.end(JSON.stringify(outcome.body))
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')

  const proxy: RpcProxy = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    faults,
    calls: [],
    overRate: 0,
    batches: [],
    roundTrips: 0,
    reset() {
      Object.assign(proxy, { calls: [], overRate: 0, batches: [], roundTrips: 0 })
      answeredTrips = 0
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve())
        server.closeAllConnections()
      }),
  }
  return proxy
}
