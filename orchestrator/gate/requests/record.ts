import { NO_ROOM, recordAnswer, startLedger } from '../../ledger/index.ts'
import { type Decision, InputError } from '../../model/index.ts'
import { type Request, readEarly } from '../check/index.ts'
import type { Gate } from '../wallet/index.ts'

/** Records a decision for which nothing was reserved. It does not use up an idempotency key. */
export async function record(gate: Gate, request: Request, answer: Decision): Promise<Decision> {
  await startLedger(gate.ledger, gate.chainId, gate.sender)
  const reading = await readEarly(gate, request)
  const proposal = reading instanceof InputError ? undefined : reading.proposal
  const isRecorded = await gate.ledger.write((tx) => recordAnswer(tx, request.hash, answer, proposal))
  if (isRecorded) return answer
  return { ...answer, warnings: [...answer.warnings, `this answer is not in the trail: ${NO_ROOM}`] }
}
