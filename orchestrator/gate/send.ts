import { append } from '../audit/trail.ts'
import { InputError } from '../base/errors.ts'
import { quote } from '../base/text.ts'
import { type Grant, grantKey } from '../intent/assets.ts'
import { revokeCall } from '../intent/revokes.ts'
import { risesOf } from '../invariants/claim.ts'
import { findAction, openActions, readAction, saveAction } from '../store/actions.ts'
import type { Decision } from '../store/decision.ts'
import { isAlive } from '../store/holder.ts'
import { stepsOf } from '../store/steps.ts'
import { type DecideOptions, decide } from './decide.ts'
import { recover } from './drive.ts'
import type { Gate } from './gate.ts'
import { release, releaseApproved } from './release.ts'
import { callsRequest, type Request } from './request.ts'
import { withSignature } from './stages/issue.ts'

/** Puts a request through the gate, and takes back the approvals of any bundle that stopped part way. */
export async function send(gate: Gate, request: Request, options: DecideOptions = {}): Promise<Decision> {
  let decision = await decide(gate, request, options)
  if (options.dryRun) return decision
  const { id: held, status, approval } = decision
  if (status === 'held' && approval?.approvedBy.length) {
    const released = await release(gate, await gate.store.read((db) => readAction(db, held)))
    decision = ['held', 'blocked'].includes(released.status) ? released : await lookUp(gate, held)
  }
  const unwound = await unwindAll(gate).catch(() => [])
  return unwound.find(({ id }) => id === decision.id) ?? decision
}

/** Takes one grant back, through the gate like any other action. */
export function sendRevoke(gate: Gate, grant: Grant, idempotencyKey?: string): Promise<Decision> {
  return decide(gate, { ...callsRequest(gate, [revokeCall(grant)], []), idempotencyKey })
}

/** Settles all that is open, sends what has been approved, and finishes what stopped bundles left. It never throws. */
export async function catchUp(gate: Gate): Promise<void> {
  await recover(gate, { reorgs: true })
  await releaseApproved(gate).catch(() => {})
  await unwindAll(gate).catch(() => [])
}

/** A decision as it now stands, after the chain has been asked. */
export async function lookUp(gate: Gate, id: string): Promise<Decision> {
  await catchUp(gate)
  const decision = await gate.store.write(async (tx) => {
    const action = await findAction(tx, id)
    if (!action)
      throw new InputError(
        'id',
        `there is no decision ${quote(id)}`,
        '`interlock audit export` lists them all.',
      )
    const hasEnded = !['unknown', 'held'].includes(action.decision.status)
    if (hasEnded && !action.answered) await saveAction(tx, { ...action, answered: true })
    return action.decision
  })
  return withSignature(gate, decision)
}

async function unwindAll(gate: Gate): Promise<Decision[]> {
  const unwound: Decision[] = []
  for (const { id, holder } of await gate.store.read(openActions)) {
    if (!isAlive(holder) && (await gate.store.read((db) => readAction(db, id))).detail.mustUnwind)
      unwound.push(await unwind(gate, id))
  }
  return unwound
}

/** Each revoke has a key of its own, so after a crash, or in two processes at once, it is sent only once. */
async function unwind(gate: Gate, id: string): Promise<Decision> {
  const landed = (await gate.store.read((db) => stepsOf(db, id))).filter(({ state }) => state === 'landed')
  const grants = new Map(
    landed.flatMap(({ plan }) => risesOf(plan.claim)).map(({ grant }) => [grantKey(grant), grant]),
  )
  const revokes: Decision[] = []
  for (const [key, grant] of grants) revokes.push(await sendRevoke(gate, grant, `unwind:${id}:${key}`))
  const made = revokes.filter(({ code }) => code !== 'NOT_A_REVOKE')
  const notes = made.map(({ id: revokeId, status, summary, reason }) =>
    status === 'executed'
      ? `unwinding: an approval that it left was revoked by decision ${revokeId}, ${summary}`
      : `unwinding: an approval that it left STILL STANDS, as decision ${revokeId}, ${summary}, is ${status}: ${reason}`,
  )
  const mustUnwind = made.some(
    ({ status, retryable, frozen }) => status === 'blocked' && (retryable || frozen),
  )
  return gate.store.write(async (tx) => {
    const action = await readAction(tx, id)
    const warnings = [...action.decision.warnings.filter((text) => !text.startsWith('unwinding: ')), ...notes]
    const decision = { ...action.decision, warnings }
    await saveAction(tx, { ...action, decision, detail: { ...action.detail, mustUnwind }, open: mustUnwind })
    await append(tx, 'decision', decision)
    return decision
  })
}
