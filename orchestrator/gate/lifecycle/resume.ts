import {
  type Resumption,
  readAction,
  reserveAgain,
  type Step,
  stepsOf,
  superseded,
} from '../../ledger/index.ts'
import { type Clearance, callsRequest, clear, type Request, type Run } from '../check/index.ts'
import type { Gate } from '../wallet/index.ts'
import { authorizationOf, checkAgain } from './reserve.ts'

/** Puts an action's remaining steps through stages 0 to 4 again, and reserves them anew. */
export async function clearAgain(
  gate: Gate,
  run: Run,
  resumes: Resumption,
): Promise<{ clearance: Clearance; step: Step }> {
  const { detail, decision } = await gate.ledger.read((db) => readAction(db, run.decision.id))
  const calls = resumes.steps.slice(resumes.position).flatMap(({ plan }) => plan.calls)
  const current = resumes.steps[resumes.position] as Step
  const { builtIn, declared, safetyContext } = detail
  const from = builtIn ? gate.sender : gate.wallet
  const request = callsRequest(gate, calls, declared, resumes.steps[0]?.plan.order.delegate, from)
  const propose: Request['propose'] = (names) => ({ ...request.propose(names), safetyContext })
  const cleared = await clear(gate, { ...request, propose, builtIn, agent: decision.agent, resumes }, run)
  const clearance = current.state === 'sent' ? searchedFrom(cleared, current.plan.order.block) : cleared
  const [step] = await gate.ledger.write(async (tx) => {
    // Writing back steps that have moved on meanwhile would have them signed or charged twice.
    const stored = await stepsOf(tx, run.decision.id)
    if (stored.some(({ state }, position) => state !== resumes.steps[position]?.state)) throw superseded()
    await checkAgain(tx, clearance)
    return reserveAgain(tx, resumes, authorizationOf(clearance), run.decision.effect)
  })
  return { clearance, step: step as Step }
}

/** An earlier attempt may have landed at any time since the first check, so the search must still start there. */
function searchedFrom(clearance: Clearance, block: bigint): Clearance {
  const plans = clearance.examined.plans.map((plan, index) =>
    index === 0 ? { ...plan, order: { ...plan.order, block } } : plan,
  )
  return { ...clearance, examined: { ...clearance.examined, plans } }
}
