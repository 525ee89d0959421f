import { type Decision, withVerdict } from '../model/index.ts'
import type { Tx } from './ledger.ts'
import { type ActionRow, saveAction } from './rows/actions.ts'
import { append } from './trail.ts'

/** Ends a held action with nothing signed. It stays the answer to its retry until `markTold`. */
export async function endHeld(
  tx: Tx,
  action: ActionRow,
  ending: Partial<Decision> & { code: string; reason: string },
): Promise<Decision> {
  const stages = withVerdict(action.decision.stages, 'execute', 'refused')
  const decision: Decision = {
    ...action.decision,
    hint: undefined,
    retryable: false,
    stages,
    ...ending,
    status: 'blocked',
  }
  await saveAction(tx, { ...action, decision })
  await append(tx, 'decision', decision)
  return decision
}

/** An approved action that stopped for a passing cause, with nothing signed, as it waits to go again. */
export function heldAgain(decision: Decision, cause: string): Decision {
  return {
    ...decision,
    status: 'held',
    stage: 'execute',
    code: 'APPROVAL_REQUIRED',
    reason: `it is approved and has yet to be sent: ${cause}`,
    hint: 'It keeps its approvals until they expire. The same action again sends it, or gives the outcome.',
    retryable: true,
    stages: withVerdict(decision.stages, 'execute', 'pending'),
  }
}
