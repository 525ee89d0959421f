import { quote } from '../../base/index.ts'
import { findAction, markLost, markTold, readAction } from '../../ledger/index.ts'
import {
  type Decision,
  InputError,
  InterlockError,
  ignoreRefusal,
  isVisibleTo,
  messageOf,
} from '../../model/index.ts'
import type { Request } from '../check/index.ts'
import { type Reorgs, recover, withSignature } from '../lifecycle/index.ts'
import type { Gate } from '../wallet/index.ts'
import { type DecideOptions, decide } from './decide.ts'
import { release, releaseApproved } from './release.ts'
import { unwindAll } from './unwind.ts'

/** Puts a request through the gate, and revokes the allowances of any bundle that stopped part way. */
export async function send(gate: Gate, request: Request, options: DecideOptions = {}): Promise<Decision> {
  let decision = await decide(gate, request, options)
  if (options.dryRun || decision.code === 'BUSY') return decision
  const { id: held, status, approval } = decision
  if (status === 'held' && approval?.approvedBy.length) {
    const released = await release(gate, await gate.ledger.read((db) => readAction(db, held)))
    decision = ['held', 'blocked'].includes(released.status)
      ? released
      : await withSignature(gate, await findCurrent(gate, held))
  }
  // Whatever goes wrong here, the caller must still hear what became of its own action.
  const unwound = await unwindAll(gate).catch((error): Decision[] => {
    const warning = `the allowances of a stopped bundle could not be revoked: ${messageOf(error)}`
    return error instanceof InterlockError ? [] : [{ ...decision, warnings: [...decision.warnings, warning] }]
  })
  if (!options.signal?.aborted && !request.isToldLater) await markTold(gate.ledger, decision)
  else if (options.signal?.aborted && request.idempotencyKey === undefined)
    await markLost(gate.ledger, decision)
  return unwound.find(({ id }) => id === decision.id) ?? decision
}

/** Settles all that is open, sends what has been approved, and finishes what stopped bundles left. What is refused waits for the next call. */
export async function catchUp(gate: Gate, reorgs: Reorgs = 'now'): Promise<void> {
  await recover(gate, reorgs)
  await releaseApproved(gate).catch(ignoreRefusal)
  await unwindAll(gate).catch(ignoreRefusal)
}

/** A decision as it now stands, after the chain has been asked. Anyone may ask, so its caller has not heard it. */
export async function lookUp(gate: Gate, id: string, agent?: string): Promise<Decision> {
  const decision = await findCurrent(gate, id, agent)
  if (decision.status !== 'signed' || !decision.url) return withSignature(gate, decision)
  return { ...decision, warnings: [...decision.warnings, 'only pay_url hands its signature to the server'] }
}

async function findCurrent(gate: Gate, id: string, agent?: string): Promise<Decision> {
  await catchUp(gate)
  const action = await gate.ledger.read((db) => findAction(db, id))
  if (!action || !isVisibleTo(agent, action.decision))
    throw new InputError(
      'id',
      `there is no decision ${quote(id)}`,
      '`interlock audit export` lists them all.',
    )
  return action.decision
}
