import { ACTION_METER, type Decision, type Intent, isPurchase, Refusal } from '../../model/index.ts'
import type { Tx } from '../ledger.ts'
import { roomForRequest } from '../room.ts'
import { type ActionRow, readAction, saveAction } from '../rows/actions.ts'
import { chargeMeters } from '../rows/meters.ts'
import { liveSignatures, moveSignature } from '../rows/signatures.ts'
import { append } from '../trail.ts'
import { newRow, type Origin } from './enter.ts'
import { endHeld, type Hold, heldAgain } from './held.ts'

// An approval or a purchase pays once: either its signature is handed over, or a later try takes its place.

/** Whether an action is a purchase or an approved payment whose signature nobody has been given yet. */
export function awaitsHandOver({ detail }: ActionRow): boolean {
  return detail.isUnclaimed === true
}

/**
 * What the caller of a withdrawn try should do. Only a purchase with an idempotency key is safe to repeat, since
 * that key now leads to the try that replaced it.
 */
function mendFor({ decision, idempotencyKey }: ActionRow): Partial<Decision> {
  if (!isPurchase(decision) || idempotencyKey === undefined) return {}
  return {
    retryable: true,
    hint: 'Use no new key: the same request again pays, or says that it has been paid.',
  }
}

/** Records that a signature is being handed over. Throws if a later try has taken its place. */
export async function recordHandOver(tx: Tx, id: string): Promise<void> {
  const action = await readAction(tx, id)
  const { status, reason = 'it has been withdrawn', hint, retryable } = action.decision
  if (status !== 'signed') throw new Refusal('RENEWED', reason, { hint, retryable })
  await saveAction(tx, { ...action, detail: { ...action.detail, isUnclaimed: false, signedHold: undefined } })
}

/** Ends a payment whose signature nobody has, and frees its budget and its key. Says whether it was live. */
export async function withdrawPayment(
  tx: Tx,
  action: ActionRow,
  block: bigint,
  ending: Pick<Decision, 'details'> & { code: string; reason: string },
): Promise<boolean> {
  const { id } = action.decision
  const signed = (await liveSignatures(tx)).find(({ actionId }) => actionId === id)
  if (signed) {
    await moveSignature(tx, signed, 'expired', block)
    await append(tx, 'signature', { event: 'expired', id, block })
  }
  const ended = { ...action, detail: {}, idempotencyKey: undefined, answered: true }
  await endHeld(tx, ended, { stage: 'execute', ...mendFor(action), ...ending })
  return signed !== undefined
}

/** Withdraws a purchase for its next try. It counts as an action, like a signature that expires. */
export async function replacePurchase(tx: Tx, action: ActionRow, block: bigint, now: number): Promise<void> {
  const reason = 'a later try of the same purchase has taken its place'
  if (await withdrawPayment(tx, action, block, { code: 'RENEWED', reason }))
    await chargeMeters(tx, new Map([[ACTION_METER, 1n]]), now)
}

/** A later try of an approved payment, as a decision of its own. `block` is the newest one seen. */
export type Renewal = { id: string; origin: Origin; intent: Intent; block: bigint }

/** Withdraws an approved payment, and holds a later try in its place with its approvals. */
export async function renewPayment(
  tx: Tx,
  old: ActionRow,
  hold: Hold,
  { id, origin, intent, block }: Renewal,
): Promise<void> {
  const { id: oldId } = old.decision
  const decision: Decision = {
    ...heldAgain(old.decision, { reason: `it has the approvals of decision ${oldId}` }),
    id,
    intentHash: intent.hash,
  }
  await roomForRequest(tx, [decision, intent])
  await withdrawPayment(tx, old, block, {
    code: 'RENEWED',
    reason: `its approval went to decision ${id}, the same payment with a new nonce`,
    details: { renewedAs: id },
  })
  await saveAction(tx, {
    ...newRow(origin, decision),
    detail: { ...origin.detail, held: { ...hold, intent } },
  })
  await append(tx, 'decision', { ...decision, proposal: { intent, declared: origin.detail.declared } })
}
