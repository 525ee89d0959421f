import { type Claim, NotYet, risesOf } from '../../model/index.ts'
import type { Policy } from '../policy.ts'
import type { Prices } from '../prices.ts'
import type { Rule } from '../rules.ts'
import { findNeeds, type Need } from './approval-needs.ts'
import { checkFees } from './balances.ts'
import { budgetsFor, checkBudgets, type MeterReader, usesOf } from './budgets.ts'
import { checkExposure, type Exposure, type RegistryCaps } from './exposure.ts'
import { withDraws } from './losses.ts'
import type { Commitments } from './promises.ts'

/** What the invariants need to know of a wallet's past. The gate reads it from the store; a replay keeps it in memory. */
export type SpendingView = {
  spentSince: MeterReader
  /** Claims that the meters do not count yet. */
  reserved: readonly Claim[]
  /** Claims that may land ahead of the action, which `exposures` do not include. */
  pending: readonly Claim[]
  commitments: Commitments
  /** Every known allowance. */
  exposures: readonly Exposure[]
  registryCaps: RegistryCaps
  /** Without them, what spenders drew is no loss. */
  prices?: Prices
}

/** An action as the invariants see it. */
export type Claimed = {
  claims: readonly Claim[]
  /** The claims as they count against budgets, if that differs. */
  budgeted?: readonly Claim[]
  /** The rules that matched it. */
  rules: readonly Rule[]
  /** In seconds. */
  now: number
}

/** Refuses an action that would pass an allowance cap, the fee cap or a budget. Gives the approvals that it needs. */
export async function judgeClaims(
  policy: Pick<Policy, 'names' | 'limits' | 'rules'>,
  view: SpendingView,
  { claims, budgeted = claims, rules, now }: Claimed,
): Promise<Need[]> {
  const { names, limits } = policy
  const { reserved, pending, exposures, registryCaps } = view
  const spentSince = withDraws(policy, view.spentSince, view.prices, reserved)
  assertNoRiskPending(claims, pending)
  checkExposure(names, limits, { claims, pending, exposures, registryCaps })
  checkFees(names, limits, claims)
  const bound = budgeted.flatMap(unlessSpared)
  const uses = await usesOf(spentSince, budgetsFor(limits, bound), reserved, now)
  checkBudgets(names, limits, bound, uses, view.commitments)
  // An order is filled through an allowance, which may be older than the budgets and hold none of them.
  const sales = claims.flatMap(asSale)
  if (sales.length > 0) {
    const others = [...reserved, ...reserved.flatMap(asSale)]
    const left = await usesOf(spentSince, budgetsFor(limits, sales), others, now)
    checkBudgets(names, limits, sales, left, { allowances: [], signatures: [], inFlight: [] })
  }
  const rising = pending.flatMap(risesOf).map(({ grant, after }) => ({ grant, amount: after }))
  return findNeeds(names, rules, { claims, spentSince, reserved, exposures: [...exposures, ...rising], now })
}

/** What is left for the budgets to judge of a claim that mends a loan. */
function unlessSpared(claim: Claim): Claim[] {
  if (claim.worth?.spared === 'all') return []
  return [claim.worth?.spared ? { ...claim, outflows: [], approvals: [], parts: undefined } : claim]
}

/** A signed order, as the outflow that it may become. */
function asSale({ worth, rules }: Claim): Claim[] {
  return worth?.isOrder ? [{ outflows: worth.stakes, approvals: [], fee: 0n, rules, isRevoke: true }] : []
}

/** Debts and health are judged on a trace, which shows nothing of what is still on its way. */
function assertNoRiskPending(claims: readonly Claim[], pending: readonly Claim[]): void {
  const [own = [], others = []] = [claims, pending].map((some) =>
    some.flatMap(({ worth }) => worth?.risks ?? []),
  )
  if (own.length > 0 && others.length > 0 && [...own, ...others].includes('loan'))
    throw new NotYet('DEBT_PENDING', 'another action that raises a debt or takes collateral has not landed')
}
