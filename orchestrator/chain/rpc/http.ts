import http from 'node:http'
import type { Fault } from './error.ts'
import { basicCredentials } from './node-url.ts'

const MAX_BODY_BYTES = 16 * 1024 * 1024
/** A call tree at the EVM's greatest depth, 1,024 frames, nests twice that. */
const MAX_NESTING = 2_100
const MAX_SOCKETS = 64
/** Below the minute after which load balancers commonly drop an idle connection. */
const IDLE_SOCKET_MS = 30_000
/** After these, the same address may well answer a moment later. */
const PASSING_ERRORS = ['ECONNRESET', 'EPIPE', 'EAI_AGAIN', 'ETIMEDOUT']

/** An HTTP answer. `json` is undefined when the body is not JSON. */
export type HttpAnswer = { status: number; json: unknown; retryAfterMs: number | undefined }

/** Posts JSON to one URL. A failure is returned, never thrown. */
export type Poster = { post(body: string, timeoutMs: number): Promise<HttpAnswer | Fault>; close(): void }

/** Keeps connections to a node open, without keeping the process alive. */
export function createPoster(url: URL): Poster {
  // Loading TLS would slow the start of every command on a local node.
  const client = url.protocol === 'https:' ? process.getBuiltinModule('node:https') : http
  const agent = new client.Agent({ keepAlive: true, maxSockets: MAX_SOCKETS, timeout: IDLE_SOCKET_MS })
  const credentials = basicCredentials(url)
  const target = url.origin + url.pathname + url.search
  const headers = {
    'content-type': 'application/json',
    'user-agent': 'interlock',
    ...(credentials && { authorization: `Basic ${credentials}` }),
  }
  const open = new Set<(fault: Fault) => void>()

  function post(body: string, timeoutMs: number): Promise<HttpAnswer | Fault> {
    return new Promise((resolve) => {
      const request = client.request(target, { method: 'POST', agent, headers })
      const timer = setTimeout(() => abort(timeoutFault(timeoutMs)), timeoutMs)
      function finish(outcome: HttpAnswer | Fault): void {
        clearTimeout(timer)
        open.delete(abort)
        resolve(outcome)
      }
      function abort(fault: Fault): void {
        finish(fault)
        request.destroy()
      }
      open.add(abort)
      request.on('error', (error) => finish(networkFault(error)))
      request.on('response', (response) => readBody(response, finish, abort))
      request.end(body)
    })
  }

  function close(): void {
    for (const abort of open) abort(CLOSED)
    agent.destroy()
  }

  return { post, close }
}

/** The fault of a request made, or still open, after `close`. */
export const CLOSED: Fault = { kind: 'unreachable', nodeMessage: 'the connection was closed', tries: 1 }

/** The fault of a request that was given up after this long. */
export function timeoutFault(timeoutMs: number): Fault {
  return { kind: 'timeout', nodeMessage: `no answer in ${Math.round(timeoutMs)} ms` }
}

function readBody(
  response: http.IncomingMessage,
  finish: (outcome: HttpAnswer | Fault) => void,
  abort: (fault: Fault) => void,
): void {
  const tooLarge: Fault = { kind: 'too-large', nodeMessage: `over ${MAX_BODY_BYTES / 1024 / 1024} MB` }
  const chunks: Buffer[] = []
  let size = 0
  response.on('error', (error) => finish(networkFault(error)))
  response.on('data', (chunk: Buffer) => {
    size += chunk.length
    if (size > MAX_BODY_BYTES) abort(tooLarge)
    else chunks.push(chunk)
  })
  response.on('end', () => {
    const body = Buffer.concat(chunks)
    if (nestsTooDeep(body))
      return finish({ kind: 'too-large', nodeMessage: `nested over ${MAX_NESTING} deep` })
    const retryAfterMs = parseRetryAfter(response.headers['retry-after'])
    finish({ status: response.statusCode ?? 0, json: parseJson(body), retryAfterMs })
  })
  if (Number(response.headers['content-length']) > MAX_BODY_BYTES) abort(tooLarge)
}

function networkFault({ code = 'network error' }: NodeJS.ErrnoException): Fault {
  return { kind: 'unreachable', nodeMessage: code, tries: PASSING_ERRORS.includes(code) ? undefined : 2 }
}

function parseRetryAfter(header = ''): number | undefined {
  const waitMs = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()
  return waitMs > 0 ? waitMs : undefined
}

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString())
  } catch {
    return undefined
  }
}

const [QUOTE, BACKSLASH, OPEN_LIST, OPEN_OBJECT, CLOSE_LIST, CLOSE_OBJECT] = Buffer.from('"\\[{]}')

function nestsTooDeep(body: Buffer): boolean {
  let depth = 0
  let inString = false
  for (let at = 0; at < body.length && depth <= MAX_NESTING; at++) {
    const byte = body[at]
    if (byte === QUOTE) inString = !inString
    else if (inString) at += byte === BACKSLASH ? 1 : 0
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--
  }
  return depth > MAX_NESTING
}
