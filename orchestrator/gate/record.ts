import { append, startStore } from '../audit/trail.ts'
import { InputError } from '../base/errors.ts'
import { findAction, saveAction } from '../store/actions.ts'
import type { Decision } from '../store/decision.ts'
import type { Gate } from './gate.ts'
import { readEarly } from './read-early.ts'
import type { Request } from './request.ts'

/** Records a decision for which nothing was reserved. It does not use up an idempotency key. */
export async function record(gate: Gate, request: Request, decision: Decision): Promise<Decision> {
  await startStore(gate.store, gate.chainId, gate.wallet)
  const reading = await readEarly(gate, request)
  await gate.store.write(async (tx) => {
    if (await findAction(tx, decision.id)) return
    const fields = { idempotencyKey: undefined, requestHash: request.hash, detail: {}, holder: undefined }
    await saveAction(tx, { ...fields, decision, open: false, answered: true, createdAt: Date.now() })
    await append(tx, 'decision', {
      ...decision,
      proposal: reading instanceof InputError ? undefined : reading.proposal,
    })
  })
  return decision
}
