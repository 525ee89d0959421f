import { type Address, getAddress, type Hex } from 'viem'
import { type Decision, Refusal, type Wait, waitInWords, withVerdict } from '../../model/index.ts'
import { isFullyApproved } from '../../policy/index.ts'
import type { Tx } from '../ledger.ts'
import { roomForRequest } from '../room.ts'
import { type ActionDetail, type ActionRow, actionsWithStatus, saveAction } from '../rows/actions.ts'
import { append } from '../trail.ts'
import { newRow, type Origin } from './enter.ts'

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
    waiting: undefined,
    retryable: false,
    stages,
    ...ending,
    status: 'blocked',
  }
  await saveAction(tx, { ...action, decision })
  await append(tx, 'decision', decision)
  return decision
}

/** An approved action with nothing signed, as it waits to go. */
export function heldAgain(decision: Decision, waiting: Wait): Decision {
  return {
    ...decision,
    waiting,
    status: 'held',
    stage: 'execute',
    code: 'APPROVAL_REQUIRED',
    reason: waitInWords(waiting, decision.approval?.expiresAt),
    hint: 'It keeps its approvals until they expire. The same action again sends it, or gives the outcome.',
    retryable: true,
    stages: withVerdict(decision.stages, 'execute', 'pending'),
  }
}

/** More than people could read, so that an agent cannot bury one request under others. */
export const MAX_HELD = 100

/** What waits for approval, and who has agreed. */
export type Hold = NonNullable<ActionDetail['held']>

/** Puts an action aside for people to decide. Nothing is reserved. Each of the policy's `agents` has an equal share. */
export async function holdAction(
  tx: Tx,
  origin: Origin,
  decision: Decision,
  held: Hold,
  agents: number,
): Promise<void> {
  const waiting = await actionsWithStatus(tx, 'held', MAX_HELD)
  const own = waiting.filter((action) => decision.agent && action.decision.agent === decision.agent).length
  const isFull = waiting.length >= MAX_HELD
  if (isFull || (decision.agent && own >= Math.max(1, Math.floor(MAX_HELD / agents))))
    throw new Refusal(
      'TOO_MANY_HELD',
      `${isFull ? `${MAX_HELD} actions` : `${own} of this agent's actions`} are waiting for approval already`,
      { retryable: true },
    )
  await roomForRequest(tx, [decision, held.intent])
  await saveAction(tx, { ...newRow(origin, decision), detail: { ...origin.detail, held } })
  await append(tx, 'decision', {
    ...decision,
    proposal: { intent: held.intent, declared: origin.detail.declared },
  })
}

const NOT_TRIED = "a process with the wallet's key has yet to put it through the gate again"

/** Adds an approver to a held action. The trail gets the request that they signed, and their signature. */
export async function recordApproval(
  tx: Tx,
  { held, ...action }: ActionRow & { held: Hold },
  approval: { approver: Address; request: object; approvalSignature: Hex },
): Promise<ActionRow> {
  if (held.approvedBy.includes(approval.approver)) return action
  const approvedBy = [...held.approvedBy, approval.approver]
  const { id, approval: progress } = action.decision
  const counted = {
    ...action.decision,
    approval: progress && { ...progress, approvedBy: approvedBy.map((address) => getAddress(address)) },
  }
  const isComplete = !counted.waiting && isFullyApproved({ ...held, approvedBy })
  const decision = isComplete ? heldAgain(counted, { reason: NOT_TRIED }) : counted
  const updated = { ...action, decision, detail: { ...action.detail, held: { ...held, approvedBy } } }
  await saveAction(tx, updated)
  await append(tx, 'approval', { event: 'approved', id, ...approval })
  return updated
}

/** Records why an approved action waits. It is tried every few seconds, so only a new cause or time is written. */
export async function recordWaiting(tx: Tx, action: ActionRow, waiting: Wait): Promise<Decision> {
  const { id, waiting: was } = action.decision
  const gist = (wait?: Wait): string => `${wait?.code ?? wait?.reason} ${wait?.until}`
  if (gist(was) === gist(waiting)) return action.decision
  const decision = heldAgain(action.decision, waiting)
  await saveAction(tx, { ...action, decision })
  await append(tx, 'approval', { event: 'waiting', id, ...waiting })
  return decision
}

/** Ends a held action that a person has turned down. `by` names their token. */
export async function recordRejection(
  tx: Tx,
  action: ActionRow,
  reason: string,
  by?: string,
): Promise<Decision> {
  await append(tx, 'approval', { event: 'rejected', id: action.decision.id, reason, by })
  return endHeld(tx, action, { code: 'REJECTED', reason })
}
