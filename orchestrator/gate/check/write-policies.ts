import type { Hex } from 'viem'
import { jsonBytes } from '../../base/index.ts'
import { timeAt } from '../../chain/index.ts'
import {
  append,
  ENTRY_BYTES,
  type Resumption,
  readAction,
  roomForAnswer,
  type Step,
  saveAction,
  type Tx,
} from '../../ledger/index.ts'
import { assertReviewHolds, type WriteReview } from '../../model/index.ts'
import { findPolicy, type Gate } from '../wallet/index.ts'
import type { Context } from './effect.ts'

/** The most evidence that is stored for an action that may never be signed. One hook's largest answer fits. */
const MAX_UNSIGNED_EVIDENCE_BYTES = 20_000

/** Runs the write-policy hooks, records what they said, and refuses if an enforced one objects. */
export async function reviewWrites({ gate, run, ruling, standing, request }: Context): Promise<WriteReview> {
  const { policy, intent, safetyContext } = ruling
  const { head } = standing.snapshot
  const review = await gate.hooks.beforeWrite(policy, intent, { head, safetyContext })
  if (review.results.length === 0) return review
  run.decision.writePolicy = review.results
  run.decision.warnings.push(...review.warnings)
  const { id } = run.decision
  const entry = { id, digest: policy.digest, phase: 'before', review }
  const bytes = jsonBytes(entry) + ENTRY_BYTES
  await gate.ledger.write(async (tx) => {
    const isSmall = bytes <= MAX_UNSIGNED_EVIDENCE_BYTES
    if (request.resumes || (isSmall && (await roomForAnswer(tx, 'evidence', bytes))))
      await append(tx, 'evidence', entry)
    else run.owedEvidence = entry
    if (request.resumes) await updateResults(tx, id, request.resumes, review)
  })
  assertReviewHolds(review, intent.hash, timeAt(head.timestamp))
  return review
}

/** What the hooks say of an action's remaining calls takes the place of what they said at first. */
async function updateResults(
  tx: Tx,
  id: string,
  { steps, position }: Resumption,
  review: WriteReview,
): Promise<void> {
  const action = await readAction(tx, id)
  const { writePolicy: earlier = [], warnings } = action.decision
  const done = steps.slice(0, position).flatMap(({ plan }) => plan.calls).length
  const writePolicy = [
    ...earlier.filter(({ callIndex }) => callIndex < done),
    ...review.results.map((result) => ({ ...result, callIndex: result.callIndex + done })),
  ]
  const decision = {
    ...action.decision,
    writePolicy,
    warnings: [...new Set([...warnings, ...review.warnings])],
  }
  await saveAction(tx, { ...action, decision })
}

/** Tells the hooks that judged a step which transaction carried it. Nothing here can change the outcome. */
export async function reportWrites(gate: Gate, { actionId: id, plan }: Step, txHash: Hex): Promise<void> {
  const { review, digest } = plan
  const policy = review && (await findPolicy(gate, digest))
  if (!review || !policy) return
  for (const callIndex of new Set(review.results.map((result) => result.callIndex))) {
    for (const record of await gate.hooks.afterWrite(policy, review, { callIndex, txHash }))
      await gate.ledger.write((tx) => append(tx, 'evidence', { id, digest, phase: 'after', record }))
  }
}
