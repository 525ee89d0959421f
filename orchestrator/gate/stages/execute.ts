import { toRefusal } from '../../base/errors.ts'
import type { Decision } from '../../store/decision.ts'
import { withHolder } from '../../store/holder.ts'
import type { Step } from '../../store/steps.ts'
import { sendSigned } from '../advance.ts'
import type { Clearance } from '../clear.ts'
import { drive, LEASE_GRACE_MS, releaseLease } from '../drive.ts'
import { failureOf } from '../resume.ts'
import { withVerdict } from '../run.ts'
import { dropStep } from '../settle.ts'
import { reserve } from './reserve.ts'
import { type Signed, signStep } from './sign.ts'

/**
 * Stage 5: reserve, sign, store, send, and let the chain say what happened. It throws only if nothing was signed,
 * and gives a twin's id if one got there first.
 */
export function execute(clearance: Clearance, signal?: AbortSignal): Promise<Decision | string> {
  const { gate, run } = clearance
  const { id } = run.decision
  const patience = { deadline: Date.now() + gate.settings.waitMs, signal }
  return withHolder(gate.settings.waitMs + LEASE_GRACE_MS, !clearance.request.approved, async (holder) => {
    const reserved = await reserve(clearance, holder)
    if (typeof reserved === 'string') return reserved

    const step = reserved[0] as Step
    let signed: Signed
    try {
      signed = await signStep(clearance, step)
    } catch (error) {
      const refusal = toRefusal(error)
      run.refuse('execute', refusal)
      await dropStep(gate, step, failureOf(refusal))
      return releaseLease(gate, id, holder, { moved: true }, true)
    }
    try {
      const latest = await drive(gate, id, patience, sendSigned(gate, signed))
      return await releaseLease(gate, id, holder, latest, !signal?.aborted && !clearance.request.approved)
    } catch (error) {
      return lostTrackOf(run.decision, signed, toRefusal(error).message)
    }
  })
}

/** The store failed after the signature, so this must not read as a refusal. */
function lostTrackOf(decision: Decision, { step, attempt }: Signed, why: string): Decision {
  return {
    ...decision,
    status: 'unknown',
    stage: 'execute',
    code: 'PENDING',
    reason: `it was sent, but its outcome could not be recorded: ${why}`,
    hint: `Do not send it as a new action. Once the store is back, run \`interlock show ${decision.id}\`.`,
    retryable: true,
    stages: withVerdict(decision.stages, 'execute', 'pending'),
    transactions:
      step.nonce === undefined ? [] : [{ step: 0, hash: attempt.id as `0x${string}`, status: 'pending' }],
  }
}
