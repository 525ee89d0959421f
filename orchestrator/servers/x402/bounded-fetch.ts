import { lookup } from 'node:dns/promises'
import { once } from 'node:events'
import { request as httpRequest, type IncomingMessage } from 'node:http'
import { request as httpsRequest } from 'node:https'
import { readUpTo, within } from '../../base/index.ts'
import { messageOf, Refusal } from '../../model/index.ts'
import { assertNoNode, assertReachable, hostOf } from './addresses.ts'

/** For one request, from the look-up of its host to its last byte. */
const TIMEOUT_MS = 30_000

/** The most that is read of a body. */
export const MAX_BODY_BYTES = 64_000

/** An answer. `isCut` says that its body went on past the limit. */
export type Fetched = { status: number; headers: Headers; body: Buffer; isCut: boolean }

/** Where a request may go, and when it is given up. `nodes` are the origins of the gate's own. */
export type Bounds = {
  hosts: readonly string[]
  nodes: readonly string[]
  signal: AbortSignal
  timeoutMs?: number
}

/** Makes one request, to addresses that have been checked. It follows no redirect, and throws only a `Refusal`. */
export async function boundedFetch(
  request: Request,
  { timeoutMs = TIMEOUT_MS, ...bounds }: Bounds,
): Promise<Fetched> {
  const url = new URL(request.url)
  const done = new AbortController()
  const signal = AbortSignal.any([bounds.signal, done.signal])
  try {
    return await within(timeoutMs, exchange(request, { ...bounds, signal }), () => {
      throw new Error(`it took more than ${timeoutMs / 1000} s`)
    })
  } catch (error) {
    if (error instanceof Refusal) throw error
    const why = (error as NodeJS.ErrnoException).code ?? messageOf(error)
    throw new Refusal('FETCH_FAILED', `${url.host} gave no whole answer (${why})`, { retryable: true })
  } finally {
    done.abort()
  }
}

async function exchange(request: Request, { hosts, nodes, signal }: Bounds): Promise<Fetched> {
  const url = new URL(request.url)
  const found = await lookup(hostOf(url), { all: true })
  for (const { address } of found) {
    assertReachable(hosts, url, address)
    assertNoNode(nodes, url, address)
  }
  const payload = request.body ? Buffer.from(await request.arrayBuffer()) : undefined
  signal.throwIfAborted()
  const sent = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
    method: request.method,
    headers: { ...Object.fromEntries(request.headers), ...(payload && { 'content-length': payload.length }) },
    agent: false,
    maxHeaderSize: MAX_BODY_BYTES,
    signal,
    // A second look-up could give another address than the one that was checked.
    lookup: (_, { all }, answer) =>
      all ? answer(null, found) : answer(null, found[0]?.address ?? '', found[0]?.family),
  })
  // Once the answer has begun, a failure shows in reading it.
  sent.on('error', () => {})
  const [response] = (await once(sent.end(payload), 'response')) as [IncomingMessage]
  const { bytes: body, isCut } = await readUpTo(response, MAX_BODY_BYTES)
  return {
    status: response.statusCode ?? 0,
    headers: new Headers(
      Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]),
    ),
    body,
    isCut,
  }
}
