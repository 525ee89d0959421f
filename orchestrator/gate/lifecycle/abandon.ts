import { stringify } from '../../base/index.ts'
import { timeAt } from '../../chain/index.ts'
import { ABANDONED, attemptsOf, type Step, type StoredAttempt, superseded } from '../../ledger/index.ts'
import { type Gate, observe } from '../wallet/index.ts'
import { dropStep } from './settle.ts'

/** How long after a step's last send an affirmation gives it up. A KeeperHub write can take ten minutes. */
const ABANDON_AFTER_SECONDS = 3_600

/**
 * Closes a step that the chain cannot decide, if the owner has affirmed the wallet long after its last send.
 * Nothing proves that it cannot land, so it is charged in full and its outcome stays unknown.
 */
export async function abandonIfDue(
  gate: Gate,
  step: Step,
  sentAtMs: number,
  lastHeard = 'the chain shows no transaction for it',
): Promise<boolean> {
  const due = sentAtMs / 1000 + ABANDON_AFTER_SECONDS
  if (timeAt(gate.chainTime) < due) return false
  const { epoch, affirmedAt } = (await observe(gate)).snapshot
  if (epoch <= step.plan.epoch || Number(affirmedAt) < due) return false
  const failure = {
    code: ABANDONED,
    reason: `the owner affirmed the wallet over an hour after its last send, so it is no longer followed: ${lastHeard}`,
    hint: "Its budget stays spent. See in the executor's own history that it is over before you send it as a new action.",
  }
  await dropStep(gate, step, failure, true)
  return true
}

/** Ends a step that no remote executor has taken, unless a send of it has begun since `attempt` was read. */
export function withdrawUnsent(gate: Gate, step: Step, attempt: StoredAttempt, why: string): Promise<void> {
  const failure = { code: 'CANCELLED', reason: `it was never sent, and ${why}` }
  return dropStep(gate, step, failure, false, async (tx) => {
    if (stringify(await attemptsOf(tx, step)) !== stringify([attempt])) throw superseded()
  })
}
