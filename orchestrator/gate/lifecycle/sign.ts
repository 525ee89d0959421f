import type { Unwrapped } from '../../accounts/index.ts'
import { createQueue, type Queue, stringify } from '../../base/index.ts'
import { timeAt } from '../../chain/index.ts'
import { readWalletState, type Step, type StoredAttempt, storeAttempt } from '../../ledger/index.ts'
import { assertReviewHolds, type Call, callsIntent, type Order, Refusal } from '../../model/index.ts'
import type { Clearance } from '../check/index.ts'
import { assertStillStands, type Gate, perGate, type Standing } from '../wallet/index.ts'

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
    const { wallet = from, calls } = gate.account.history.unwrap(call)
    // The later steps of a bundle complete the intent that this one begins.
    const { hash } = callsIntent(
      chainId,
      wallet,
      [...calls, ...ruling.intent.calls.slice(step.plan.calls.length)],
      delegate,
    )
    if (hash !== ruling.intent.hash || from !== gate.sender || call.data !== order.call.data) throw changed()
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
  const call: Call = { to: gate.sender, value: 0n, data: '0x' }
  const order = {
    chainId: gate.chainId,
    from: gate.sender,
    call,
    terms: options.terms,
    block: step.plan.order.block,
  }
  const { hash } = callsIntent(gate.chainId, gate.sender, [call])
  const assertCleared = (signed: Unwrapped): void => {
    if (callsIntent(signed.chainId, signed.from, [signed.call], signed.delegate).hash !== hash)
      throw changed()
  }
  return sign(gate, { step, order, standing, assertCleared, cancels: options.cancels })
}

/** The wallet signs one at a time, so that this process's actions do not race each other for a nonce. */
export const signingQueue: (gate: Gate) => Queue = perGate(createQueue)

/** If another process takes the nonce meanwhile, the signed bytes are dropped unseen and the next nonce is tried. */
function sign(gate: Gate, job: Job): Promise<Signed> {
  const {
    ledger,
    account: { executor },
  } = gate
  const { order, standing } = job
  return signingQueue(gate)(async () => {
    for (;;) {
      const state = await ledger.read(readWalletState)
      assertStillStands(state, standing)
      const offered = job.step.nonce ?? state.nextNonce
      job.assertCleared(order)
      const attempt = { ...(await executor.prepare(order, offered)), cancels: job.cancels }
      const unwrapped = await executor.unwrap(attempt)
      job.assertCleared(unwrapped)
      assertTerms(unwrapped, job, offered)
      const step = await ledger.write(async (tx) => {
        assertStillStands(await readWalletState(tx), standing)
        return storeAttempt(tx, job.step, {
          attempt,
          order,
          nonce: unwrapped.signed?.nonce,
          executor: executor.name,
        })
      })
      if (step) return { step, attempt }
    }
  })
}

/** An executor may leave the nonce and fees to others, but not for a step that has its nonce already. */
function assertTerms({ signed }: Unwrapped, { step, order }: Job, nonce: number): void {
  if (!signed && step.nonce === undefined) return
  const { gas, maxFeePerGas, maxPriorityFeePerGas } = order.terms
  if (stringify(signed ?? null) !== stringify({ nonce, terms: { gas, maxFeePerGas, maxPriorityFeePerGas } }))
    throw changed()
}
