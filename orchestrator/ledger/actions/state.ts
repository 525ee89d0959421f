import type { Db } from '../ledger.ts'
import { type ActionRow, readAction } from '../rows/actions.ts'
import { attemptsOf, type StoredAttempt } from '../rows/attempts.ts'
import { isUndecided, type Step, stepsOf } from '../rows/steps.ts'

/** An action with a step that is signed, and that the chain has yet to decide. */
export type Sent = { kind: 'sent'; steps: Step[]; step: Step; attempts: StoredAttempt[] }

/** Where an action is in its life. `step` is the first of its `steps` that the chain has yet to decide. */
export type ActionState =
  /** It waits for people, and nothing is reserved. */
  | { kind: 'held' }
  /** Its budget is held, and nothing is signed for `step`. */
  | { kind: 'reserved'; steps: Step[]; step: Step }
  | Sent
  /** It stopped part way, and the allowances that it granted have yet to be revoked. */
  | { kind: 'unwinding' }
  | { kind: 'ended' }

/** What an action's own row says. While it is `running`, its steps say more. */
export function phaseOf({ open, decision, detail }: ActionRow): 'held' | 'running' | 'unwinding' | 'ended' {
  if (decision.status === 'held') return 'held'
  // An abandoned action is unknown too, but closed.
  if (open && decision.status === 'unknown') return 'running'
  return detail.mustUnwind ? 'unwinding' : 'ended'
}

/** Reads an action's state. Its steps come first, so what is signed can be followed even if its own row is damaged. */
export async function readActionState(db: Db, id: string): Promise<ActionState> {
  const steps = await stepsOf(db, id)
  const step = steps.find(isUndecided)
  if (step) {
    const attempts = await attemptsOf(db, step)
    return attempts.length > 0 ? { kind: 'sent', steps, step, attempts } : { kind: 'reserved', steps, step }
  }
  const phase = phaseOf(await readAction(db, id))
  return { kind: phase === 'running' ? 'ended' : phase }
}
