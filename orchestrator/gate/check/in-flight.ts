import type { Step } from '../../ledger/index.ts'
import { agentsIn, type Grant, isConsumed, isVisibleTo, NotYet, PERMIT2 } from '../../model/index.ts'
import type { Ruling } from '../../policy/index.ts'
import { revokeFunction } from '../../protocols/index.ts'
import type { Context } from './context.ts'

/** A contract could draw on an allowance that is still on its way, which the trace would not show. */
export function assertTraceCurrent(
  { request, ruling }: Context,
  runsCode: boolean,
  unseen: readonly Step[],
): void {
  const own = request.resumes?.steps[0]?.actionId
  if (unseen.some(({ actionId }) => actionId === own))
    throw new NotYet('STALE_SNAPSHOT', "the node does not show this action's last step yet")
  const isVisible = ({ plan }: Step): boolean =>
    isVisibleTo(request.agent, { agent: agentsIn(plan.claim.rules)[0] })
  const called = (step: Step): string =>
    isVisible(step) ? `decision ${step.actionId}` : "another caller's action"
  const inTheWay =
    ruling.intent.kind === 'delegation' ? unseen[0] : unseen.find(({ plan }) => plan.order.delegate)
  if (inTheWay)
    throw new NotYet(
      'DELEGATION_PENDING',
      `a change of delegate goes alone, and ${called(inTheWay)} has not landed`,
    )
  // Even one that lowers an allowance raises it again, if the spender draws first.
  const grants = ({ plan }: Step): boolean =>
    plan.claim.approvals.some(
      (change) => change.after > 0n && !isConsumed(plan, change) && !revokesOthers(ruling, change.grant),
    )
  const approving = runsCode && unseen.find(grants)
  if (!approving) return
  throw new NotYet(
    'APPROVAL_PENDING',
    `an approval (${called(approving)}) has not landed, and a contract call cannot be traced until it has`,
    isVisible(approving)
      ? `Try again once \`interlock show ${approving.actionId}\` says that it has ended.`
      : 'Try again in a few seconds.',
  )
}

/** Whether every call only revokes, on a contract that the policy trusts, from someone other than this spender. */
function revokesOthers({ intent, policy }: Ruling, { spender }: Grant): boolean {
  return intent.calls.every(
    (call) =>
      revokeFunction(call, policy.names) &&
      (call.to === PERMIT2 || policy.names.tokens.has(call.to)) &&
      call.to !== spender &&
      !call.data.includes(spender.slice(2)),
  )
}
