import type { Address } from 'viem'
import { max, sum } from '../../base/index.ts'
import { sentOf } from '../../effects/index.ts'
import {
  type Allowance,
  grantKey,
  isConsumed,
  NEVER_FALLS,
  namesOtherAgent,
  type StepResult,
} from '../../model/index.ts'
import type { Transfer } from '../../protocols/index.ts'
import { bookFalls } from '../draws/book.ts'
import type { Tx } from '../ledger.ts'
import { readAllowance, saveAllowance } from '../rows/allowances.ts'
import type { Step } from '../rows/steps.ts'

/** Brings the allowances that a landed step changed up to date, and books what was drawn just ahead of it. */
export async function moveAllowances(
  tx: Tx,
  wallet: Address,
  { plan }: Step,
  { block, now }: { block: bigint; now: number },
  actuals: Actuals,
): Promise<void> {
  for (const change of plan.claim.approvals) {
    const { grant, before, after } = change
    const tracked = await readAllowance(tx, grant)
    const sent = sum(sentOf(actuals.transfers, grant.token, wallet).map(({ amount }) => amount))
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
      const rules = change.rules ?? plan.claim.rules
      // Restating one passes no budget, so it must not move the allowance from one agent's to another's.
      const isRestated =
        after === before && !namesOtherAgent(tracked.rules, rules) && !namesOtherAgent(rules, tracked.rules)
      const isGranted =
        after > before || (isOld ? after > 0n && actuals.isGrantable(grant.token, after) : isRestated)
      // What the block took beyond the step's own transfers is a draw, to be booked when it is next seen.
      const amount = max(leftOver ?? after, after - sent)
      await saveAllowance(tx, {
        ...tracked,
        ...renewed,
        ...(isGranted && { rules }),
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

/** What a successful transaction really did. */
export type Actuals = Pick<StepResult, 'outflows' | 'gains' | 'paid'> & {
  transfers: Transfer[]
  /** The allowances that it overwrote, as they stood when it did. */
  overwritten: Allowance[]
  /** The allowances that it may have left at another size than was traced, as its block left them. */
  leftOver: Allowance[]
  isGrantable(token: Address, amount: bigint): boolean
}
