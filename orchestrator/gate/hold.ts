import { getAddress } from 'viem'
import { roomForRequest } from '../audit/room.ts'
import { append } from '../audit/trail.ts'
import { Refusal } from '../base/errors.ts'
import { timeAt } from '../chain/head.ts'
import { RpcError } from '../chain/rpc-error.ts'
import { type ActionRow, actionsWithStatus, saveAction } from '../store/actions.ts'
import type { Decision } from '../store/decision.ts'
import type { Tx } from '../store/store.ts'
import { readWalletState } from '../store/wallet-state.ts'
import { isMet, type Need } from './approval-needs.ts'
import type { Clearance } from './clear.ts'
import type { Gate } from './gate.ts'
import { chainNow } from './observe.ts'
import { withVerdict } from './run.ts'
import { findTwin, newAction } from './stages/reserve.ts'

/** More than people could read, so that an agent cannot bury one request under others. */
export const MAX_HELD = 100

/** Puts a cleared action aside for people to decide. Nothing is reserved. Gives a twin's id if one is waiting already. */
export function hold(clearance: Clearance, needs: readonly Need[]): Promise<Decision | string> {
  const { gate, run, permit, standing, request } = clearance
  const { epoch, digest, head } = standing.snapshot
  const expiresAt =
    timeAt(head.timestamp) + Math.min(...needs.map(({ expiresAfter }) => expiresAfter.seconds))
  const demands = needs.map(({ rule, approvers, required }) => ({ rule, approvers, required }))
  const decision: Decision = {
    ...run.decision,
    status: 'held',
    stage: 'execute',
    code: 'APPROVAL_REQUIRED',
    reason: needs.map(({ why }) => why).join('; '),
    hint: `An approver runs \`interlock approve ${run.decision.id}\`. The same action again gives the outcome.`,
    retryable: true,
    stages: withVerdict(run.decision.stages, 'execute', 'pending'),
    approval: {
      demands: demands.map((demand) => ({
        ...demand,
        approvers: demand.approvers.map((address) => getAddress(address)),
      })),
      approvedBy: [],
      expiresAt,
    },
  }
  return gate.store.write(async (tx) => {
    // The approvers agreed to other demands than the ones that apply now.
    if (request.approved)
      throw new Refusal(
        'APPROVAL_VOID',
        `it now needs an approval that it does not have: ${decision.reason}`,
        { hint: 'Send it again.' },
      )
    const twin = await findTwin(tx, clearance)
    if (twin) return twin
    if ((await actionsWithStatus(tx, 'held', MAX_HELD)).length >= MAX_HELD)
      throw new Refusal('TOO_MANY_HELD', `${MAX_HELD} actions are waiting for approval already`, {
        retryable: true,
      })
    await roomForRequest(tx, [decision, permit.intent])
    const action = newAction(clearance, decision)
    const held = { intent: permit.intent, epoch, digest, expiresAt, demands, approvedBy: [] }
    await saveAction(tx, { ...action, detail: { ...action.detail, held } })
    await append(tx, 'decision', {
      ...decision,
      proposal: { intent: permit.intent, declared: permit.declared },
    })
    return decision
  })
}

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

/** Ends the held actions whose time is up, or that a freeze or a new policy has made void. */
export async function expireHeld(gate: Gate): Promise<void> {
  if ((await gate.store.read((db) => actionsWithStatus(db, 'held', 1))).length === 0) return
  // With no node the time is unknown, and nothing can be sent either.
  const now = await chainNow(gate).catch((error) => {
    if (error instanceof RpcError) return 0
    throw error
  })
  await gate.store.write(async (tx) => {
    const { seen, freeze } = await readWalletState(tx)
    for (const action of await actionsWithStatus(tx, 'held', MAX_HELD)) {
      const { held } = action.detail
      if (!held || freeze || held.epoch !== seen?.epoch || held.digest !== seen.digest) {
        const reason = 'a freeze or a new policy came before it could be sent'
        await endHeld(tx, action, { code: 'APPROVAL_VOID', reason, frozen: freeze !== undefined })
      } else if (held.expiresAt < now) {
        const wasApproved = held.demands.every((demand) => isMet(demand, held.approvedBy))
        const reason = wasApproved
          ? 'its approvals expired before it could be sent'
          : 'it was not approved in time'
        await endHeld(tx, action, { code: 'APPROVAL_EXPIRED', reason })
      }
    }
  })
}
