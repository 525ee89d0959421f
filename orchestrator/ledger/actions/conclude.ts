import { addTo, max, min, sum } from '../../base/index.ts'
import { describeEffects, joinEffects } from '../../effects/index.ts'
import {
  ACTION_METER,
  type Charge,
  type Decision,
  FEE_METER,
  meterCharges,
  meterWorth,
  type Names,
  outflowMeter,
  risesOf,
  STAGES,
  type StepResult,
  withVerdict,
  worthOf,
} from '../../model/index.ts'
import type { Tx } from '../ledger.ts'
import { readAction, saveAction } from '../rows/actions.ts'
import { chargeMeters } from '../rows/meters.ts'
import { type Step, saveStep } from '../rows/steps.ts'
import { append } from '../trail.ts'
import { heldAgain } from './held.ts'

/** The code of an action that is closed although its outcome is unknown. */
export const ABANDONED = 'ABANDONED'

/** The end of a step that was given up for an earlier one's failure, which a reorg then turned into a success. */
const LEFT_OUT: NonNullable<StepResult['failure']> = {
  code: 'NOT_SENT',
  reason: 'it was given up when an earlier step failed, before a reorg let that step land',
}

const TRANSACTION_STATUS = { landed: 'success', reverted: 'reverted', cancelled: 'cancelled' } as const

/** The transactions of the steps that the chain has decided. */
export function transactionsOf(steps: readonly Step[]): Decision['transactions'] {
  return steps.flatMap(({ position, state, result, block }) => {
    const status = TRANSACTION_STATUS[state as keyof typeof TRANSACTION_STATUS]
    return status && result?.hash ? [{ step: position, hash: result.hash, status, block: String(block) }] : []
  })
}

/** An action's outflow, less what the same action brought in of the same token. */
function netCharges(steps: readonly Step[]): Charge[] {
  const credit = new Map<string, bigint>()
  for (const { token, amount } of steps.flatMap(({ result }) => result?.gains ?? []))
    addTo(credit, token, amount)
  return steps
    .flatMap(({ result }) => result?.outflows ?? [])
    .map((charge) => {
      const offset = min(charge.amount, credit.get(charge.token) ?? 0n)
      addTo(credit, charge.token, -offset)
      return { ...charge, amount: charge.amount - offset }
    })
}

/** Adds what a step really lost, at the prices that it was judged at, and what it borrowed. */
function meterSettled({ state, plan, result }: Step, meters: Map<string, bigint>): void {
  const { worth } = plan.claim
  if (!worth || !result) return
  if (state !== 'landed') {
    // It may have been paid all the same.
    if (result.outflows.length > 0) meterWorth(worth, meters)
    return
  }
  const changes = [
    ...result.gains,
    ...result.outflows.map(({ token, amount }) => ({ token, amount: -amount })),
  ]
  const gained = changes.map(({ token, amount }) =>
    worthOf(amount, worth.rates.find((one) => one.token === token)?.rate ?? 0n),
  )
  meterWorth({ ...worth, loss: max(0n, worth.base - sum(gained)) }, meters)
}

/** The fees of some steps, and how many of them count as actions. */
export function costOf(steps: readonly Step[]): { fees: bigint; actions: bigint } {
  return {
    fees: sum(steps.map(({ result }) => result?.fee ?? 0n)),
    actions: BigInt(steps.filter(({ block, plan }) => block !== undefined && !plan.claim.isRevoke).length),
  }
}

/** Swaps an action's reservation for what it really spent, and gives its decision its final form. */
export async function conclude(tx: Tx, steps: readonly Step[], names: Names, now: number): Promise<void> {
  const uncharged = steps.filter(({ charged }) => !charged)
  const charges = netCharges(uncharged)
  const meters = meterCharges(charges)
  // What came in from others offsets an asset's total, but not what one recipient or one rule was paid.
  const paid = uncharged.flatMap(({ result }) => result?.paid ?? [])
  const totals = new Set(paid.map(({ token }) => outflowMeter(token)))
  for (const [meter, amount] of meterCharges(paid))
    if (!totals.has(meter)) meters.set(meter, max(amount, meters.get(meter) ?? 0n))
  for (const step of uncharged) meterSettled(step, meters)
  const action = await readAction(tx, steps[0]?.actionId ?? '')
  const [cost, metered] = [
    costOf(steps),
    action.detail.metered ?? costOf(steps.filter(({ charged }) => charged)),
  ]
  meters.set(FEE_METER, cost.fees - metered.fees)
  meters.set(ACTION_METER, cost.actions - metered.actions)
  await chargeMeters(tx, meters, now)
  for (const step of steps) await saveStep(tx, { ...step, open: false, charged: true })

  const failure = steps[0]?.result?.failure
  const wasSigned = failure?.stage === undefined
  if (!wasSigned && action.detail.held && failure.retryable) {
    const decision = heldAgain(action.decision, { code: failure.code, reason: failure.reason })
    await saveAction(tx, { ...action, decision, open: false })
    await append(tx, 'decision', decision)
    return
  }
  const decision = finalDecision(names, action.decision, steps)
  const mustUnwind =
    decision.status === 'partial' &&
    steps.some(({ state, plan }) => state === 'landed' && risesOf(plan.claim).length > 0)
  await saveAction(tx, {
    ...action,
    decision,
    detail: { ...action.detail, mustUnwind },
    open: mustUnwind,
    // With nothing signed it is like a refusal, and a retry is a new action. If it was held, its caller hears first.
    ...(!wasSigned && !decision.approval && { idempotencyKey: undefined, answered: true }),
  })
  await append(tx, 'decision', { ...decision, charges })
}

function statusOf({ code, stage, mayHavePaid }: typeof LEFT_OUT): Decision['status'] {
  if (code === ABANDONED || mayHavePaid) return 'unknown'
  return stage !== undefined && code !== 'NOT_SENT' ? 'blocked' : 'failed'
}

function finalDecision(names: Names, earlier: Decision, steps: readonly Step[]): Decision {
  const { stage, code, reason, hint, details, ...rest } = earlier
  const decision = { ...rest, retryable: false, frozen: false, transactions: transactionsOf(steps) }
  const failed = steps.find(({ state }) => state !== 'landed')
  if (!failed) return { ...decision, status: 'executed', stages: withVerdict(rest.stages, 'execute', 'pass') }
  const failure = failed.result?.failure ?? LEFT_OUT
  const done = steps.filter(({ state }) => state === 'landed')
  const landed = done.map(({ position }) => position)
  return {
    ...decision,
    ...(done.length > 0 && {
      effect: describeEffects(names, joinEffects(done.flatMap(({ plan }) => plan.effects))),
    }),
    status: landed.length > 0 ? 'partial' : statusOf(failure),
    stage: STAGES.find((name) => name === failure.stage) ?? 'execute',
    code: failure.code,
    reason:
      landed.length > 0
        ? `of ${steps.length} steps, only step ${landed.join(' and step ')} landed; step ${failed.position}: ${failure.reason}`
        : failure.reason,
    hint: failure.hint,
    retryable: landed.length === 0 && failure.retryable === true,
    frozen: failure.frozen === true,
    stages: withVerdict(rest.stages, 'execute', 'refused'),
  }
}
