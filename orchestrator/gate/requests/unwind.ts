import { atPriority, readGrants, readHead, viewAt } from '../../chain/index.ts'
import {
  findActionByKey,
  findUnreadable,
  isAlive,
  markTold,
  openPartialActions,
  phaseOf,
  readAction,
  readWalletState,
  recordUnwinding,
  type Step,
  stepsOf,
} from '../../ledger/index.ts'
import {
  type Call,
  type Decision,
  type Grant,
  grantKey,
  OWN_KEY_PREFIX,
  risesOf,
  type Use,
} from '../../model/index.ts'
import { cancelCall, revokeCall } from '../../protocols/index.ts'
import { callsRequest } from '../check/index.ts'
import type { Gate } from '../wallet/index.ts'
import { decide } from './decide.ts'

/** Takes one grant back, through the gate like any other action. */
export function sendRevoke(gate: Gate, grant: Grant, idempotencyKey?: string): Promise<Decision> {
  return sendUrgently(gate, revokeCall(grant), idempotencyKey)
}

/** Cancels a signed order, through the gate like any other action. */
export function sendCancel(gate: Gate, order: Use): Promise<Decision> {
  return sendUrgently(gate, cancelCall(order, gate.wallet))
}

async function sendUrgently(gate: Gate, call: Call, idempotencyKey?: string): Promise<Decision> {
  const request = { ...callsRequest(gate, [call], []), idempotencyKey, isUrgent: true }
  const decision = await atPriority('urgent', () => decide(gate, request))
  await markTold(gate.ledger, decision)
  return decision
}

/** Revokes the allowances of every bundle that stopped part way, and gives those bundles' decisions. */
export async function unwindAll(gate: Gate): Promise<Decision[]> {
  const unwound: Decision[] = []
  const partial = await gate.ledger.read(openPartialActions)
  const unreadable = partial.length > 0 ? await gate.ledger.read(findUnreadable) : []
  for (const { id, lease } of partial) {
    if (isAlive(lease) || unreadable.includes(id)) continue
    const action = await gate.ledger.read((db) => readAction(db, id))
    if (phaseOf(action) !== 'unwinding') continue
    // One refusal says that the freeze is in the way. More would only fill the trail.
    if (!action.detail.hasTriedUnwinding || !(await gate.ledger.read(readWalletState)).freeze)
      unwound.push(await unwind(gate, id))
  }
  return unwound
}

async function unwind(gate: Gate, id: string): Promise<Decision> {
  const landed = (await gate.ledger.read((db) => stepsOf(db, id))).filter(({ state }) => state === 'landed')
  const grants = new Map(
    landed.flatMap(({ plan }) => risesOf(plan.claim)).map(({ grant }) => [grantKey(grant), grant]),
  )
  const revokes: Decision[] = []
  for (const [name, grant] of grants) {
    // Each revoke has a key of its own, so after a crash, or in two processes at once, it is sent only once.
    const key = `${OWN_KEY_PREFIX}unwind:${id}:${name}`
    const earlier = await gate.ledger.read((db) => findActionByKey(db, key))
    if (earlier) await markTold(gate.ledger, earlier.decision)
    if (earlier && !hasLapsed(earlier.decision)) revokes.push(earlier.decision)
    else if (await mayStand(gate, grant, landed)) revokes.push(await sendRevoke(gate, grant, key))
  }
  const isDone = !revokes.some((revoke) => isWaiting(revoke) || hasLapsed(revoke))
  return gate.ledger.write((tx) => recordUnwinding(tx, id, revokes.map(describeRevoke), isDone))
}

function isWaiting({ status, retryable, frozen }: Decision): boolean {
  return status === 'unknown' || status === 'held' || (status === 'blocked' && (retryable || frozen))
}

/** It was held, and ended with nobody having said no. */
function hasLapsed({ code }: Decision): boolean {
  return code === 'APPROVAL_EXPIRED' || code === 'APPROVAL_VOID'
}

/** False only if a block that holds all the landed steps shows the allowance used up. */
async function mayStand({ rpc, wallet }: Gate, grant: Grant, landed: readonly Step[]): Promise<boolean> {
  const { number } = await readHead(rpc)
  if (landed.some(({ block = 0n }) => block > number)) return true
  const [allowance] = await readGrants(viewAt(rpc, number), [grant], wallet)
  return allowance?.amount !== 0n
}

function describeRevoke({ id, status, summary, reason }: Decision): string {
  return status === 'executed'
    ? `an approval that it left was revoked by decision ${id}, ${summary}`
    : `an approval that it left STILL STANDS, as decision ${id}, ${summary}, is ${status}: ${reason}`
}
