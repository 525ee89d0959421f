import { append } from '../../audit/trail.ts'
import { Refusal } from '../../base/errors.ts'
import { stringify } from '../../base/json.ts'
import type { Order, Unwrapped } from '../../executors/executor.ts'
import type { Call } from '../../intent/call.ts'
import { callsIntent } from '../../intent/intent.ts'
import { addAttempt, attemptsOf, type StoredAttempt } from '../../store/attempts.ts'
import { isUndecided, type Step, saveStep, stepsOf } from '../../store/steps.ts'
import { readWalletState, saveWalletState } from '../../store/wallet-state.ts'
import type { Clearance } from '../clear.ts'
import type { Gate } from '../gate.ts'
import type { Standing } from '../observe.ts'
import { assertStillStands } from './reserve.ts'

/** A step with the attempt that may now be sent. */
export type Signed = { step: Step; attempt: StoredAttempt }

type Job = {
  step: Step
  order: Order
  calls: readonly Call[]
  standing: Standing
  cancels?: StoredAttempt['cancels']
}

/** Signs a cleared and reserved step, and stores the result before anything can be sent. */
export function signStep({ gate, standing, permit }: Clearance, step: Step): Promise<Signed> {
  const calls = permit.intent.calls.slice(0, step.plan.calls.length)
  return sign(gate, { step, order: step.plan.order, calls, standing })
}

/** Signs an empty transfer to the wallet itself at a step's nonce, so that the step can never land. */
export function signCancellation(
  gate: Gate,
  standing: Standing,
  step: Step,
  options: Pick<Order, 'terms'> & Required<Pick<Job, 'cancels'>>,
): Promise<Signed> {
  const call: Call = { to: gate.wallet, value: 0n, data: '0x' }
  const order = {
    chainId: gate.chainId,
    from: gate.wallet,
    call,
    terms: options.terms,
    block: step.plan.order.block,
  }
  return sign(gate, { step, order, calls: [call], standing, cancels: options.cancels })
}

/**
 * A nonce is taken only in the transaction that stores its signed bytes, so a crash can leave no gap.
 * If another process took it meanwhile, the bytes are dropped unseen and the next nonce is tried.
 */
function sign(gate: Gate, job: Job): Promise<Signed> {
  const { executor, store } = gate
  return gate.signing(async () => {
    for (;;) {
      const state = await store.read(readWalletState)
      assertStillStands(state, job.standing)
      const nonce = executor.ownsNonces ? (job.step.nonce ?? state.nextNonce) : undefined
      const attempt = { ...(await executor.prepare(job.order, nonce)), cancels: job.cancels }
      assertCarries(gate, await executor.unwrap(attempt), job, nonce)
      const step = await commit(gate, job, attempt, nonce)
      if (step) return { step, attempt }
    }
  })
}

function assertCarries(
  gate: Gate,
  unwrapped: Unwrapped,
  { order, calls }: Job,
  nonce: number | undefined,
): void {
  const { chainId, from, call, signed } = unwrapped
  const isSameIntent =
    callsIntent(chainId, from, [call]).hash === callsIntent(gate.chainId, gate.wallet, calls).hash
  const { gas, maxFeePerGas, maxPriorityFeePerGas } = order.terms
  const expected =
    nonce === undefined ? undefined : { nonce, terms: { gas, maxFeePerGas, maxPriorityFeePerGas } }
  if (isSameIntent && stringify(signed ?? null) === stringify(expected ?? null)) return
  throw new Refusal('INTENT_CHANGED', 'what the executor was about to send is not what the gate checked')
}

function commit(
  gate: Gate,
  job: Job,
  attempt: StoredAttempt,
  nonce: number | undefined,
): Promise<Step | undefined> {
  const { actionId, position } = job.step
  return gate.store.write(async (tx) => {
    const state = await readWalletState(tx)
    assertStillStands(state, job.standing)
    const current = (await stepsOf(tx, actionId))[position]
    if (!current || !isUndecided(current) || current.state !== job.step.state)
      throw new Refusal('SUPERSEDED', 'another process took this action over', { retryable: true })
    if (nonce !== undefined && current.nonce === undefined) {
      if (nonce !== state.nextNonce) return undefined
      await saveWalletState(tx, { ...state, nextNonce: nonce + 1 })
    }
    const step: Step = { ...current, state: 'sent', nonce }
    await saveStep(tx, step)
    await addAttempt(tx, step, (await attemptsOf(tx, step)).length, attempt)
    const { terms } = job.order
    await append(tx, 'attempt', {
      id: actionId,
      position,
      executor: gate.executor.kind,
      attempt: attempt.id,
      nonce,
      terms,
      cancels: job.cancels,
    })
    return step
  })
}
