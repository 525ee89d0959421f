import { stringify } from '../../base/index.ts'
import {
  type ActionRow,
  append,
  type Holder,
  readAction,
  readWalletState,
  type Step,
  saveAction,
  saveStep,
  type Tx,
  type WalletState,
} from '../../ledger/index.ts'
import { type Decision, NotYet, Refusal, withVerdict } from '../../model/index.ts'
import { agreedRules, assertSolvent, type Clearance, judge } from '../check/index.ts'
import { assertNotFrozen, type Standing, staleSnapshot } from '../wallet/index.ts'
import { findEarlier } from './earlier.ts'

/** How long a verdict may be acted on. */
const MAX_VERDICT_AGE_MS = 30_000

/** Refuses if a verdict has grown old, or the store has since learned of a freeze or a change to the registries. */
export function assertStillStands(state: WalletState, standing: Standing): void {
  assertNotFrozen(state)
  if (stringify(state.seen) !== stringify(standing.state.seen))
    throw staleSnapshot('the registries changed while the action was checked')
  if (Date.now() - standing.takenAt > MAX_VERDICT_AGE_MS)
    throw staleSnapshot('the checks took too long for their result to be acted on')
}

/** Checks the freeze and the invariants again, under the wallet's lock. */
export async function checkAgain(tx: Tx, clearance: Clearance): Promise<void> {
  const { run, standing, examined, request } = clearance
  await run.stage('freeze', async () => assertStillStands(await readWalletState(tx), standing))
  const { pending, needs } = await run.stage('invariants', () => judge(tx, clearance, examined))
  await run.stage('simulate', () => assertSolvent(clearance, examined, pending))
  const [need] = needs
  if (need && request.resumes)
    throw new Refusal('APPROVAL_VOID', `it now needs an approval that it does not have: ${need.why}`)
  // Other actions took the rule past its threshold meanwhile. The next pass holds this one.
  if (need) throw new NotYet('APPROVAL_REQUIRED', need.why)
}

/** The id of a decision that already stands for this request. For an approved action, its own once someone else has sent it. */
export async function findTwin(tx: Tx, { request, ruling }: Clearance): Promise<string | undefined> {
  if (!request.approved) return findEarlier(tx, request, ruling.intent.hash)
  const { decision } = await readAction(tx, request.approved.id)
  return decision.status === 'held' ? undefined : decision.id
}

/** A cleared action's row in the ledger. */
export function newAction({ request, ruling }: Clearance, decision: Decision): ActionRow {
  const { declared, safetyContext } = ruling
  return {
    decision,
    idempotencyKey: request.idempotencyKey,
    requestHash: request.hash,
    detail: { declared, safetyContext, builtIn: request.builtIn },
    holder: undefined,
    open: false,
    answered: false,
    createdAt: Date.now(),
  }
}

/** Checks again, then reserves the steps and records their authorization. */
export async function reserveSteps(tx: Tx, clearance: Clearance): Promise<Step[]> {
  const { run, request, ruling, examined, review } = clearance
  await checkAgain(tx, clearance)
  const first = request.resumes?.position ?? 0
  const agreed = agreedRules(clearance)
  const plans = examined.plans.map((plan) => ({ ...plan, agreed }))
  const steps = plans.map((plan, index): Step => {
    const position = first + index
    const fresh = {
      actionId: run.decision.id,
      position,
      state: 'reserved',
      open: true,
      charged: false,
    } as const
    const results = review.results.filter(
      ({ callIndex }) => callIndex >= index && callIndex < index + plan.calls.length,
    )
    return {
      ...fresh,
      ...request.resumes?.steps[position],
      plan: results.length > 0 ? { ...plan, review: { ...review, results } } : plan,
    }
  })
  for (const step of steps) await saveStep(tx, step)
  if (request.resumes) {
    // The rest was traced anew, and may do something else within the same bounds.
    const action = await readAction(tx, run.decision.id)
    await saveAction(tx, { ...action, decision: { ...action.decision, effect: run.decision.effect } })
  }
  if (run.owedEvidence) await append(tx, 'evidence', run.owedEvidence)
  await append(tx, 'authorization', {
    id: run.decision.id,
    intentHash: ruling.intent.hash,
    declared: ruling.declared,
    steps: plans.map((plan, index) => ({ position: first + index, ...plan })),
  })
  return steps
}

/** Enters a cleared action in the ledger, unless a twin got there first: then it gives that decision's id. */
export function reserve(clearance: Clearance, holder: Holder): Promise<Step[] | string> {
  const { gate, run } = clearance
  return gate.ledger.write(async (tx) => {
    const twin = await findTwin(tx, clearance)
    if (twin) return twin
    const steps = await reserveSteps(tx, clearance)
    const decision: Decision = {
      ...run.decision,
      status: 'unknown',
      stages: withVerdict(run.decision.stages, 'execute', 'pending'),
    }
    // An approved action keeps its approvals, in case it stops before anything is signed.
    const action = clearance.request.approved
      ? await readAction(tx, decision.id)
      : newAction(clearance, decision)
    await saveAction(tx, { ...action, decision, holder, open: true, answered: false })
    return steps
  })
}
