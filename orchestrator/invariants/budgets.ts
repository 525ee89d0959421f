import type { Address } from 'viem'
import { Refusal } from '../base/errors.ts'
import { max, sum } from '../base/math.ts'
import { count } from '../base/text.ts'
import { describeAmount } from '../intent/amounts.ts'
import { NATIVE, PERMIT2, UNLIMITED } from '../intent/assets.ts'
import { type Names, nameOf } from '../intent/names.ts'
import type { Limits, OutflowCap, WindowCap } from '../policy/limits.ts'
import {
  ACTION_METER,
  type Charge,
  type Claim,
  FEE_METER,
  meterCharges,
  meterClaims,
  outflowMeter,
  partsOf,
  risesOf,
  sentBy,
} from './claim.ts'

/** A cap on one meter. */
export type Budget = WindowCap & {
  kind: 'outflow' | 'fees' | 'actions'
  meter: string
  token: Address
  to?: Address
  rule?: string
}

/** A budget, with what is already spent or reserved under it. */
export type BudgetUse = Budget & { used: bigint }

function applies(cap: OutflowCap, { token, to, rules }: Charge): boolean {
  return cap.token === token && (!cap.to || cap.to === to) && (!cap.rule || rules.includes(cap.rule))
}

function outflowBudget({ max, window, token, rule, to }: OutflowCap, recipient = to): Budget {
  return {
    kind: 'outflow',
    max,
    window,
    token,
    rule,
    to: recipient,
    meter: outflowMeter(token, { to: recipient, rule }),
  }
}

function overheadBudgets(limits: Limits): Budget[] {
  return [
    ...limits.feeWindows.map((cap): Budget => ({ ...cap, kind: 'fees', meter: FEE_METER, token: NATIVE })),
    ...limits.actionWindows.map(
      (cap): Budget => ({ ...cap, kind: 'actions', meter: ACTION_METER, token: NATIVE }),
    ),
  ]
}

/** Every budget that does not depend on who is paid. */
export function standingBudgets(limits: Limits): Budget[] {
  return [
    ...limits.outflows.filter((cap) => !cap.perRecipient).map((cap) => outflowBudget(cap)),
    ...overheadBudgets(limits),
  ]
}

/** A rise in an allowance, as the outflow that it could become. */
function promisedBy(claims: readonly Claim[]): Charge[] {
  const charges = claims.flatMap(partsOf).flatMap((claim) =>
    risesOf(claim).map(({ grant, before, after, rules = claim.rules }) => ({
      token: grant.token,
      amount: after - before,
      to: grant.spender,
      rules,
      isSecondLayer: grant.via === 'permit2',
    })),
  )
  // Both layers of Permit2 cover the same tokens, so they promise them once.
  return charges.map((charge) => {
    if (charge.to !== PERMIT2) return charge
    const behind = charges.filter(({ token, isSecondLayer }) => isSecondLayer && token === charge.token)
    return { ...charge, amount: max(0n, charge.amount - sum(behind.map(({ amount }) => amount))) }
  })
}

/** The budgets that some claims draw on. The ledger is asked only about these. */
export function budgetsFor(limits: Limits, claims: readonly Claim[]): Budget[] {
  const charges = [...sentBy(claims), ...promisedBy(claims)]
  const outflows = limits.outflows.flatMap((cap) => {
    const matching = charges.filter((charge) => applies(cap, charge))
    const recipients = new Set(matching.map(({ to }) => (cap.perRecipient ? to : cap.to)))
    return [...recipients].map((to) => outflowBudget(cap, to))
  })
  // Taking an approval back must stay possible when the day's fees or actions have run out.
  return claims.every(({ isRevoke }) => isRevoke) ? outflows : [...outflows, ...overheadBudgets(limits)]
}

/** Refuses claims that would pass a budget, or move an asset that has none. */
export function checkBudgets(
  names: Names,
  limits: Limits,
  claims: readonly Claim[],
  uses: readonly BudgetUse[],
): void {
  const promised = promisedBy(claims)
  for (const charge of [...sentBy(claims), ...promised]) {
    if (charge.amount === 0n || limits.outflows.some((cap) => applies(cap, charge))) continue
    const [token, to] = [nameOf(names, charge.token), nameOf(names, charge.to)]
    throw new Refusal(
      'NO_OUTFLOW_CAP',
      `no outflow cap covers ${token} going to ${to}, so none may leave or be approved`,
      {
        hint: `The owner can add a cap for ${token} to "outflows" in invariants.json; "unlimited" is a cap.`,
      },
    )
  }
  const spending = meterClaims(claims)
  const promising = meterCharges(promised)
  for (const use of uses) {
    if (use.max === UNLIMITED) continue
    const spends = spending.get(use.meter) ?? 0n
    const promises = promising.get(use.meter) ?? 0n
    if (spends > 0n && use.used + spends > use.max) throw overBudget(names, use, spends, false)
    if (promises > 0n && use.used + promises > use.max) throw overBudget(names, use, promises, true)
  }
}

/** Which spending a budget counts, such as ` to treasury in 24h`. */
export function budgetScope(names: Names, { to, rule, window }: Budget): string {
  const narrowed = to ? ` to ${nameOf(names, to)}` : rule ? ` under rule "${rule}"` : ''
  return `${narrowed}${window ? ` in ${window.text}` : ' in all'}`
}

/** A figure in a budget's own unit. */
export function budgetAmount(names: Names, budget: Budget, amount: bigint): string {
  return budget.kind === 'actions' ? count(amount, 'action') : describeAmount(names, budget.token, amount)
}

const CODES = { outflow: 'OUTFLOW_CAP', fees: 'FEE_WINDOW_CAP', actions: 'ACTION_CAP' }

function overBudget(names: Names, use: BudgetUse, asked: bigint, isApproval: boolean): Refusal {
  const show = (amount: bigint): string => budgetAmount(names, use, amount)
  const left = max(0n, use.max - use.used)
  const scope = budgetScope(names, use)
  const reason = isApproval
    ? `an allowance may rise only by what the outflow budget has left: ${show(asked)} asked, ${show(left)} left of ${show(use.max)}${scope}`
    : `${show(use.used + asked)}${use.kind === 'fees' ? ' of fees' : ''}${scope} would pass the cap of ${show(use.max)}`
  const retryable = use.window !== undefined && asked <= use.max
  const wait = retryable ? `wait for earlier spending to leave the ${use.window?.text} window, or ` : ''
  // What is left for fees, or of a count, is no amount to send.
  const mend = { outflow: '. Ask for no more than that, or ', fees: ' for fees: ', actions: ': ' }[use.kind]
  return new Refusal(CODES[use.kind], reason, {
    retryable,
    hint: `${show(left)} left${mend}${wait}have the owner raise the cap.`,
    details: { cap: String(use.max), used: String(use.used), asked: String(asked), left: String(left) },
  })
}
