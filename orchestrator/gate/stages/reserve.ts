import { append } from '../../audit/trail.ts'
import { stringify } from '../../base/json.ts'
import { saveAction } from '../../store/actions.ts'
import type { Decision } from '../../store/decision.ts'
import type { Holder } from '../../store/holder.ts'
import { type Step, saveStep } from '../../store/steps.ts'
import type { Tx } from '../../store/store.ts'
import { readWalletState, type WalletState } from '../../store/wallet-state.ts'
import type { Clearance } from '../clear.ts'
import { findEarlier } from '../earlier.ts'
import { type Standing, staleSnapshot } from '../observe.ts'
import { withVerdict } from '../run.ts'
import { assertNotFrozen } from './freeze.ts'
import { judge } from './invariants.ts'
import { assertSolvent } from './simulate.ts'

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

/** Checks the freeze and the invariants again under the wallet's lock, then reserves the steps and records their authorization. */
export async function reserveSteps(tx: Tx, clearance: Clearance): Promise<Step[]> {
  const { run, request, permit, standing, examined } = clearance
  await run.stage('freeze', async () => assertStillStands(await readWalletState(tx), standing))
  const { unseen } = await run.stage('invariants', () => judge(tx, clearance, examined))
  await run.stage('simulate', () => assertSolvent(clearance, examined, unseen))
  const first = request.resumes?.position ?? 0
  const steps = examined.plans.map((plan, index): Step => {
    const position = first + index
    const fresh = {
      actionId: run.decision.id,
      position,
      state: 'reserved',
      open: true,
      charged: false,
    } as const
    return { ...fresh, ...request.resumes?.steps[position], plan }
  })
  for (const step of steps) await saveStep(tx, step)
  await append(tx, 'authorization', {
    id: run.decision.id,
    intentHash: permit.intent.hash,
    declared: permit.declared,
    steps: steps.map(({ position, plan }) => ({ position, ...plan })),
  })
  return steps
}

/** Enters a cleared action in the ledger, unless a twin got there first: then it gives that decision's id. */
export function reserve(clearance: Clearance, holder: Holder): Promise<Step[] | string> {
  const { gate, run, request, permit } = clearance
  return gate.store.write(async (tx) => {
    const earlier = await findEarlier(tx, request, permit.intent.hash)
    if (earlier) return earlier
    const steps = await reserveSteps(tx, clearance)
    const decision: Decision = {
      ...run.decision,
      status: 'unknown',
      stages: withVerdict(run.decision.stages, 'execute', 'pending'),
    }
    await saveAction(tx, {
      decision,
      idempotencyKey: request.idempotencyKey,
      requestHash: request.hash,
      detail: { declared: permit.declared, builtIn: request.builtIn },
      holder,
      open: true,
      answered: false,
      createdAt: Date.now(),
    })
    return steps
  })
}
