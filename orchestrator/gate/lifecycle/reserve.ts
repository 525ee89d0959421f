import {
  type Authorization,
  type Lease,
  type Origin,
  phaseOf,
  readAction,
  readWalletState,
  reserveAction,
  type Step,
  type Tx,
} from '../../ledger/index.ts'
import { NotYet, Refusal } from '../../model/index.ts'
import { agreedRules, assertSolvent, type Clearance, judge } from '../check/index.ts'
import { assertStillStands } from '../wallet/index.ts'
import { findEarlier } from './earlier.ts'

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

/** The answer to a request that an earlier decision already stands for. */
export type Repeat = { repeats: string }

/** The decision that already stands for a request. For an approved action, its own once someone else has sent it. */
export async function findTwin(tx: Tx, { request, ruling }: Clearance): Promise<Repeat | undefined> {
  if (request.approved) {
    const action = await readAction(tx, request.approved.id)
    return phaseOf(action) === 'held' ? undefined : { repeats: action.decision.id }
  }
  const earlier = await findEarlier(tx, request, ruling.intent.hash)
  return earlier === undefined ? undefined : { repeats: earlier }
}

/** How a cleared action was asked for. */
export function originOf({ request, ruling: { declared, safetyContext } }: Clearance): Origin {
  const { idempotencyKey, hash, builtIn } = request
  return { idempotencyKey, requestHash: hash, detail: { declared, safetyContext, builtIn } }
}

/** What a clearance lets be signed. */
export function authorizationOf(clearance: Clearance): Authorization {
  const { id, ruling, examined, review, evidence } = clearance
  const agreed = agreedRules(clearance)
  const plans = examined.plans.map((plan) => ({ ...plan, agreed }))
  return { id, intentHash: ruling.intent.hash, declared: ruling.declared, plans, review, evidence }
}

/** Judges a cleared action again under the lock and reserves it, unless a twin got there first. */
export function reserve(clearance: Clearance, lease: Lease): Promise<Step[] | Repeat> {
  return clearance.gate.ledger.write(async (tx) => {
    const twin = await findTwin(tx, clearance)
    if (twin) return twin
    await checkAgain(tx, clearance)
    return reserveAction(tx, originOf(clearance), clearance.run.decision, authorizationOf(clearance), lease)
  })
}
