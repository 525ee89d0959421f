import type { Hex } from 'viem'
import { z } from 'zod'
import { type Json, wireWord } from '../base/index.ts'
import { foreignCode } from './codes.ts'
import { Refusal } from './errors.ts'

/** What one policy said of one call. Times are in Unix seconds. */
export const policyResultSchema = z.object({
  callIndex: z.int().min(0),
  policy: z.string(),
  mode: z.enum(['warn', 'enforce']),
  decision: z.enum(['allow', 'warn', 'block', 'not-evaluated']),
  code: z.string(),
  reason: z.string().optional(),
  retryable: z.boolean().optional(),
  evidence: (z.json() as z.ZodType<Json>).optional(),
  safetyContext: (z.json() as z.ZodType<Json>).optional(),
  checkedAt: z.int(),
  expiresAt: z.int().optional(),
})

/** What the hooks said of one intent. With `refusal`, it must not be signed. */
export const writeReviewSchema = z.object({
  intentHash: wireWord,
  results: z.array(policyResultSchema),
  warnings: z.array(z.string()),
  refusal: z
    .object({ code: z.string(), reason: z.string(), hint: z.string().optional(), retryable: z.boolean() })
    .optional(),
})

/** What one policy said of one call. */
export type PolicyResult = z.output<typeof policyResultSchema>
/** What the hooks said of one intent, as plain JSON. */
export type WriteReview = z.output<typeof writeReviewSchema>

/** Throws a `Refusal` unless a review lets this very intent be signed now. Call it just before signing. */
export function assertReviewHolds(review: WriteReview, intentHash: Hex, nowSeconds: number): void {
  if (review.refusal)
    throw new Refusal(foreignCode(review.refusal.code), review.refusal.reason, review.refusal)
  if (review.intentHash !== intentHash)
    throw new Refusal('INTENT_CHANGED', 'what would be signed is not what the write policies checked')
  // Evidence comes from off the chain, so it has expired once either the chain or the clock says so.
  const now = Math.max(nowSeconds, Math.floor(Date.now() / 1000))
  for (const { mode, policy, expiresAt } of review.results) {
    if (mode === 'warn' || expiresAt === undefined || now <= expiresAt) continue
    throw new Refusal('EVIDENCE_EXPIRED', `write policy "${policy}": its evidence expired before signing`, {
      hint: 'Send the action again for fresh evidence.',
      retryable: true,
    })
  }
}
