import { type ActionRow, actionsWithStatus, isAlive, MAX_HELD, readAction } from '../../ledger/index.ts'
import { type Decision, ignoreRefusal } from '../../model/index.ts'
import { isFullyApproved } from '../../policy/index.ts'
import { awaitsNextTry, expireHeld, keepWaiting } from '../holds/index.ts'
import { follow } from '../lifecycle/index.ts'
import type { Gate } from '../wallet/index.ts'
import { decide } from './decide.ts'

/** Runs the whole gate again for a held action that has all its approvals. Any other is left as it is. */
export async function release(
  gate: Gate,
  { decision, detail, idempotencyKey, requestHash }: ActionRow,
): Promise<Decision> {
  const { held, declared, safetyContext } = detail
  if (decision.status !== 'held' || !held || !isFullyApproved(held)) return decision
  if (await awaitsNextTry(gate, held.intent).catch(ignoreRefusal))
    return keepWaiting(
      gate,
      decision.id,
      "its deadline is up, so its caller's next try of the same payment is signed",
    )
  const { agent, url } = decision
  const proposal = { intent: held.intent, declared, safetyContext }
  const approved = { ...held, id: decision.id, approval: decision.approval }
  return decide(gate, {
    propose: () => proposal,
    hash: requestHash,
    idempotencyKey,
    agent,
    url,
    approved,
  })
}

/** The end of an action that someone else released first. Nothing if it still waits with nobody at work on it. */
export async function awaitReleased(gate: Gate, id: string): Promise<Decision | undefined> {
  const { lease, open } = await gate.ledger.read((db) => readAction(db, id))
  return isAlive(lease) || !open ? follow(gate, id, undefined) : undefined
}

/** Releases what was approved where the wallet's key was not at hand. */
export async function releaseApproved(gate: Gate): Promise<void> {
  await expireHeld(gate)
  for (const action of (await gate.ledger.read((db) => actionsWithStatus(db, 'held', MAX_HELD))).reverse())
    await release(gate, action)
}
