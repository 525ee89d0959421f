import type { Hex } from 'viem'
import { recordEvent, recordReview, type Step } from '../../ledger/index.ts'
import type { TrailPayload, WriteReview } from '../../model/index.ts'
import { findPolicy, type Gate } from '../wallet/index.ts'
import type { Context } from './context.ts'

/** What the hooks said. `evidence` is its entry for the trail, if that waits until the action is to be signed. */
export type Reviewed = { review: WriteReview; evidence?: TrailPayload<'evidence'> }

/** Runs the write-policy hooks, and records what they said. */
export async function reviewWrites({ gate, id, ruling, standing, request }: Context): Promise<Reviewed> {
  const { policy, intent, safetyContext } = ruling
  const review = await gate.hooks.beforeWrite(policy, intent, { head: standing.snapshot.head, safetyContext })
  if (review.results.length === 0) return { review }
  const evidence = await gate.ledger.write((tx) =>
    recordReview(tx, id, policy.digest, review, request.resumes),
  )
  return { review, evidence }
}

/** Tells the hooks that judged a step which transaction carried it. Nothing here can change the outcome. */
export async function reportWrites(gate: Gate, { actionId: id, plan }: Step, txHash: Hex): Promise<void> {
  const { review, digest } = plan
  const policy = review && (await findPolicy(gate, digest))
  if (!review || !policy) return
  for (const callIndex of new Set(review.results.map((result) => result.callIndex))) {
    for (const record of await gate.hooks.afterWrite(policy, review, { callIndex, txHash }))
      await gate.ledger.write((tx) => recordEvent(tx, 'evidence', { id, digest, phase: 'after', record }))
  }
}
