import { InputError } from '../base/errors.ts'
import { quote } from '../base/text.ts'
import { findAction, readAction } from '../store/actions.ts'
import type { Decision } from '../store/decision.ts'
import { type DecideOptions, decide } from './decide.ts'
import { recover } from './drive.ts'
import type { Gate } from './gate.ts'
import { markLost, markTold } from './hearing.ts'
import { release, releaseApproved } from './release.ts'
import type { Request } from './request.ts'
import { withSignature } from './stages/issue.ts'
import { unwindAll } from './unwind.ts'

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
  if (!options.signal?.aborted && !request.isToldLater) await markTold(gate, decision)
  else if (options.signal?.aborted && request.idempotencyKey === undefined) await markLost(gate, decision)
  return unwound.find(({ id }) => id === decision.id) ?? decision
}

/** Settles all that is open, sends what has been approved, and finishes what stopped bundles left. It never throws. */
export async function catchUp(gate: Gate): Promise<void> {
  await recover(gate, { reorgs: true })
  await releaseApproved(gate).catch(() => {})
  await unwindAll(gate).catch(() => [])
}

/** A decision as it now stands, after the chain has been asked. Anyone may ask, so its caller has not heard it. */
export async function lookUp(gate: Gate, id: string): Promise<Decision> {
  await catchUp(gate)
  const action = await gate.store.read((db) => findAction(db, id))
  if (!action)
    throw new InputError(
      'id',
      `there is no decision ${quote(id)}`,
      '`interlock audit export` lists them all.',
    )
  return withSignature(gate, action.decision)
}
