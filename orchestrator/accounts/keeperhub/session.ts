import { randomUUID } from 'node:crypto'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js'
import { isLoopback, readUpTo } from '../../base/index.ts'
import { InputError } from '../../model/index.ts'

const MAX_REPLY_BYTES = 8_000_000

/** Where KeeperHub is, and the organisation's key. */
export type Endpoint = { url: string; apiKey: string }

/** An answer outside 2xx from the MCP endpoint itself. The SDK's own error drops `Retry-After`. */
export class HttpFailure extends Error {
  readonly status: number
  readonly retryAfterMs: number | undefined

  constructor(response: Response, text: string) {
    super(text)
    this.status = response.status
    const seconds = response.headers.get('retry-after') ?? ''
    this.retryAfterMs = /^\d+$/.test(seconds) ? Number(seconds) * 1000 : undefined
  }
}

/**
 * Clients that connect with one key in the same second share a session, in which KeeperHub routes each reply by its
 * request's id. The SDK counts those from 0, so here they get a prefix that no other client has.
 */
class SharedSessionTransport extends StreamableHTTPClientTransport {
  readonly #prefix = `${randomUUID()}:`

  override start(): Promise<void> {
    const deliver = this.onmessage
    this.onmessage = (message) => {
      if ('method' in message) deliver?.(message)
      else if (typeof message.id === 'string' && message.id.startsWith(this.#prefix))
        deliver?.({ ...message, id: Number(message.id.slice(this.#prefix.length)) })
    }
    return super.start()
  }

  override send(...[messages, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    return super.send(
      Array.isArray(messages) ? messages.map((message) => this.#prefixed(message)) : this.#prefixed(messages),
      options,
    )
  }

  #prefixed(message: JSONRPCMessage): JSONRPCMessage {
    if (!('method' in message)) return message
    if ('id' in message) return { ...message, id: `${this.#prefix}${message.id}` }
    if (message.method !== 'notifications/cancelled') return message
    return {
      ...message,
      params: { ...message.params, requestId: `${this.#prefix}${message.params?.requestId}` },
    }
  }
}

/** Throws an `InputError` unless a key can be sent to this URL in safety. */
export function assertPrivateUrl(url: string): void {
  const parsed = URL.canParse(url) ? new URL(url) : undefined
  const isPrivate = parsed?.protocol === 'https:' || (parsed?.protocol === 'http:' && isLoopback(parsed))
  if (!parsed || !isPrivate || parsed.username || parsed.password) {
    throw new InputError(
      'interlock.json: executor.url',
      'expected an https URL with no user name or password',
      'Plain http would expose the API key, so it is accepted for loopback only.',
    )
  }
}

/** The error for a key that cannot work. */
export function badKey(problem: string): InputError {
  return new InputError(
    'KEEPERHUB_API_KEY',
    problem,
    'Use an organisation key (kh_…), not a webhook key (wfb_…).',
  )
}

/** Starts an MCP session, unless the key is malformed. `client.close()` aborts the handshake and every request in flight. */
export function openSession(
  { url, apiKey }: Endpoint,
  { timeoutMs, onRequest }: { timeoutMs: number; onRequest(): void },
): { client: Client; opened: Promise<void> } {
  if (!/^[\w.~+/=-]{8,4096}$/.test(apiKey)) throw badKey('it is empty or is not a key')
  const client = new Client({ name: 'interlock', version: '1' })
  const transport = new SharedSessionTransport(new URL(url), {
    requestInit: { headers: { authorization: `Bearer ${apiKey}` } },
    async fetch(input, init) {
      // The SDK would open an event stream, on which KeeperHub sends nothing.
      if (init?.method === 'GET') return new Response(null, { status: 405 })
      onRequest()
      const response = await fetch(input, { ...init, redirect: 'error' })
      const text = await readBounded(response)
      if (!response.ok) throw new HttpFailure(response, text)
      return new Response(text || null, response)
    },
  })
  const deadline = setTimeout(() => void client.close(), timeoutMs)
  const opened = client
    .connect(transport)
    .then(() => {
      // A bad key still gets a 200 for `initialize`, only without a session.
      if (!transport.sessionId) throw badKey('KeeperHub does not accept it')
    })
    .finally(() => clearTimeout(deadline))
  return { client, opened }
}

async function readBounded(response: Response): Promise<string> {
  const { bytes, isCut } = await readUpTo(response.body, MAX_REPLY_BYTES)
  if (isCut) throw new Error(`the reply is longer than ${MAX_REPLY_BYTES} bytes`)
  return bytes.toString()
}
