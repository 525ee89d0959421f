import type { Hex } from 'viem'
import { type Step, StoreFailure, withHolder } from '../../ledger/index.ts'
import { type Decision, type Refusal, toRefusal, withVerdict } from '../../model/index.ts'
import type { Clearance } from '../check/index.ts'
import { sendSigned } from './advance.ts'
import { drive, LEASE_GRACE_MS, releaseLease } from './drive.ts'
import { markLeft } from './hearing.ts'
import { reserve } from './reserve.ts'
import { failureOf } from './resume.ts'
import { dropStep } from './settle.ts'
import { type Signed, signStep } from './sign.ts'

/**
 * Stage 5: reserve, sign, store, send, and let the chain say what happened. It throws only if nothing was signed,
 * and gives a twin's id if one got there first.
 */
export function execute(clearance: Clearance, signal?: AbortSignal): Promise<Decision | string> {
  const { gate, run, request } = clearance
  const { id } = run.decision
  const patience = { deadline: Date.now() + gate.settings.waitMs, signal }
  return withHolder(gate.settings.waitMs + LEASE_GRACE_MS, !request.approved, async (holder) => {
    const reserved = await reserve(clearance, holder)
    if (typeof reserved === 'string') return reserved

    const step = reserved[0] as Step
    // The retry of a caller who left may come while this call still waits for the node.
    const leave = (): void => void markLeft(gate, id)
    if (signal?.aborted) leave()
    signal?.addEventListener('abort', leave)
    let signed: Signed | undefined
    try {
      signed = await signStep(clearance, step).catch((error) => giveUp(clearance, step, toRefusal(error)))
      const latest = signed
        ? await drive(gate, id, patience, sendSigned(gate, signed))
        : ({ moved: true } as const)
      if (signal?.aborted || request.approved) return await releaseLease(gate, id, holder, latest)
      return await releaseLease(gate, id, holder, latest, request.isToldLater ? 'later' : 'now')
    } catch (error) {
      return lostTrackOf(run.decision, signed, toRefusal(error).message)
    } finally {
      signal?.removeEventListener('abort', leave)
    }
  })
}

/** Ends a step whose signature was refused or not stored. If it was stored after all, the step stays open. */
async function giveUp({ gate }: Clearance, step: Step, refusal: Refusal): Promise<undefined> {
  const failure = failureOf(refusal)
  const lost = { ...failure, code: 'NOT_SENT', reason: `nothing was sent, since ${refusal.message}` }
  await dropStep(gate, step, refusal instanceof StoreFailure ? lost : failure)
  return undefined
}

/** The store may hold a signature, which recovery would send, so this must not read as a refusal. */
function lostTrackOf(decision: Decision, signed: Signed | undefined, why: string): Decision {
  return {
    ...decision,
    status: 'unknown',
    stage: 'execute',
    code: 'PENDING',
    reason: `it may have been sent, but its outcome could not be recorded: ${why}`,
    hint: `Do not send it as a new action. Once the store is back, the same action again gives the outcome.`,
    retryable: true,
    stages: withVerdict(decision.stages, 'execute', 'pending'),
    transactions:
      signed?.step.nonce === undefined
        ? []
        : [{ step: 0, hash: signed.attempt.id as Hex, status: 'pending' }],
  }
}
