import { timeAt } from '../../chain/index.ts'
import { type Db, endHeld, meterReachedAt, readAction, recordWaiting } from '../../ledger/index.ts'
import type { Decision, Refusal } from '../../model/index.ts'
import { type Gate, newestBlock } from '../wallet/index.ts'

/** When enough has left a cap's window for a refused action to fit. It is unknown while reservations are in the way. */
async function roomAt(db: Db, { details, wanted }: Refusal, now: number): Promise<number | undefined> {
  if (details?.freesAt) return Number(details.freesAt)
  if (!wanted?.rolling || wanted.cap === undefined) return undefined
  const { meter, seconds } = wanted.rolling
  const spentAt = await meterReachedAt(db, meter, now - seconds, wanted.amount - wanted.cap)
  return spentAt === undefined ? undefined : spentAt + seconds
}

/** An approved action that is refused for the moment keeps its approvals until they expire, and says what it waits for. */
export function refuseApproved(gate: Gate, refused: Decision, refusal: Refusal): Promise<Decision> {
  const { code, message: reason, retryable } = refusal
  return gate.ledger.write(async (tx) => {
    const action = await readAction(tx, refused.id)
    if (action.decision.status !== 'held') return action.decision
    if (!retryable) return endHeld(tx, action, { ...refused, code, reason })
    const until = await roomAt(tx, refusal, timeAt(newestBlock(gate).timestamp))
    return recordWaiting(tx, action, { code, reason, until })
  })
}

/** Records that an approved action waits for something other than a refusal. */
export function keepWaiting(gate: Gate, id: string, reason: string): Promise<Decision> {
  return gate.ledger.write(async (tx) => {
    const action = await readAction(tx, id)
    return action.decision.status === 'held' ? recordWaiting(tx, action, { reason }) : action.decision
  })
}
