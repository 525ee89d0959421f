import type { Attempt, Order } from '../../model/index.ts'
import type { Tx } from '../ledger.ts'
import { addAttempt, attemptsOf, type StoredAttempt, updateAttempt } from '../rows/attempts.ts'
import { isUndecided, type Step, saveStep, stepsOf, superseded } from '../rows/steps.ts'
import { readWalletState, saveWalletState } from '../rows/wallet-state.ts'
import { append } from '../trail.ts'

/** What was signed for a step. `nonce` is unset if a remote executor will choose it. */
export type Signing = { attempt: StoredAttempt; order: Order; nonce: number | undefined; executor: string }

/**
 * Stores an attempt before it is sent. A nonce is taken only here, with its signed bytes, so a crash can leave
 * no gap. Gives nothing if another process has taken that nonce meanwhile.
 */
export async function storeAttempt(
  tx: Tx,
  { actionId, position, state }: Step,
  { attempt, order, nonce, executor }: Signing,
): Promise<Step | undefined> {
  const current = (await stepsOf(tx, actionId))[position]
  if (!current || !isUndecided(current) || current.state !== state) throw superseded()
  if (nonce !== undefined && current.nonce === undefined) {
    const wallet = await readWalletState(tx)
    if (nonce !== wallet.nextNonce) return undefined
    await saveWalletState(tx, { ...wallet, nextNonce: nonce + (order.delegate ? 2 : 1) })
  }
  const step: Step = { ...current, state: 'sent', nonce }
  await saveStep(tx, step)
  await addAttempt(tx, step, (await attemptsOf(tx, step)).length, attempt)
  await append(tx, 'attempt', {
    id: actionId,
    position,
    executor,
    attempt: attempt.id,
    nonce,
    terms: order.terms,
    cancels: attempt.cancels,
  })
  return step
}

/** Saves what an executor has learned. It does so before each send, so this stops a send whose step was given up. */
export async function rememberAttempt(tx: Tx, id: string, attempt: Attempt): Promise<void> {
  const steps = await stepsOf(tx, id)
  if (!steps.some(isUndecided) && steps.some(({ state }) => state === 'dropped')) throw superseded()
  await updateAttempt(tx, attempt)
}
