import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { type Json, printable } from '../../base/index.ts'
import { InputError, InterlockError } from '../../model/index.ts'
import { createPacer } from './pacer.ts'
import { isThrottled, parseBody, parseReply, type Reply } from './reply.ts'
import { assertPrivateUrl, badKey, type Endpoint, HttpFailure, openSession } from './session.ts'
import type { Timing } from './timing.ts'

const resultSchema = z.object({
  isError: z.boolean().default(false),
  content: z.tuple([z.object({ text: z.string() })], z.unknown()),
})
const lostSessionSchema = z.object({ error: z.object({ code: z.literal([-32001, -32002, -32003]) }) })

/** KeeperHub's tools, behind sessions and rate limits. Nothing it returns or throws holds the API key. */
export type KeeperHubClient = {
  /** Opens a session if there is none. An `InputError` means that the key is bad. */
  connect(): Promise<void>
  /** Calls a tool. A throw leaves it unknown whether KeeperHub acted. */
  call(tool: string, args: Record<string, Json | undefined>, timeoutMs?: number): Promise<Reply>
  /** Like `call`, but tries again after a short rate limit. For tools that change nothing. */
  read(tool: string, args: Record<string, Json | undefined>): Promise<Reply>
  /** Whether half of this minute's requests are left. Polls must not crowd out writes. */
  hasRoom(): boolean
  /** Aborts everything in flight. */
  close(): Promise<void>
}

/** A client that connects on first use, and needs no key before. Throws an `InputError` for an unsafe URL. */
export function createKeeperHubClient(endpoint: Endpoint, timing: Timing): KeeperHubClient {
  assertPrivateUrl(endpoint.url)
  type Session = ReturnType<typeof openSession>
  const pacer = createPacer(timing.requestsPerMinute)
  const closing = new AbortController()
  // An expired session may still be waiting on a write, so it is kept until `close`.
  const sessions = new Set<Session>()
  let current: Session | undefined

  const redact = (text: string): string => text.replaceAll(endpoint.apiKey, '<api key>')

  function retire(session: Session): void {
    if (current === session) current = undefined
  }

  async function connected(): Promise<Session> {
    closing.signal.throwIfAborted()
    current ??= openSession(endpoint, { timeoutMs: timing.requestMs, onRequest: pacer.count })
    const session = current
    sessions.add(session)
    await session.opened.catch((error: unknown) => {
      retire(session)
      sessions.delete(session)
      throw error
    })
    return session
  }

  async function exchange(name: string, args: Record<string, unknown>, timeout: number): Promise<Reply> {
    for (let isRenewed = false; ; isRenewed = true) {
      const session = await connected()
      try {
        const result = await session.client.callTool({ name, arguments: args }, undefined, { timeout })
        const { content, isError } = resultSchema.parse(result)
        return parseReply(content[0].text, isError)
      } catch (error) {
        if (!isLostSession(error)) throw error
        retire(session)
        if (isRenewed) throw error
      }
    }
  }

  function toReply(error: unknown): Reply {
    // Any other status may come from a gateway that has already passed the request on.
    if (!(error instanceof HttpFailure) || ![401, 429].includes(error.status)) throw toError(error)
    return { status: error.status, body: parseBody(error.message), retryAfterMs: error.retryAfterMs }
  }

  function toError(error: unknown): Error {
    if (error instanceof InputError) return error
    const { message, cause } = error instanceof Error ? error : new Error(String(error))
    const status = error instanceof HttpFailure ? `HTTP ${error.status} ` : ''
    const detail = cause instanceof Error ? ` (${cause.message})` : ''
    // No `cause`: it could carry the key.
    const problem = printable(redact(`${status}${JSON.stringify(parseBody(message))}${detail}`))
    return new InterlockError('KEEPERHUB_UNREACHABLE', `KeeperHub gave no usable answer: ${problem}`)
  }

  const call: KeeperHubClient['call'] = async (tool, args, timeoutMs = timing.requestMs) => {
    const patientUntil = Date.now() + timing.patienceMs
    for (let waitMs = pacer.waitMs(); waitMs > 0; waitMs = pacer.waitMs()) {
      if (Date.now() + waitMs > patientUntil) {
        return { status: 429, body: "held back to stay under KeeperHub's rate limit", retryAfterMs: waitMs }
      }
      await sleep(waitMs, undefined, { signal: closing.signal })
    }
    const reply = await exchange(tool, args, timeoutMs).catch(toReply)
    if (isThrottled(reply)) pacer.pause(reply.retryAfterMs ?? timing.pollMs)
    return { ...reply, body: JSON.parse(redact(JSON.stringify(reply.body))) }
  }

  return {
    call,
    async connect() {
      await connected().catch((error: unknown) => {
        const isBadKey = error instanceof HttpFailure && error.status === 401
        throw isBadKey ? badKey('KeeperHub does not accept it') : toError(error)
      })
    },
    async read(tool, args) {
      let reply = await call(tool, args)
      for (let retries = 0; retries < 2 && isThrottled(reply); retries++) reply = await call(tool, args)
      return reply
    },
    hasRoom: () => pacer.waitMs(0.5) === 0,
    async close() {
      closing.abort()
      await Promise.all([...sessions].map(({ client }) => client.close()))
    },
  }
}

function isLostSession(error: unknown): boolean {
  return error instanceof HttpFailure && lostSessionSchema.safeParse(parseBody(error.message)).success
}
