import { z } from 'zod'
import { printable, wireAddress, wireWord } from '../../base/index.ts'
import type { Attempt } from '../../model/index.ts'
import { isThrottled, problemOf, type Reply, rejectionOf } from './reply.ts'

/** How long KeeperHub asks a client to stay away after too many executions at once. */
const BACK_OFF_MS = 30_000

const reportSchema = z.object({
  status: z.string(),
  hash: wireWord.optional(),
  error: z.string().optional(),
  /** Who made the call, by KeeperHub's own trace. */
  caller: wireAddress.optional(),
})

/** What a later process must know of an attempt, above all whether its key may be sent again. */
const memoSchema = z.object({
  revision: z.number(),
  /** Sends that KeeperHub may have acted on. Raised before each send, lowered if it is turned away. */
  sends: z.number(),
  sentAt: z.number(),
  notBefore: z.number().optional(),
  /** KeeperHub has answered for this key. A failure may have freed it since, so it never goes again. */
  isSpent: z.boolean().optional(),
  executionId: z.string().optional(),
  report: reportSchema.optional(),
  /** The status tool gave the report, and it will not change. */
  isFinal: z.boolean().optional(),
  /** Why the last send was turned away. */
  rejection: z.object({ code: z.string(), reason: z.string() }).optional(),
})

/** See `memoSchema`. */
export type Memo = z.infer<typeof memoSchema>

/** An attempt's stored memo. One that has never been sent has none yet. */
export function memoOf({ memo }: Attempt): Memo {
  return memo == null ? { revision: 0, sends: 0, sentAt: 0 } : memoSchema.parse(memo)
}

const optional = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined)

const executionSchema = z.object({
  executionId: z.string().regex(/^[\w-]{1,100}$/),
  status: z.string(),
  transactionHash: optional(wireWord),
  error: optional(z.string()),
  receipts: optional(z.array(z.object({ hash: wireWord }))),
  result: optional(z.object({ executedCall: z.object({ from: wireAddress }) })),
})

const conflictSchema = z.object({ code: z.literal('idempotency_conflict') })

/** The memo once a send has been answered, or the same memo if the answer settles nothing. */
export function afterSend(memo: Memo, reply: Reply, now: number): Memo {
  if (reply.status === 200) {
    const execution = readExecution(reply)
    // Even a success of unknown shape means that the key was used.
    return { ...memo, ...execution, isSpent: true }
  }
  if (conflictSchema.safeParse(reply.body).success) return { ...memo, isSpent: true }
  const rejection = rejectionOf(reply)
  if (!rejection && !isThrottled(reply)) return memo
  const isCrowded = rejection !== undefined || problemOf(reply).startsWith('Too many concurrent')
  const waitMs = reply.retryAfterMs ?? (isCrowded ? BACK_OFF_MS : 0)
  return { ...memo, sends: memo.sends - 1, rejection, notBefore: now + Math.min(waitMs, 2 * BACK_OFF_MS) }
}

/** The memo after the status tool's answer. */
export function afterPoll(memo: Memo, reply: Reply): Memo {
  const execution = reply.status === 200 ? readExecution(reply) : undefined
  if (!execution || execution.executionId !== memo.executionId) return memo
  const { status, hash = memo.report?.hash } = execution.report
  return { ...memo, report: { ...execution.report, hash }, isFinal: ['completed', 'failed'].includes(status) }
}

/**
 * Whether a failure comes before any signature, on every send of these arguments. Other failures without a
 * hash prove nothing: KeeperHub has reported them, and even a lack of funds, after a broadcast.
 */
export function failedUnsigned({ report, isFinal }: Memo): boolean {
  if (!isFinal || report?.status !== 'failed' || report.hash) return false
  return /^(Invalid function arguments:|Stablecoin )/.test(report.error ?? '')
}

function readExecution(
  reply: Reply,
): { executionId: string; report: NonNullable<Memo['report']> } | undefined {
  const execution = executionSchema.safeParse(reply.body).data
  if (!execution) return undefined
  const report = {
    status: printable(execution.status, 40),
    hash: execution.transactionHash ?? execution.receipts?.at(-1)?.hash,
    error: execution.error && printable(execution.error),
    caller: execution.result?.executedCall.from,
  }
  return { executionId: execution.executionId, report }
}
