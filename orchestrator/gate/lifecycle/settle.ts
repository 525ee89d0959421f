import type { Progress } from '../../accounts/index.ts'
import {
  type Closing,
  type Drop,
  dropStep,
  landStep,
  type Step,
  type StoredAttempt,
} from '../../ledger/index.ts'
import { ignoreRefusal } from '../../model/index.ts'
import { createNames } from '../../protocols/index.ts'
import { reportWrites } from '../check/index.ts'
import { chainNow, findPolicy, type Gate } from '../wallet/index.ts'
import { readActuals } from './actuals.ts'

/** Reads what a step's transaction did, and has the ledger record it. */
export async function settleStep(
  gate: Gate,
  step: Step,
  landed: Extract<Progress, { state: 'landed' }>,
): Promise<void> {
  const { receipt } = landed
  const { cancels } = landed.attempt as StoredAttempt
  const actuals =
    !cancels && receipt.status === 'success' ? await readActuals(gate, step.plan, receipt) : undefined
  const closing = await closingOf(gate, step, await chainNow(gate))
  const isSettled = await gate.ledger.write((tx) =>
    landStep(tx, step, { ...landed, actuals, cancels }, closing),
  )
  if (isSettled && !cancels) await reportWrites(gate, step, receipt.hash).catch(ignoreRefusal)
}

/** Has the ledger end a step with no transaction. */
export async function giveUpStep(gate: Gate, step: Step, drop: Drop): Promise<void> {
  // A step that ends with nothing to charge must not wait for the node.
  const isFree = step.position === 0 && !(drop.keepsClaim && step.plan.claim.outflows.length > 0)
  const closing = await closingOf(gate, step, isFree ? 0 : await chainNow(gate))
  await gate.ledger.write((tx) => dropStep(tx, step, drop, closing))
}

async function closingOf(gate: Gate, { plan }: Step, now: number): Promise<Closing> {
  return { names: (await findPolicy(gate, plan.digest))?.names ?? createNames(gate.wallet), now }
}
