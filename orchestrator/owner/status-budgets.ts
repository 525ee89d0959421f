import { type Db, type Moment, meterSince, readOutstanding, recipientMeters } from '../ledger/index.ts'
import { meterClaims } from '../model/index.ts'
import {
  type Budget,
  type BudgetStanding,
  forecastPromises,
  mayBind,
  type Policy,
  type Prices,
  recipientBudgets,
  standingBudgets,
  standingsOf,
  usesOf,
  withDraws,
} from '../policy/index.ts'

/** How many recipients are listed under one cap. Those who have had the most come first. */
const MOST_RECIPIENTS = 50

/** How every budget that can bind a caller stands. With no `prices`, what spenders drew counts as no loss. */
export async function readBudgets(
  db: Db,
  policy: Policy,
  { moment, now, prices, agent }: { moment: Moment; now: number; prices?: Prices; agent?: string },
): Promise<BudgetStanding[]> {
  const { reserved, commitments } = await readOutstanding(db, moment)
  // A draw whose price is at fault is left out here, and the status's warnings name that price.
  const sound: Prices | undefined = prices && {
    faultOf: () => undefined,
    rateOf: (token) => (prices.faultOf(token) ? undefined : prices.rateOf(token)),
  }
  const spentSince = withDraws(policy, (meter, since) => meterSince(db, meter, since), sound, reserved)
  const promises = forecastPromises(commitments)
  const binds = (cap: Pick<Budget, 'agent' | 'rule'>): boolean => mayBind(policy, agent, cap)
  const uses = await usesOf(spentSince, standingBudgets(policy.limits).filter(binds), reserved, now)
  const held = [...meterClaims(reserved).keys(), ...promises.promised().keys()]
  // A cap on each recipient shows as one budget for each who was paid.
  for (const cap of policy.limits.outflows.filter((one) => one.perRecipient && binds(one))) {
    const charged = await recipientMeters(db, cap.token, cap.window && now - cap.window.seconds)
    const each = await usesOf(spentSince, recipientBudgets(cap, [...charged, ...held], agent), reserved, now)
    uses.push(...each.sort((a, b) => Number(b.used - a.used)).slice(0, MOST_RECIPIENTS))
  }
  return standingsOf(uses, promises)
}
