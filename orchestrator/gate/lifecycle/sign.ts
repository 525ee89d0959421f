import { type Unwrapped, unwrapGuarded } from '../../accounts/index.ts'
import { stringify } from '../../base/index.ts'
import { timeAt } from '../../chain/index.ts'
import {
  addAttempt,
  append,
  attemptsOf,
  isUndecided,
  readWalletState,
  type Step,
  type StoredAttempt,
  saveStep,
  saveWalletState,
  stepsOf,
  superseded,
} from '../../ledger/index.ts'
import { assertReviewHolds, type Call, callsIntent, type Order, Refusal } from '../../model/index.ts'
import type { Clearance } from '../check/index.ts'
import type { Gate, Standing } from '../wallet/index.ts'
import { assertStillStands } from './reserve.ts'

/** A step with the attempt that may now be sent. */
export type Signed = { step: Step; attempt: StoredAttempt }

type Job = {
  step: Step
  order: Order
  standing: Standing
  /** Throws unless a transaction is the one that was cleared. It is asked before signing, and of the signed bytes. */
  assertCleared(transaction: Unwrapped): void
  cancels?: StoredAttempt['cancels']
}

const changed = (): Refusal =>
  new Refusal('INTENT_CHANGED', 'what was about to be sent is not what the gate checked')

/** Signs a cleared and reserved step, and stores the result before anything can be sent. */
export function signStep({ gate, standing, ruling, review }: Clearance, step: Step): Promise<Signed> {
  const { order } = step.plan
  const assertCleared = ({ chainId, from, call, delegate }: Unwrapped): void => {
    const calls = unwrapGuarded(from, call)?.calls ?? [call]
    // The later steps of a bundle complete the intent that this one begins.
    const { hash } = callsIntent(
      chainId,
      from,
      [...calls, ...ruling.intent.calls.slice(step.plan.calls.length)],
      delegate,
    )
    if (hash !== ruling.intent.hash || call.data !== order.call.data) throw changed()
    assertReviewHolds(review, hash, timeAt(standing.snapshot.head.timestamp))
  }
  return sign(gate, { step, order, standing, assertCleared })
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
  const { hash } = callsIntent(gate.chainId, gate.wallet, [call])
  const assertCleared = (signed: Unwrapped): void => {
    if (callsIntent(signed.chainId, signed.from, [signed.call], signed.delegate).hash !== hash)
      throw changed()
  }
  return sign(gate, { step, order, standing, assertCleared, cancels: options.cancels })
}

/**
 * A nonce is taken only in the transaction that stores its signed bytes, so a crash can leave no gap.
 * If another process took it meanwhile, the bytes are dropped unseen and the next nonce is tried.
 */
function sign(gate: Gate, job: Job): Promise<Signed> {
  const { executor, ledger } = gate
  return gate.signing(async () => {
    for (;;) {
      const state = await ledger.read(readWalletState)
      assertStillStands(state, job.standing)
      const nonce = executor.ownsNonces ? (job.step.nonce ?? state.nextNonce) : undefined
      job.assertCleared(job.order)
      const attempt = { ...(await executor.prepare(job.order, nonce)), cancels: job.cancels }
      const unwrapped = await executor.unwrap(attempt)
      job.assertCleared(unwrapped)
      assertTerms(unwrapped, job.order, nonce)
      const step = await commit(gate, job, attempt, nonce)
      if (step) return { step, attempt }
    }
  })
}

function assertTerms({ signed }: Unwrapped, order: Order, nonce: number | undefined): void {
  const { gas, maxFeePerGas, maxPriorityFeePerGas } = order.terms
  const expected = nonce === undefined ? null : { nonce, terms: { gas, maxFeePerGas, maxPriorityFeePerGas } }
  if (stringify(signed ?? null) !== stringify(expected)) throw changed()
}

function commit(
  gate: Gate,
  job: Job,
  attempt: StoredAttempt,
  nonce: number | undefined,
): Promise<Step | undefined> {
  const { actionId, position } = job.step
  return gate.ledger.write(async (tx) => {
    const state = await readWalletState(tx)
    assertStillStands(state, job.standing)
    const current = (await stepsOf(tx, actionId))[position]
    if (!current || !isUndecided(current) || current.state !== job.step.state) throw superseded()
    if (nonce !== undefined && current.nonce === undefined) {
      if (nonce !== state.nextNonce) return undefined
      await saveWalletState(tx, { ...state, nextNonce: nonce + (job.order.delegate ? 2 : 1) })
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
