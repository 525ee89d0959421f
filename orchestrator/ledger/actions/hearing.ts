import { type Decision, Refusal } from '../../model/index.ts'
import type { Ledger } from '../ledger.ts'
import { type ActionRow, findAction, saveAction } from '../rows/actions.ts'
import { awaitsHandOver } from './renewal.ts'
import { phaseOf } from './state.ts'

// With no key, an identical action is a retry until the first one's caller has been told how it ended.
// A look-up tells nothing to that caller, since anyone may make one.

/** Whether an action waits for neither the chain nor a person. */
function hasEnded(action: ActionRow): boolean {
  return !['held', 'running'].includes(phaseOf(action))
}

/** Changes an action's row, if `change` gives a change. A store that is down must not cost a caller its answer. */
async function amend(
  ledger: Ledger,
  id: string,
  change: (action: ActionRow) => Partial<ActionRow> | false,
): Promise<void> {
  try {
    const seen = await ledger.read((db) => findAction(db, id))
    if (!seen || !change(seen)) return
    await ledger.write(async (tx) => {
      const action = (await findAction(tx, id)) ?? seen
      await saveAction(tx, { ...action, ...change(action) })
    })
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
  }
}

function endedAs(action: ActionRow, { status, code }: Decision): boolean {
  return hasEnded(action) && action.decision.status === status && action.decision.code === code
}

/** Records that a decision reached its caller. If it was held and then turned down, its key is free, like any refusal's. */
export function markTold(ledger: Ledger, decision: Decision): Promise<void> {
  const { id, status, code, approval, retryable } = decision
  // Its caller has yet to get the signature, and a retry must not lose the approval.
  if (status === 'signed' && retryable) return Promise.resolve()
  const isTurnedDown = approval && (status === 'blocked' || (status === 'failed' && code === 'NOT_SENT'))
  return amend(ledger, id, (action) => {
    // A try that failed before its signature was handed over stays unanswered, so that the next try finds it with no key.
    if (status === 'failed' && retryable && awaitsHandOver(action))
      return action.idempotencyKey === undefined && { answered: false }
    if (!endedAs(action, decision)) return false
    return isTurnedDown
      ? { answered: true, idempotencyKey: undefined }
      : !action.answered && { answered: true }
  })
}

/** Records that the answer to a call with no key was lost on its way, so that the retry finds it. */
export function markLost(ledger: Ledger, { id, status }: Decision): Promise<void> {
  // The retry of a refusal is judged anew.
  if (status === 'blocked') return Promise.resolve()
  return amend(ledger, id, ({ detail }) => ({ answered: false, detail: { ...detail, handedAt: undefined } }))
}

/** Records that an action's caller has stopped waiting, so that the same action again is its retry. */
export function markLeft(ledger: Ledger, id: string): Promise<void> {
  return amend(
    ledger,
    id,
    ({ lease }) => lease?.isCaller === true && { lease: { ...lease, isCaller: false } },
  )
}

/** Records that a JSON-RPC caller was given a hash or an id to follow a waiting action by. */
export function markHanded(ledger: Ledger, id: string): Promise<void> {
  return amend(
    ledger,
    id,
    ({ answered, detail }) => !answered && { detail: { ...detail, handedAt: Date.now() } },
  )
}

/** Records that an action's end was read by the hash or id that its JSON-RPC caller was given. */
export function markFollowed(ledger: Ledger, decision: Decision): Promise<void> {
  return amend(
    ledger,
    decision.id,
    (action) =>
      action.detail.handedAt !== undefined &&
      !action.answered &&
      endedAs(action, decision) && { answered: true },
  )
}
