import { type Claim, risesOf } from '../../model/index.ts'
import type { Policy } from '../policy.ts'
import type { Rule } from '../rules.ts'
import { findNeeds, type Need } from './approval-needs.ts'
import { checkFees } from './balances.ts'
import { budgetsFor, checkBudgets, type MeterReader, usesOf } from './budgets.ts'
import { checkExposure, type Exposure, type RegistryCaps } from './exposure.ts'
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
  { names, limits }: Pick<Policy, 'names' | 'limits'>,
  view: SpendingView,
  { claims, budgeted = claims, rules, now }: Claimed,
): Promise<Need[]> {
  const { spentSince, reserved, pending, exposures, registryCaps } = view
  checkExposure(names, limits, { claims, pending, exposures, registryCaps })
  checkFees(names, limits, claims)
  const uses = await usesOf(spentSince, budgetsFor(limits, budgeted), reserved, now)
  checkBudgets(names, limits, budgeted, uses, view.commitments)
  const rising = pending.flatMap(risesOf).map(({ grant, after }) => ({ grant, amount: after }))
  return findNeeds(names, rules, { claims, spentSince, reserved, exposures: [...exposures, ...rising], now })
}
