import type { Hex } from 'viem'
import { markLeft, releaseLease, type Sent, type Step, StoreFailure, withLease } from '../../ledger/index.ts'
import { type Decision, type Refusal, toRefusal, withVerdict } from '../../model/index.ts'
import type { Clearance } from '../check/index.ts'
import type { Gate } from '../wallet/index.ts'
import { failureOf } from './next-move.ts'
import { callersPatience } from './recovery.ts'
import { type Repeat, reserve } from './reserve.ts'
import { LEASE_GRACE_MS, runAction } from './runner.ts'
import { giveUpStep } from './settle.ts'
import { type Signed, signStep } from './sign.ts'

/** Who waits for an action. `onSigned` says that it no longer needs its place in the line. */
export type Caller = { signal?: AbortSignal; onSigned?(): void }

/** Stage 5: reserve, sign, store, send, and let the chain say what happened. It throws only if nothing was signed. */
export function execute(clearance: Clearance, { signal, onSigned }: Caller = {}): Promise<Decision | Repeat> {
  const { gate, id, run, request } = clearance
  const patience = callersPatience(gate, signal)
  return withLease(gate.settings.waitMs + LEASE_GRACE_MS, !request.approved, async (lease) => {
    const steps = await reserve(clearance, lease)
    if ('repeats' in steps) return steps
    const first = steps[0] as Step
    // The retry of a caller who left may come while this call still waits for the node.
    const leave = (): void => void markLeft(gate.ledger, id)
    if (signal?.aborted) leave()
    signal?.addEventListener('abort', leave)
    let signed: Signed | undefined
    try {
      signed = await signStep(clearance, first).catch((error) => giveUp(gate, first, toRefusal(error)))
      onSigned?.()
      const sent: Sent | undefined = signed && {
        kind: 'sent',
        steps,
        step: signed.step,
        attempts: [signed.attempt],
      }
      const waiting = sent ? await runAction(gate, id, patience, sent) : {}
      const isCallerHere = !signal?.aborted && !request.approved
      const told = request.isToldLater ? 'later' : 'now'
      return await gate.ledger.write((tx) =>
        releaseLease(tx, id, lease, waiting, isCallerHere ? told : undefined),
      )
    } catch (error) {
      return lostTrackOf(run.decision, signed, toRefusal(error).message)
    } finally {
      signal?.removeEventListener('abort', leave)
    }
  })
}

/** Ends a step whose signature was refused or not stored. If it was stored after all, the step stays open. */
async function giveUp(gate: Gate, step: Step, refusal: Refusal): Promise<undefined> {
  const failure = failureOf(refusal)
  const lost = { ...failure, code: 'NOT_SENT', reason: `nothing was sent, since ${refusal.message}` }
  await giveUpStep(gate, step, { failure: refusal instanceof StoreFailure ? lost : failure })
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
