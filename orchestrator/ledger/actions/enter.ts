import type { Hex } from 'viem'
import {
  ACTION_METER,
  type Bound,
  type Claim,
  type Decision,
  type Intent,
  isPurchase,
  type Plan,
  paymentTerms,
  type TrailPayload,
  type WriteReview,
  withVerdict,
} from '../../model/index.ts'
import type { Lease } from '../lease.ts'
import type { Tx } from '../ledger.ts'
import type { Resumption } from '../outstanding.ts'
import { roomForRequest } from '../room.ts'
import { type ActionRow, findAction, readAction, saveAction } from '../rows/actions.ts'
import { chargeMeters } from '../rows/meters.ts'
import { addSignature } from '../rows/signatures.ts'
import { type Step, saveStep } from '../rows/steps.ts'
import { append } from '../trail.ts'

// The ways into the ledger for an action that has passed the checks. The caller judges it again in the same transaction.

/** How an action was asked for, and what it takes to check it again. */
export type Origin = Pick<ActionRow, 'idempotencyKey' | 'requestHash' | 'detail'>

/** Transactions that may be signed. `evidence` is an entry of the write policies that is not yet in the trail. */
export type Authorization = {
  id: string
  intentHash: Hex
  declared?: Bound[]
  plans: Plan[]
  review?: WriteReview
  evidence?: TrailPayload<'evidence'>
}

/** The row of an action that nobody has worked on or heard of. */
export function newRow(origin: Origin, decision: Decision): ActionRow {
  return { ...origin, decision, lease: undefined, open: false, answered: false, createdAt: Date.now() }
}

/** Reserves a new or an approved action's steps, and leases the action to whoever will sign them. */
export async function reserveAction(
  tx: Tx,
  origin: Origin,
  cleared: Decision,
  authorization: Authorization,
  lease: Lease,
): Promise<Step[]> {
  const steps = await authorize(tx, cleared, authorization)
  const decision: Decision = {
    ...cleared,
    status: 'unknown',
    stages: withVerdict(cleared.stages, 'execute', 'pending'),
  }
  // An approved action keeps its approvals, in case it stops before anything is signed.
  const action = (await findAction(tx, decision.id)) ?? newRow(origin, decision)
  await saveAction(tx, { ...action, decision, lease, open: true, answered: false })
  return steps
}

/** Replaces the plans of an action's remaining steps. They were traced anew, so `effect` may differ within the same bounds. */
export async function reserveAgain(
  tx: Tx,
  resumes: Resumption,
  authorization: Authorization,
  effect: Decision['effect'],
): Promise<Step[]> {
  const action = await readAction(tx, authorization.id)
  await saveAction(tx, { ...action, decision: { ...action.decision, effect } })
  return authorize(tx, action.decision, authorization, resumes)
}

async function authorize(
  tx: Tx,
  { summary, agent }: Decision,
  { id, intentHash, declared, plans, review, evidence }: Authorization,
  resumes?: Resumption,
): Promise<Step[]> {
  const first = resumes?.position ?? 0
  const steps = plans.map((plan, index): Step => {
    const position = first + index
    const fresh = { actionId: id, position, state: 'reserved', open: true, charged: false } as const
    const results = review?.results.filter(
      ({ callIndex }) => callIndex >= index && callIndex < index + plan.calls.length,
    )
    const reviewed = review && results?.length ? { ...plan, review: { ...review, results } } : plan
    return { ...fresh, ...resumes?.steps[position], plan: reviewed }
  })
  for (const step of steps) await saveStep(tx, step)
  if (evidence) await append(tx, 'evidence', evidence)
  await append(tx, 'authorization', {
    id,
    intentHash,
    summary,
    agent,
    declared,
    steps: plans.map((plan, index) => ({ position: first + index, ...plan })),
  })
  return steps
}

/** A signature that may be given. `claim` is what its holder could do with it. */
export type Issue = {
  intent: Intent
  claim: Claim | undefined
  epoch: number
  digest: Hex
  block: bigint
  now: number
  isHeard: boolean
}

/** Records a signature before it is made, and reserves what it allows. */
export async function issueSignature(
  tx: Tx,
  origin: Origin,
  decision: Decision,
  issue: Issue,
): Promise<void> {
  const { intent, claim, epoch, digest, block } = issue
  await roomForRequest(tx, [decision, intent])
  const uses = intent.kind === 'typedData' ? intent.uses : undefined
  if (uses && claim) await addSignature(tx, { actionId: decision.id, uses, claim })
  else await chargeMeters(tx, new Map([[ACTION_METER, 1n]]), issue.now)
  const signedHold = paymentTerms(intent) && (await findAction(tx, decision.id))?.detail.held
  // The stored name of `awaitsHandOver`.
  const isUnclaimed = Boolean(signedHold) || isPurchase(decision)
  const detail = { ...origin.detail, issued: { intent, epoch, digest }, isUnclaimed, signedHold }
  await saveAction(tx, { ...newRow(origin, decision), detail, answered: issue.isHeard })
  await append(tx, 'signature', {
    event: 'issued',
    id: decision.id,
    intentHash: intent.hash,
    block,
    uses: uses ?? [],
    claim,
    intent,
  })
  await append(tx, 'decision', decision)
}
