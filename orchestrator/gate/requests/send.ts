import { quote } from '../../base/index.ts'
import {
  type ActionRow,
  awaitsHandOver,
  findAction,
  markLost,
  markTold,
  readAction,
} from '../../ledger/index.ts'
import {
  type Decision,
  InputError,
  InterlockError,
  ignoreRefusal,
  isBusy,
  isPurchase,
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
  if (options.dryRun || isBusy(decision)) return decision
  const { id: held, status, approval } = decision
  if (status === 'held' && approval?.approvedBy.length) {
    const released = await release(gate, await gate.ledger.read((db) => readAction(db, held)))
    decision = ['held', 'blocked'].includes(released.status)
      ? released
      : await withSignature(gate, (await findCurrent(gate, held)).decision, { ...request, ...options })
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

/** Who looks a decision up. A person who reads it has no use for a signature that its caller still waits for. */
type Asker = { agent?: string; isPerson?: boolean }

/** A decision as it now stands, after the chain has been asked. Anyone may ask, so its caller has not heard it. */
export async function lookUp(gate: Gate, id: string, asker: Asker = {}): Promise<Decision> {
  const action = await findCurrent(gate, id, asker.agent)
  const { decision } = action
  const warning = decision.status === 'signed' && whyKept(action, asker)
  return warning ? { ...decision, warnings: [...decision.warnings, warning] } : withSignature(gate, decision)
}

/** Handing over an approved payment's signature uses the approval up, and its caller's next try would be held anew. */
function whyKept(action: ActionRow, { agent, isPerson }: Asker): string | undefined {
  const { decision } = action
  if (isPurchase(decision) && awaitsHandOver(action))
    return 'nothing is paid until pay_url is called again with the same arguments'
  if (isPurchase(decision)) return 'only pay_url hands its signature to the server'
  if (!awaitsHandOver(action) || (!isPerson && agent === decision.agent)) return undefined
  return 'its signature is kept for its caller, who gets it by asking for the same payment again'
}

async function findCurrent(gate: Gate, id: string, agent?: string): Promise<ActionRow> {
  await catchUp(gate)
  const action = await gate.ledger.read((db) => findAction(db, id))
  if (!action || !isVisibleTo(agent, action.decision))
    throw new InputError(
      'id',
      `there is no decision ${quote(id)}`,
      '`interlock audit export` lists them all.',
    )
  return action
}
