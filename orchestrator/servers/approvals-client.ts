import { z } from 'zod'
import { printable } from '../base/index.ts'
import { parseNodeUrl } from '../chain/index.ts'
import {
  type ApprovalRequest,
  approvalRequestSchema,
  type Decision,
  decisionSchema,
  foreignCode,
  InputError,
  InterlockError,
  messageOf,
  Refusal,
} from '../model/index.ts'
import type { Approval } from '../owner/index.ts'

/** The last approval runs the whole gate, and waits for the chain. */
const TIMEOUT_MS = 120_000

const failureSchema = z.object({
  error: z.object({ code: z.string(), message: z.string(), hint: z.string().optional() }),
})

/** The approval routes of an `interlock serve` elsewhere. */
export type RemoteApprovals = {
  request(id: string): Promise<ApprovalRequest>
  approve(id: string, approval: Approval): Promise<Decision>
  reject(id: string, reason?: string): Promise<Decision>
}

/** Reaches the approval routes under a server's base URL. */
export function connectApprovals(url: string, token: string | undefined): RemoteApprovals {
  const { origin, pathname } = parseNodeUrl(url, '--url')
  if (!token)
    throw new InputError(
      'INTERLOCK_TOKEN',
      'is not set',
      "Set it to an approver's token, or the server's own.",
    )

  async function ask<T>(id: string, schema: z.ZodType<T>, body?: object, verb = ''): Promise<T> {
    const response = await fetch(
      `${origin}${pathname.replace(/\/$/, '')}/approvals/${encodeURIComponent(id)}${verb}`,
      {
        method: body ? 'POST' : 'GET',
        headers: { authorization: `Bearer ${token?.trim()}`, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      },
    ).catch((error: Error) => {
      // A header that fetch refuses is repeated in its message, and that would be the token.
      const why = error.cause ? messageOf(error.cause) : error.name
      throw new InterlockError('SERVER_UNREACHABLE', `${origin} did not answer: ${why}`, {
        hint: 'Check --url and INTERLOCK_TOKEN.',
      })
    })
    const answer: unknown = await response.json().catch((error) => {
      // A body that is not JSON is reported below, by its HTTP status.
      if (error instanceof SyntaxError) return undefined
      throw new InterlockError(
        'SERVER_UNREACHABLE',
        `${origin} did not finish its answer: ${messageOf(error)}`,
      )
    })
    const result = schema.safeParse(answer)
    if (response.ok && result.success) return result.data
    const {
      code = 'SERVER_MALFORMED',
      message = `answered HTTP ${response.status}`,
      hint,
    } = failureSchema.safeParse(answer).data?.error ?? {}
    throw new Refusal(foreignCode(printable(code)), `${origin}: ${printable(message)}`, { hint })
  }

  return {
    request: async (id) => (await ask(id, z.object({ request: approvalRequestSchema }))).request,
    approve: (id, approval) => ask(id, decisionSchema, approval),
    reject: (id, reason) => ask(id, decisionSchema, { reason }, '/reject'),
  }
}
