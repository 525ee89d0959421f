import type { Hex } from 'viem'
import { append } from '../audit/trail.ts'
import { timeAt } from '../chain/head.ts'
import { assertReviewHolds, type WriteReview } from '../evidence/review.ts'
import type { Step } from '../store/steps.ts'
import type { Gate } from './gate.ts'
import { findPolicy } from './policies.ts'
import type { Context } from './stages/effect.ts'

/** Runs the write-policy hooks, records what they said, and refuses if an enforced one objects. */
export async function reviewWrites({ gate, run, permit, standing }: Context): Promise<WriteReview> {
  const { policy, intent, safetyContext } = permit
  const { head } = standing.snapshot
  const review = await gate.hooks.beforeWrite(policy, intent, { head, safetyContext })
  if (review.results.length === 0) return review
  run.decision.writePolicy = review.results
  run.decision.warnings.push(...review.warnings)
  await gate.store.write((tx) =>
    append(tx, 'evidence', { id: run.decision.id, digest: policy.digest, phase: 'before', review }),
  )
  assertReviewHolds(review, intent.hash, timeAt(head.timestamp))
  return review
}

/** Tells the hooks that judged a step which transaction carried it. Nothing here can change the outcome. */
export async function reportWrites(gate: Gate, { actionId: id, plan }: Step, txHash: Hex): Promise<void> {
  const { review, digest } = plan
  const policy = review && (await findPolicy(gate, digest))
  if (!review || !policy) return
  for (const callIndex of new Set(review.results.map((result) => result.callIndex))) {
    for (const record of await gate.hooks.afterWrite(policy, review, { callIndex, txHash }))
      await gate.store.write((tx) => append(tx, 'evidence', { id, digest, phase: 'after', record }))
  }
}
