import type { Hex } from 'viem'
import { jsonBytes } from '../../base/index.ts'
import type { TrailPayload, WriteReview } from '../../model/index.ts'
import type { Tx } from '../ledger.ts'
import type { Resumption } from '../outstanding.ts'
import { ENTRY_BYTES, roomForAnswer } from '../room.ts'
import { readAction, saveAction } from '../rows/actions.ts'
import { append } from '../trail.ts'

/** The most evidence that is stored for an action that may never be signed. One hook's largest answer fits. */
const MAX_UNSIGNED_EVIDENCE_BYTES = 20_000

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

/**
 * Records what the write policies said before a signature. Gives the entry back if it is too large, or has no room,
 * for an action that may never be signed: it is then written with the authorization.
 */
export async function recordReview(
  tx: Tx,
  id: string,
  digest: Hex,
  review: WriteReview,
  resumes?: Resumption,
): Promise<TrailPayload<'evidence'> | undefined> {
  const entry = { id, digest, phase: 'before', review } as const
  const bytes = jsonBytes(entry) + ENTRY_BYTES
  if (resumes) await updateResults(tx, id, resumes, review)
  else if (bytes > MAX_UNSIGNED_EVIDENCE_BYTES || !(await roomForAnswer(tx, 'evidence', bytes))) return entry
  await append(tx, 'evidence', entry)
  return undefined
}
