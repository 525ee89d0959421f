import { type Fees, feesAt, PLAIN_GAS, RpcError, readRollupFee, readTip } from '../../chain/index.ts'
import {
  type Resumption,
  readAction,
  type Step,
  type StoredAttempt,
  StoreFailure,
  stepsOf,
  superseded,
} from '../../ledger/index.ts'
import { type Claim, Frozen, NotYet, Refusal, type Terms } from '../../model/index.ts'
import { checkFees } from '../../policy/index.ts'
import { type Clearance, callsRequest, clear, createRun, type Request, type Run } from '../check/index.ts'
import { type Gate, policyInForce, type Standing } from '../wallet/index.ts'
import { reserveSteps } from './reserve.ts'
import type { Failure } from './settle.ts'
import { type Signed, signCancellation, signStep } from './sign.ts'

/** Room for a delegate's receive function. */
const DELEGATED_GAS = 60_000n

const PASSING = [
  'CHECK_FAILED',
  'CHECK_TIMEOUT',
  'SIMULATOR_UNAVAILABLE',
  'FEE_UNKNOWN',
  'ACTION_UNREADABLE',
  'SUPERSEDED',
]

/** Whether a refusal says nothing against the action itself, so that it is kept and tried again later. */
export function isPassing(refusal: Refusal): boolean {
  const isFault = refusal instanceof RpcError || refusal instanceof StoreFailure
  return isFault || refusal instanceof NotYet || PASSING.includes(refusal.code)
}

/** A refusal as the reason why a step was never signed. */
export function failureOf(refusal: Refusal, run?: Run): Failure {
  const { code, message: reason, hint, retryable } = refusal
  return {
    code,
    reason,
    hint,
    retryable,
    frozen: refusal instanceof Frozen,
    stage: run?.decision.stage ?? 'execute',
  }
}

/** Puts an action's remaining steps through stages 0 to 4 again, and reserves them anew. */
export async function clearAgain(
  gate: Gate,
  run: Run,
  resumes: Resumption,
): Promise<{ clearance: Clearance; step: Step }> {
  const { detail } = await gate.ledger.read((db) => readAction(db, run.decision.id))
  const calls = resumes.steps.slice(resumes.position).flatMap(({ plan }) => plan.calls)
  const current = resumes.steps[resumes.position] as Step
  const { builtIn, declared, safetyContext } = detail
  const request = callsRequest(gate, calls, declared, resumes.steps[0]?.plan.order.delegate)
  const propose: Request['propose'] = (names) => ({ ...request.propose(names), safetyContext })
  const cleared = await clear(gate, { ...request, propose, builtIn, resumes }, run)
  const clearance = current.state === 'sent' ? searchedFrom(cleared, current.plan.order.block) : cleared
  const [step] = await gate.ledger.write(async (tx) => {
    // Writing back steps that have moved on meanwhile would have them signed or charged twice.
    const stored = await stepsOf(tx, run.decision.id)
    if (stored.some(({ state }, position) => state !== resumes.steps[position]?.state)) throw superseded()
    return reserveSteps(tx, clearance)
  })
  return { clearance, step: step as Step }
}

/** An earlier attempt may have landed at any time since the first check, so the search must still start there. */
function searchedFrom(clearance: Clearance, block: bigint): Clearance {
  const plans = clearance.examined.plans.map((plan, index) =>
    index === 0 ? { ...plan, order: { ...plan.order, block } } : plan,
  )
  return { ...clearance, examined: { ...clearance.examined, plans } }
}

/** The least fees at which nodes take a replacement for an attempt. */
async function replacementFees(gate: Gate, attempt: StoredAttempt): Promise<Fees> {
  const { maxFeePerGas = 0n, maxPriorityFeePerGas = 0n } =
    (await gate.executor.unwrap(attempt)).signed?.terms ?? {}
  const raise = (fee: bigint): bigint => fee + fee / 8n + 1n
  return { maxFeePerGas: raise(maxFeePerGas), maxPriorityFeePerGas: raise(maxPriorityFeePerGas) }
}

/** Signs a waiting step again at its nonce with higher fees, if it passes the gate anew; if it does not, cancels it. */
export async function replaceStep(
  gate: Gate,
  standing: Standing,
  steps: Step[],
  step: Step,
  last: StoredAttempt,
): Promise<Signed> {
  const leastFees = await replacementFees(gate, last)
  if (last.cancels) return cancelStep(gate, standing, step, leastFees, last.cancels)
  try {
    const again = await clearAgain(gate, createRun(step.actionId), {
      steps,
      position: step.position,
      leastFees,
    })
    return await signStep(again.clearance, again.step)
  } catch (error) {
    if (!(error instanceof Refusal) || isPassing(error) || error instanceof Frozen) throw error
    // Too dear to speed up is no reason to give up a step that is still authorized.
    const isStillAuthorized =
      step.plan.epoch === standing.snapshot.epoch && step.plan.digest === standing.snapshot.digest
    if (isStillAuthorized && error.code.startsWith('FEE_')) throw error
    const reason = `it was cancelled at its nonce, since it no longer passes the gate: ${error.message}`
    return cancelStep(gate, standing, step, leastFees, { code: 'CANCELLED', reason })
  }
}

async function cancelStep(
  gate: Gate,
  standing: Standing,
  step: Step,
  least: Fees,
  cancels: NonNullable<StoredAttempt['cancels']>,
): Promise<Signed> {
  const { terms } = await priceEmptyTransfer(gate, standing, least)
  return signCancellation(gate, standing, step, { terms, cancels })
}

/** The terms of an empty transfer to the wallet itself, and what it claims. Refuses above the fee cap. */
export async function priceEmptyTransfer(
  gate: Gate,
  standing: Standing,
  least?: Fees,
): Promise<{ terms: Terms; claim: Claim }> {
  const { head, authority, digest } = standing.snapshot
  const { names, limits } = await policyInForce(gate, digest)
  const gas = authority && BigInt(authority) === 0n ? PLAIN_GAS : DELEGATED_GAS
  const terms = { ...feesAt(head, await readTip(gate.rpc), least), gas }
  const rollupFee = await readRollupFee(
    gate.rpc,
    head.number,
    { to: gate.wallet, value: 0n, data: '0x' },
    gas,
  )
  const fee = gas * terms.maxFeePerGas + rollupFee
  // Like a revoke, it only takes something back, and does not count as an action.
  const claim = { outflows: [], approvals: [], fee, rules: [], isRevoke: true }
  checkFees(names, limits, [claim])
  return { terms, claim }
}
