import { z } from 'zod'
import type { Fault } from './error.ts'
import { batchLimitOf, faultOfError, faultOfStatus, type NodeError, nodeErrorSchema } from './faults.ts'
import { CLOSED, createPoster, type HttpAnswer } from './http.ts'

/** The limit of Base's public endpoints. */
const MAX_BATCH = 10

/** One try of one request. Those of a `group` go in the same batch where there are batches. */
export type Exchange = {
  method: string
  params: unknown[]
  timeoutMs: number
  alone: boolean
  group?: object
}

/** A node's result, still unchecked, or why there is none. */
export type Outcome = { result: unknown } | Fault

/** Sends requests to one URL, together where it can. */
export type Batcher = { send(exchange: Exchange): Promise<Outcome>; close(): void }

type Member = {
  id: number
  method: string
  group?: object
  json: string
  deadline: number
  settle(outcome: Outcome): void
}

const replySchema = z.object({
  id: z.unknown().optional(),
  result: z.unknown().optional(),
  error: nodeErrorSchema.nullish(),
})
type Reply = z.infer<typeof replySchema>

/** Gathers the requests of one turn of the event loop into concurrent batches of a size the provider takes. */
export function createBatcher(url: URL): Batcher {
  const poster = createPoster(url)
  const queue: Member[] = []
  let limit = MAX_BATCH
  let lastId = 0
  let closed = false

  function send({ method, params, timeoutMs, alone, group }: Exchange): Promise<Outcome> {
    return new Promise((settle) => {
      const id = ++lastId
      const json = JSON.stringify({ jsonrpc: '2.0', id, method, params })
      const member = { id, method, group, json, deadline: performance.now() + timeoutMs, settle }
      if (alone) dispatch([member], 1)
      else if (queue.push(member) === 1) setImmediate(flush)
    })
  }

  function flush(): void {
    dispatch(queue.splice(0), limit)
  }

  function dispatch(members: Member[], size: number): void {
    const sorted = [
      ...new Set(
        members.flatMap((one) => (one.group ? members.filter(({ group }) => group === one.group) : one)),
      ),
    ]
    while (sorted.length > 0) {
      const { group } = sorted[size] ?? {}
      const start = group ? sorted.findIndex((member) => member.group === group) : 0
      void exchange(sorted.splice(0, start || size))
    }
  }

  async function exchange(members: Member[]): Promise<void> {
    const body = members.map((member) => member.json).join(',')
    const timeoutMs = Math.max(...members.map((member) => member.deadline)) - performance.now()
    const batched = members.length > 1
    const answer = closed ? CLOSED : await poster.post(batched ? `[${body}]` : body, Math.max(timeoutMs, 1))
    if ('kind' in answer) {
      // One member's flood must not fail its neighbours.
      if (batched && answer.kind === 'too-large') return dispatch(members, 1)
      for (const member of members) member.settle(answer)
      return
    }
    const replies = repliesOf(answer.json, members.length)
    const resend = batched ? resendingOf(answer, replies, members.length) : undefined
    if (resend?.learn) limit = Math.min(limit, resend.size)
    const again: Member[] = []
    for (const member of members) {
      const outcome = outcomeOf(member, replies, answer)
      if (resend && 'kind' in outcome) again.push(member)
      else member.settle(outcome)
    }
    if (resend) dispatch(again, resend.size)
  }

  function close(): void {
    closed = true
    poster.close()
  }

  return { send, close }
}

function repliesOf(json: unknown, asked: number): Reply[] {
  const items: unknown[] = Array.isArray(json) ? json : [json]
  return items.length > 2 * asked ? [] : items.flatMap((item) => replySchema.safeParse(item).data ?? [])
}

/** If a batch failed for being a batch: the size to send it in again, and whether that is the provider's limit. */
function resendingOf(
  { json, status }: HttpAnswer,
  replies: Reply[],
  size: number,
): { size: number; learn: boolean } | undefined {
  const errors = replies.flatMap((reply) => reply.error ?? [])
  const stated = errors.map((error) => batchLimitOf(error, size)).find((limit) => limit !== undefined)
  if (stated !== undefined) return { size: stated, learn: true }
  if (Array.isArray(json)) return undefined
  const { kind } = faultOf(errors[0], '', status)
  if (kind === 'rate-limited' || kind === 'timeout' || (kind === 'unreachable' && status !== 400))
    return undefined
  // One answer for many requests does not say whose it is, so each is asked alone.
  const unreadable = errors[0]?.code === -32600 || errors[0]?.code === -32700
  return { size: 1, learn: kind === 'rejected' && unreadable }
}

function outcomeOf(member: Member, replies: Reply[], { status, retryAfterMs }: HttpAnswer): Outcome {
  const own = replies.filter((reply) => reply.id === member.id)
  if (own.length > 1) return { kind: 'malformed', nodeMessage: 'two answers with one id' }
  const [reply] = own
  if (reply && !reply.error && reply.result !== undefined) return { result: reply.result }
  // Gateways refuse a whole request with one error, under no id or any.
  const error = reply ? reply.error : replies.length === 1 ? replies[0]?.error : undefined
  const fault = faultOf(error, member.method, status)
  if (!reply && fault.kind === 'rejected' && replies[0]?.id != null) return faultOfStatus(200, member.method)
  return { ...fault, retryAfterMs }
}

function faultOf(error: NodeError | null | undefined, method: string, status: number): Fault {
  return error ? faultOfError(error, method, status) : faultOfStatus(status, method)
}
