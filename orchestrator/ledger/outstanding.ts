import { max } from '../base/index.ts'
import type { Fees, Head } from '../chain/index.ts'
import { type Claim, type Grant, grantKey, isConsumed, NEVER_FALLS, usableAmount } from '../model/index.ts'
import type { Commitments } from '../policy/index.ts'
import { readDeferred } from './draws/deferred.ts'
import type { Db } from './ledger.ts'
import { liveAllowances } from './rows/allowances.ts'
import { looksNote } from './rows/looks.ts'
import { liveSignatures, signaturesEndedAfter } from './rows/signatures.ts'
import { isUndecided, openSteps, type Step, stepsSettledAfter } from './rows/steps.ts'

/** What the ledger needs of a snapshot. */
export type Moment = { nonce: number; head: Pick<Head, 'number' | 'timestamp'> }

/** What the ledger adds to a snapshot. */
export type Outstanding = {
  /** Claims that the meters do not count yet. */
  reserved: Claim[]
  /** Steps whose effect the snapshot's block does not include. */
  unseen: Step[]
  /** Their claims, and those of the signatures that could still be submitted at that block. */
  pending: Claim[]
  commitments: Commitments
}

/**
 * Reads what is outstanding. A resumed action's own remaining steps are left out, since they are being replaced,
 * and the signatures that an action has `submitted` are not pending beside it.
 */
export async function readOutstanding(
  db: Db,
  snapshot: Moment,
  resumes?: Resumption,
  submitted: readonly string[] = [],
): Promise<Outstanding> {
  const resumed = resumes?.steps[resumes.position]
  const isReplaced = (step: Step): boolean =>
    step.actionId === resumed?.actionId && step.position >= resumed.position
  // Whatever comes after a signed step's nonce cannot affect it.
  const comesLater = (step: Step): boolean =>
    resumed?.nonce !== undefined && (step.nonce ?? Number.POSITIVE_INFINITY) > resumed.nonce
  const all = await openSteps(db)
  const open = all.filter((step) => !isReplaced(step))
  const inFlight = open.filter(
    (step) => isUndecided(step) && !(step.nonce !== undefined && step.nonce < snapshot.nonce),
  )
  const unseen = [
    ...inFlight.filter((step) => !comesLater(step)),
    ...(await stepsSettledAfter(db, snapshot.head.number)),
  ]
  const [live, ended] = [await liveSignatures(db), await signaturesEndedAfter(db, snapshot.head.number)]
  const uncharged = open.filter(({ charged, state }) => !charged && state !== 'dropped')
  const signed = [...live, ...ended].filter(({ actionId }) => !submitted.includes(actionId))
  const allowances = (await liveAllowances(db)).map((tracked) => ({
    ...tracked,
    amount: usableAmount(tracked, snapshot.head.timestamp) + (tracked.replaced ?? 0n),
  }))
  const undecided = open.filter(isUndecided).toSorted((a, b) => a.position - b.position)
  return {
    commitments: { allowances, signatures: live, inFlight: undecided.map(stillToCome) },
    reserved: [
      ...[...uncharged.map(({ plan }) => plan), ...live].map(({ claim }) => claim),
      ...(await readDeferred(db, all.filter(isUndecided))),
    ],
    unseen,
    pending: [...unseen.map(({ plan }) => plan), ...signed].map(({ claim }) => claim),
  }
}

/** A step that a reorg reopened has been charged, but an allowance that it replaced stands again for now. */
function stillToCome({ charged, plan }: Step): Claim {
  if (!charged) return plan.claim
  const restored = plan.claim.approvals.filter((change) => !isConsumed(plan, change))
  const approvals = restored.map(({ before, after, ...change }) => ({
    ...change,
    before: 0n,
    after: before < NEVER_FALLS ? max(before, after) : after,
  }))
  return { ...plan.claim, outflows: [], parts: undefined, approvals }
}

/** The grants that open steps change. Their figures are in motion until those steps settle. */
export async function grantsInMotion(db: Db): Promise<Map<string, Grant>> {
  const changes = (await openSteps(db)).filter(isUndecided).flatMap(({ plan }) => plan.claim.approvals)
  return new Map(changes.map(({ grant }) => [grantKey(grant), grant]))
}

/** Every grant that the ledger knows may stand. */
export async function knownGrants(db: Db): Promise<Grant[]> {
  const signed = (await liveSignatures(db)).flatMap(({ claim }) => claim.approvals)
  return [
    ...(await liveAllowances(db)).map(({ grant }) => grant),
    ...((await looksNote.read(db))?.looks.at(-1)?.emptied ?? []),
    ...(await grantsInMotion(db)).values(),
    ...signed.map(({ grant }) => ({ ...grant, signature: undefined })),
  ]
}

/** The rest of an action in the ledger, from the step at `position`. A replacement must pay `leastFees`. */
export type Resumption = { steps: Step[]; position: number; leastFees?: Fees }
