import { type ActionRow, actionsWithStatus } from '../store/actions.ts'
import type { Decision } from '../store/decision.ts'
import { isMet } from './approval-needs.ts'
import { decide } from './decide.ts'
import type { Gate } from './gate.ts'
import { expireHeld, MAX_HELD } from './hold.ts'

/** Runs the whole gate again for a held action that has all its approvals. Any other is left as it is. */
export async function release(
  gate: Gate,
  { decision, detail, idempotencyKey, requestHash }: ActionRow,
): Promise<Decision> {
  const { held, declared, safetyContext } = detail
  if (decision.status !== 'held' || !held?.demands.every((demand) => isMet(demand, held.approvedBy)))
    return decision
  const proposal = { intent: held.intent, declared, safetyContext }
  const approved = { ...held, id: decision.id, approval: decision.approval }
  return decide(gate, { propose: () => proposal, hash: requestHash, idempotencyKey, approved })
}

/** Releases what was approved where the wallet's key was not at hand. */
export async function releaseApproved(gate: Gate): Promise<void> {
  await expireHeld(gate)
  for (const action of (await gate.store.read((db) => actionsWithStatus(db, 'held', MAX_HELD))).reverse())
    await release(gate, action)
}
