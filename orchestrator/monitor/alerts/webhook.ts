import { createHmac } from 'node:crypto'
import { z } from 'zod'
import type { Destination, Interest } from './destination.ts'
import { millisecondsIn, post } from './post.ts'

const TIMEOUT_MS = 5_000

const heldSchema = z.object({ status: z.literal('held') })

/** A program gets the entries themselves, from the start of the trail. */
export const WEBHOOK_INTEREST: Interest = {
  types: ['watch', 'reconciliation', 'registry', 'freeze', 'decision'],
  wants: async (_, { type, payload }) => type !== 'decision' || heldSchema.safeParse(payload).success,
  backlogMs: Number.POSITIVE_INFINITY,
}

/** A receiver of the operator's own, and the secret that signs what it gets. */
export function webhook(url: string, secret: string): Destination {
  return {
    name: 'webhook',
    async send({ chainId, wallet }, entry) {
      const body = JSON.stringify({ chainId, wallet, entry })
      const timestamp = String(Math.floor(Date.now() / 1000))
      const signature = createHmac('sha256', secret).update(`${timestamp}.${body}`).digest('hex')
      const headers = { 'interlock-timestamp': timestamp, 'interlock-signature': `sha256=${signature}` }
      const answer = await post(url, body, { timeoutMs: TIMEOUT_MS, headers })
      if ('failure' in answer) return { problem: `the webhook ${answer.failure}` }
      if (answer.isOk) return {}
      const pauseMs = millisecondsIn(answer.headers.get('retry-after'))
      return { problem: `the webhook answered HTTP ${answer.status}`, status: answer.status, pauseMs }
    },
  }
}
