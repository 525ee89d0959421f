import { z } from 'zod'
import { type Json, printable } from '../../base/index.ts'
import type { Code } from '../../model/index.ts'

/** A tool's answer with the framing taken off. `status` is the REST status; every success reads 200. */
export type Reply = { status: number; body: Json; retryAfterMs?: number }

const FAILURE = /^API call failed: (\d{3})(.*?)(?: - (.*))?$/s
const MAX_DEPTH = 24

const problemSchema = z.object({ error: z.string(), code: z.string().nullish() })

/** Reads a tool result's text. An error of unknown shape gets status 500, which proves nothing. */
export function parseReply(text: string, isError: boolean): Reply {
  if (!isError) return { status: 200, body: parseBody(text) }
  // Prose may follow the first line.
  const failure = FAILURE.exec(text.split('\n', 1)[0] ?? '')
  if (failure) {
    const seconds = /Retry-After: (\d+)s/.exec(failure[2] ?? '')?.[1]
    const reply = { status: Number(failure[1]), body: parseBody(failure[3] ?? '') }
    return seconds ? { ...reply, retryAfterMs: Number(seconds) * 1000 } : reply
  }
  if (text.startsWith('MCP error -32602: Input validation error')) return { status: 400, body: text }
  const body = parseBody(text)
  return { status: problemSchema.safeParse(body).data?.error === 'insufficient_scope' ? 403 : 500, body }
}

/** A body as JSON, or as the text it is. */
export function parseBody(text: string): Json {
  try {
    const body: Json = JSON.parse(text)
    return isDeeperThan(MAX_DEPTH, body) ? text : body
  } catch {
    return text
  }
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false
  return depth === 0 || Object.values(value).some((item) => isDeeperThan(depth - 1, item))
}

/** What a reply complains of, as one printable line. */
export function problemOf({ body }: Reply): string {
  const text = typeof body === 'string' ? body : JSON.stringify(body)
  return printable(problemSchema.safeParse(body).data?.error ?? text)
}

/** Whether a reply is a limit that passes by itself. The monthly quota is a 429 too, and does not. */
export function isThrottled(reply: Reply): boolean {
  return reply.status === 429 && !problemOf(reply).startsWith('Monthly')
}

/** Why KeeperHub turned a request away before acting on it, or nothing if the reply does not prove that. */
export function rejectionOf(reply: Reply): { code: Code; reason: string } | undefined {
  if (![400, 401, 403, 422, 429].includes(reply.status) || isThrottled(reply)) return undefined
  const problem = problemOf(reply)
  if (reply.status === 401 || problem === 'insufficient_scope') {
    return { code: 'KEEPERHUB_KEY', reason: `KeeperHub does not accept KEEPERHUB_API_KEY here: ${problem}` }
  }
  const isLimit = reply.status === 429 || problem.startsWith('Daily spending cap')
  return { code: isLimit ? 'KEEPERHUB_LIMIT' : 'KEEPERHUB_REFUSED', reason: `KeeperHub refused: ${problem}` }
}
