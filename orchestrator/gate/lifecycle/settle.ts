import type { Progress } from '../../accounts/index.ts'
import { max, sum } from '../../base/index.ts'
import { sentOf } from '../../effects/index.ts'
import {
  append,
  conclude,
  countBooked,
  isUndecided,
  readAllowance,
  readWalletState,
  type Step,
  type StoredAttempt,
  saveAllowance,
  saveStep,
  saveWalletState,
  stepsOf,
  type Tx,
} from '../../ledger/index.ts'
import { grantKey, isConsumed, NEVER_FALLS, type StepResult } from '../../model/index.ts'
import { createNames } from '../../protocols/index.ts'
import { reportWrites } from '../check/index.ts'
import { bookFalls, settleSubmitted } from '../draws/index.ts'
import { chainNow, findPolicy, type Gate } from '../wallet/index.ts'
import { type Actuals, readActuals } from './actuals.ts'

type Landed = Extract<Progress, { state: 'landed' }>

/** Why a step did not succeed. */
export type Failure = NonNullable<StepResult['failure']>

const NOTHING = { outflows: [], gains: [], paid: [], fee: 0n }

/** Records what the chain did with a step, and concludes its action if that was the last. */
export async function settleLanded(gate: Gate, step: Step, landed: Landed): Promise<void> {
  const { receipt, sponsored } = landed
  const { cancels } = landed.attempt as StoredAttempt
  const state = cancels ? 'cancelled' : receipt.status === 'success' ? 'landed' : 'reverted'
  const actuals = state === 'landed' ? await readActuals(gate, step.plan, receipt) : undefined
  const reverted = { code: 'REVERTED', reason: `transaction ${receipt.hash} reverted on chain` }
  const result: StepResult = {
    hash: receipt.hash,
    blockHash: receipt.blockHash,
    outflows: actuals?.outflows ?? [],
    gains: actuals?.gains ?? [],
    paid: actuals?.paid ?? [],
    fee: sponsored ? 0n : receipt.fee,
    failure: actuals ? undefined : (cancels ?? reverted),
  }
  const [block, now] = [receipt.blockNumber, await chainNow(gate)]
  const isSettled = await endStep(gate, { ...step, state, block, result }, async (tx) => {
    if (actuals && !step.charged) await moveAllowances(tx, gate, step, { block, now }, actuals)
    if (actuals) await settleSubmitted(tx, step, actuals.outflows, block, now)
    const wallet = await readWalletState(tx)
    // The local executor's nonces were counted when they were signed, and an affirmation counts all before it.
    const isUncounted = !gate.executor.ownsNonces && block > (wallet.seen?.affirmedBlock ?? 0n)
    if (isUncounted) result.noncesCounted = landed.noncesUsed
    const nextNonce = wallet.nextNonce + (result.noncesCounted ?? 0)
    await saveWalletState(tx, { ...wallet, nextNonce, settledBlock: max(wallet.settledBlock, block) })
  })
  if (isSettled && !cancels) await reportWrites(gate, step, receipt.hash).catch(() => {})
}

/** Ends a step with no transaction. With `keepsClaim`, its outflow is charged all the same. `check` may veto by throwing. */
export async function dropStep(
  gate: Gate,
  step: Step,
  failure: Failure,
  keepsClaim = false,
  check: (tx: Tx) => Promise<void> = async () => {},
): Promise<void> {
  const result = { ...NOTHING, outflows: keepsClaim ? step.plan.claim.outflows : [], failure }
  const also = async (tx: Tx): Promise<void> => {
    await check(tx)
    await countBooked(tx, 'other', result.outflows, undefined)
  }
  await endStep(gate, { ...step, state: 'dropped', result }, also, step.state)
}

/** Says whether it was this call that ended the step. */
async function endStep(
  gate: Gate,
  ended: Step,
  also: (tx: Tx) => Promise<void>,
  from: Step['state'] = 'sent',
): Promise<boolean> {
  // A step that ends with nothing to charge must not wait for the node.
  const isFree = ended.state === 'dropped' && ended.position === 0 && ended.result?.outflows.length === 0
  const now = isFree ? 0 : await chainNow(gate)
  const names = (await findPolicy(gate, ended.plan.digest))?.names ?? createNames(gate.wallet)
  return gate.ledger.write(async (tx) => {
    const steps = await stepsOf(tx, ended.actionId)
    if (steps[ended.position]?.state !== from) return false
    await also(tx)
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
    return true
  })
}

/** A delegation takes two nonces. If another transaction took its place, the second is still free. */
async function returnUnusedNonce(tx: Tx, { plan, state, nonce }: Step): Promise<void> {
  if (!plan.order.delegate || nonce === undefined || state === 'landed' || state === 'reverted') return
  const wallet = await readWalletState(tx)
  if (wallet.nextNonce === nonce + 2) await saveWalletState(tx, { ...wallet, nextNonce: nonce + 1 })
}

async function moveAllowances(
  tx: Tx,
  gate: Gate,
  { plan }: Step,
  { block, now }: { block: bigint; now: number },
  actuals: Actuals,
): Promise<void> {
  for (const change of plan.claim.approvals) {
    const { grant, before, after } = change
    const tracked = await readAllowance(tx, grant)
    const sent = sum(sentOf(actuals.transfers, grant.token, gate.wallet).map(({ amount }) => amount))
    const leftOver = actuals.leftOver.find((one) => grantKey(one.grant) === grantKey(grant))?.amount
    if (isConsumed(plan, change)) {
      const amount = max(leftOver ?? 0n, tracked.amount - max(before - after, sent))
      await saveAllowance(tx, { ...tracked, amount, block: max(tracked.block, block) })
    } else if (tracked.block <= block) {
      const left =
        actuals.overwritten.find((one) => grantKey(one.grant) === grantKey(grant))?.amount ?? tracked.amount
      await bookFalls(
        tx,
        [{ grant, amount: max(0n, tracked.amount - left), rules: tracked.rules }],
        block,
        now,
      )
      const renewed = after >= before && { since: now, sinceBlock: block }
      // An old allowance that is only lowered or restated stays an old one, unless the gate could have granted the rest.
      const isOld = tracked.rules.length === 0
      const isGranted =
        after > before || (isOld ? after > 0n && actuals.isGrantable(grant.token, after) : after === before)
      // What the block took beyond the step's own transfers is a draw, to be booked when it is next seen.
      const amount = max(leftOver ?? after, after - sent)
      await saveAllowance(tx, {
        ...tracked,
        ...renewed,
        ...(isGranted && { rules: change.rules ?? plan.claim.rules }),
        amount,
        block,
        expiresAt: undefined,
        // What was drawn on an unlimited allowance lowered nothing, so the next look must read the events.
        loggedAt: before >= NEVER_FALLS ? block : undefined,
        raced: left < before && amount > 0n,
      })
    }
  }
}
