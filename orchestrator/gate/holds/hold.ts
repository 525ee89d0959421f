import { getAddress } from 'viem'
import { RpcError, timeAt } from '../../chain/index.ts'
import { describeBounds, withPayees, worstBounds } from '../../effects/index.ts'
import { actionsWithStatus, endHeld, holdAction, MAX_HELD, readWalletState } from '../../ledger/index.ts'
import { type Decision, Refusal, withVerdict } from '../../model/index.ts'
import { isFullyApproved } from '../../policy/index.ts'
import type { Clearance } from '../check/index.ts'
import { findTwin, originOf, type Repeat } from '../lifecycle/index.ts'
import { chainNow, type Gate } from '../wallet/index.ts'

/** Puts a cleared action aside for people to decide. Nothing is reserved. A twin may be waiting already. */
export function hold(clearance: Clearance): Promise<Decision | Repeat> {
  const { gate, run, ruling, standing, request, examined, needs } = clearance
  const { policy, intent, matches } = ruling
  const effects = examined.plans.flatMap((plan) => plan.effects)
  const declared = ruling.declared && withPayees(policy.names, intent.calls, ruling.declared, effects)
  // A signature can do exactly what it says, whatever was declared.
  const worstCase =
    matches.length === 0
      ? run.decision.effect
      : describeBounds(policy.names, worstBounds(policy.names, matches, declared))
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
      worstCase,
    },
  }
  return gate.ledger.write(async (tx) => {
    // The approvers agreed to other demands than the ones that apply now.
    if (request.approved)
      throw new Refusal(
        'APPROVAL_VOID',
        `it now needs an approval that it does not have: ${decision.reason}`,
        { hint: 'Send it again.' },
      )
    const twin = await findTwin(tx, clearance)
    if (twin) return twin
    const held = { intent, epoch, digest, expiresAt, demands, approvedBy: [] }
    const origin = originOf({ ...clearance, ruling: { ...ruling, declared } })
    await holdAction(tx, origin, decision, held, policy.agents.size)
    return decision
  })
}

/** Ends the held actions whose time is up, or that a freeze or a new policy has made void. */
export async function expireHeld(gate: Gate): Promise<void> {
  if ((await gate.ledger.read((db) => actionsWithStatus(db, 'held', 1))).length === 0) return
  // With no node the time is unknown, and nothing can be sent either.
  const now = await chainNow(gate).catch((error) => {
    if (error instanceof RpcError) return 0
    throw error
  })
  await gate.ledger.write(async (tx) => {
    const { seen, freeze } = await readWalletState(tx)
    for (const action of await actionsWithStatus(tx, 'held', MAX_HELD)) {
      const { held } = action.detail
      if (!held || freeze || held.epoch !== seen?.epoch || held.digest !== seen.digest) {
        const reason = 'a freeze or a new policy came before it could be sent'
        await endHeld(tx, action, { code: 'APPROVAL_VOID', reason, frozen: freeze !== undefined })
      } else if (held.expiresAt < now) {
        const wasApproved = isFullyApproved(held)
        const reason = wasApproved
          ? 'its approvals expired before it could be sent'
          : 'it was not approved in time'
        await endHeld(tx, action, { code: 'APPROVAL_EXPIRED', reason })
      }
    }
  })
}
