import { max, stringify } from '../../base/index.ts'
import type { Receipt } from '../../chain/index.ts'
import type { Names, StepResult } from '../../model/index.ts'
import type { Tx } from '../ledger.ts'
import { acceptedBlockOf } from '../registries.ts'
import { attemptsOf, type StoredAttempt } from '../rows/attempts.ts'
import { countBooked } from '../rows/looks.ts'
import { isUndecided, type Step, saveStep, stepsOf, superseded } from '../rows/steps.ts'
import { readWalletState, saveWalletState } from '../rows/wallet-state.ts'
import { settleSubmitted } from '../signatures.ts'
import { append } from '../trail.ts'
import { type Actuals, moveAllowances } from './allowances.ts'
import { conclude } from './conclude.ts'

/** Why a step did not succeed. */
export type Failure = NonNullable<StepResult['failure']>

const NOTHING = { outflows: [], gains: [], paid: [], fee: 0n }

/** What concluding an action needs: the names for its decision, and the time in seconds for its charges. */
export type Closing = { names: Names; now: number }

/** A step's transaction in a block. `actuals` is set if it succeeded, and `cancels` if it was the empty replacement. */
export type Landing = {
  receipt: Receipt
  actuals?: Actuals
  cancels?: StoredAttempt['cancels']
  sponsored: boolean
  noncesUsed: number
}

/** Records what the chain did with a step. Says whether it was this call that ended the step. */
export async function landStep(tx: Tx, step: Step, landing: Landing, closing: Closing): Promise<boolean> {
  const { receipt, actuals, cancels } = landing
  const [block, { names, now }] = [receipt.blockNumber, closing]
  const steps = await stepsOf(tx, step.actionId)
  if (steps[step.position]?.state !== 'sent') return false
  if (actuals && !step.charged) await moveAllowances(tx, names.wallet, step, { block, now }, actuals)
  if (actuals) await settleSubmitted(tx, step, actuals.outflows, block, now)

  const wallet = await readWalletState(tx)
  // A nonce of the ledger's was counted when it was signed, and an affirmation counts all before it.
  const isUncounted = step.nonce === undefined && block > acceptedBlockOf(wallet)
  const noncesCounted = isUncounted ? landing.noncesUsed : undefined
  await saveWalletState(tx, {
    ...wallet,
    nextNonce: wallet.nextNonce + (noncesCounted ?? 0),
    settledBlock: max(wallet.settledBlock, block),
  })

  const { outflows, gains, paid } = actuals ?? NOTHING
  const reverted = { code: 'REVERTED', reason: `transaction ${receipt.hash} reverted on chain` }
  const result: StepResult = {
    hash: receipt.hash,
    blockHash: receipt.blockHash,
    outflows,
    gains,
    paid,
    fee: landing.sponsored ? 0n : receipt.fee,
    failure: actuals ? undefined : (cancels ?? reverted),
    noncesCounted,
  }
  const state = cancels ? 'cancelled' : actuals ? 'landed' : 'reverted'
  await endStep(tx, steps, { ...step, state, block, result }, closing)
  return true
}

/** Why a step ends with no transaction of its own. */
export type Drop = {
  failure: Failure
  /** It may have been paid all the same, so its outflow is charged. */
  keepsClaim?: boolean
  /** The drop is void if a send of this attempt has begun since it was read. */
  unsent?: StoredAttempt
}

/** Ends a step with no transaction, unless it has moved on since it was read. */
export async function dropStep(
  tx: Tx,
  step: Step,
  { failure, keepsClaim, unsent }: Drop,
  closing: Closing,
): Promise<void> {
  const steps = await stepsOf(tx, step.actionId)
  if (steps[step.position]?.state !== step.state) return
  if (unsent && stringify(await attemptsOf(tx, step)) !== stringify([unsent])) throw superseded()
  const result = { ...NOTHING, outflows: keepsClaim ? step.plan.claim.outflows : [], failure }
  await countBooked(tx, 'other', result.outflows, undefined)
  await endStep(tx, steps, { ...step, state: 'dropped', result }, closing)
}

type EndedStep = Step & { state: Exclude<Step['state'], 'reserved' | 'sent'>; result: StepResult }

/** A step that did not succeed takes the unsigned ones after it with it. The last to end concludes the action. */
async function endStep(
  tx: Tx,
  steps: readonly Step[],
  ended: EndedStep,
  { names, now }: Closing,
): Promise<void> {
  await returnUnusedNonce(tx, ended)
  const { actionId: id, position, state, block, result } = ended
  await append(tx, 'settlement', { id, position, state, block, ...result })
  const next = steps.map((step): Step => {
    if (step.position === position) return ended
    return state !== 'landed' && step.state === 'reserved'
      ? { ...step, state: 'dropped', result: NOTHING }
      : step
  })
  if (next.some(isUndecided)) await saveStep(tx, ended)
  else await conclude(tx, next, names, now)
}

/** A delegation takes two nonces. If another transaction took its place, the second is still free. */
async function returnUnusedNonce(tx: Tx, { plan, state, nonce }: Step): Promise<void> {
  if (!plan.order.delegate || nonce === undefined || state === 'landed' || state === 'reverted') return
  const wallet = await readWalletState(tx)
  if (wallet.nextNonce === nonce + 2) await saveWalletState(tx, { ...wallet, nextNonce: nonce + 1 })
}
