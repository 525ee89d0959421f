import { z } from 'zod'
import { storedBigint, wireAddress, wireWord } from '../../base/index.ts'
import { messageOf, type PolicyResult, policyResultSchema } from '../../model/index.ts'
import type { Policy } from '../policy.ts'
import { checkReceiptSchema, executionReceiptSchema } from './insight-receipt.ts'
import { verifyExecution, verifyPair } from './insight-verify.ts'
import { EXIT_WITHIN_FLOOR } from './price-safety.ts'
import { assertFairRate, isExitWithinFloor } from './rate.ts'

/** The parts of a stored `price-safety` result's evidence that can be checked with no network. */
export const priceEvidenceSchema = z.object({
  swap: z.object({ tokenIn: wireAddress, tokenOut: wireAddress, maxIn: storedBigint, minOut: storedBigint }),
  insight: z.object({ source: checkReceiptSchema, destination: checkReceiptSchema }).optional(),
})

const recordSchema = policyResultSchema.extend({
  txHash: wireWord,
  executionReceipt: executionReceiptSchema.optional(),
})

/**
 * Verifies again, with no network, the receipts and rate that a stored result let a swap pass on.
 * `policy` is the one then in force. Gives the problem, if there is one.
 *
 * @example await reverifyResult(policy, result, result.checkedAt)
 */
export async function reverifyResult(
  policy: Policy,
  result: PolicyResult,
  timeSeconds: number,
): Promise<string | undefined> {
  const { names, chainId } = policy
  const settings = policy.writePolicy.hooks.get(result.policy)
  if (!settings) return 'the policy has no write policy of this name'
  // A block vouches for nothing: its receipts are kept because they failed.
  if (settings.kind !== 'price-safety' || !['allow', 'warn'].includes(result.decision)) return undefined
  const evidence = priceEvidenceSchema.safeParse(result.evidence).data
  if (!evidence) return 'its price evidence is malformed'
  const { swap } = evidence
  if (result.code === EXIT_WITHIN_FLOOR)
    return isExitWithinFloor(names, settings, swap) ? undefined : 'the swap is no exit within its floor'
  const { insight, toleranceBps } = settings
  if (!insight) return undefined
  if (!evidence.insight) return "Insight's receipts are missing"
  return verifyPair({ names, chainId, swap, insight }, evidence.insight, timeSeconds)
    .then((quote) => assertFairRate(names, swap, quote, toleranceBps))
    .then(() => undefined, messageOf)
}

/** Like `reverifyResult`, for a record of `afterWrite`, with its execution receipt if it has one. */
export async function reverifyRecord(policy: Policy, stored: unknown): Promise<string | undefined> {
  const record = recordSchema.safeParse(stored).data
  if (!record) return 'the record is malformed'
  const problem = await reverifyResult(policy, record, record.checkedAt)
  if (problem || !record.executionReceipt) return problem
  const settings = policy.writePolicy.hooks.get(record.policy)
  const insight = settings?.kind === 'price-safety' ? settings.insight : undefined
  const pair = priceEvidenceSchema.safeParse(record.evidence).data?.insight
  if (!insight || !pair) return 'its execution receipt follows no pre-trade receipts'
  return verifyExecution(insight, record.executionReceipt, pair, record.txHash).then(
    () => undefined,
    messageOf,
  )
}
