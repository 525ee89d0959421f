import { type Address, getAddress, hashTypedData, type LocalAccount, recoverAddress } from 'viem'
import { z } from 'zod'
import { signTypedData } from '../accounts/index.ts'
import { lowerAddress, printable, quote } from '../base/index.ts'
import { readAll, viewAt } from '../chain/index.ts'
import { awaitReleased, expireHeld, type Gate, newestBlock, observeCurrent, release } from '../gate/index.ts'
import { type Db, findAction, recordApproval, recordRejection } from '../ledger/index.ts'
import {
  type ApprovalRequest,
  addressField,
  bytesField,
  type Decision,
  InputError,
  ignoreRefusal,
  Refusal,
  toTypedData,
} from '../model/index.ts'
import { SIGNATURE_ACCEPTED, signatureQuestion } from '../protocols/index.ts'
import { type Held, requestOf } from './approval-request.ts'

/** An approver's signature. `approver` may be left out for an account with a key. */
export const approvalSchema = z.strictObject({ approver: addressField.optional(), signature: bytesField })

/** An approver's signature. */
export type Approval = z.output<typeof approvalSchema>

async function readHeld(db: Db, id: string): Promise<Held> {
  const action = await findAction(db, id)
  if (!action)
    throw new InputError('id', `there is no decision ${quote(id)}`, '`interlock status` lists the held ones.')
  const { status, reason } = action.decision
  if (status !== 'held' || !action.detail.held)
    throw new Refusal(
      'NOT_HELD',
      `decision ${id} is not waiting for approval: it is ${status}${reason ? ` (${reason})` : ''}`,
    )
  return { ...action, held: action.detail.held }
}

/** A held decision, and what its approvers sign. Throws a `Refusal` if it is no longer waiting. */
export async function approvalRequest(
  gate: Gate,
  id: string,
): Promise<{ decision: Decision; request: ApprovalRequest }> {
  await observeCurrent(gate)
  await expireHeld(gate)
  const action = await gate.ledger.read((db) => readHeld(db, id))
  return { decision: action.decision, request: await requestOf(gate, action) }
}

/** Signs a request with an approver's key. It needs no workspace and no node. */
export async function signApproval(account: LocalAccount, request: ApprovalRequest): Promise<Approval> {
  return {
    approver: lowerAddress(account.address),
    signature: await signTypedData(account, toTypedData(request)),
  }
}

/** The approver behind a signature: a key that made it, or a contract that accepts it. */
async function findSigner(
  gate: Gate,
  request: ApprovalRequest,
  { approver, signature }: Approval,
): Promise<Address | undefined> {
  const hash = hashTypedData(toTypedData(request))
  const recovered = await recoverAddress({ hash, signature }).then(lowerAddress, () => undefined)
  if (!approver || recovered === approver) return recovered
  // Whatever contract stands in between, the wallet's own key approves nothing.
  if (recovered === gate.sender) return recovered
  const data = signatureQuestion(hash, signature)
  const [answer] = await readAll(viewAt(gate.rpc, newestBlock(gate).number), [{ target: approver, data }])
  return answer?.ok && answer.data === SIGNATURE_ACCEPTED ? approver : undefined
}

/** Records an approval. With the last one needed, the whole gate runs again, if the wallet's key is at hand. */
export async function approve(gate: Gate, id: string, approval: Approval): Promise<Decision> {
  const { request } = await approvalRequest(gate, id)
  const signer = await findSigner(gate, request, approval)
  const action = await gate.ledger.write(async (tx) => {
    const current = await readHeld(tx, id)
    const { held } = current
    if (
      !signer ||
      signer === gate.sender ||
      !held.demands.some(({ approvers }) => approvers.includes(signer))
    )
      throw new Refusal('NOT_AN_APPROVER', `the signature is not an approver's over decision ${id}`, {
        hint: `Its approvers are ${[...new Set(held.demands.flatMap(({ approvers }) => approvers))].map((address) => getAddress(address)).join(', ')}.`,
      })
    return recordApproval(tx, current, {
      approver: signer,
      request: toTypedData(request),
      approvalSignature: approval.signature,
    })
  })
  // A released signature can be spent by whoever holds it, so it is for the action's caller alone.
  const { signature: _, ...decision } = await release(gate, action).catch((error): Decision => {
    if (!(error instanceof InputError)) throw error
    const note = `it is approved, and is sent when a process with the wallet's key next looks at it (${error.message})`
    return { ...action.decision, warnings: [...action.decision.warnings, note] }
  })
  if (decision.status !== 'unknown') return decision
  return (await awaitReleased(gate, id).catch(ignoreRefusal)) ?? decision
}

/** Turns a held action down. It only stops something, so it needs no key. `by` names the person's token. */
export function reject(gate: Gate, id: string, why?: string, by?: string): Promise<Decision> {
  return gate.ledger.write(async (tx) => {
    const action = await readHeld(tx, id)
    const reason = `a person rejected it${why ? `: ${printable(why)}` : ''}`
    return recordRejection(tx, action, reason, by)
  })
}
