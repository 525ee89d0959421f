import type { Address } from 'viem'
import { count, max, sum } from '../../base/index.ts'
import {
  ACTION_METER,
  agentsIn,
  type Charge,
  type Claim,
  describeAmount,
  FEE_METER,
  formatUsd,
  isRight,
  isSecondLayerOf,
  LOSS_METER,
  meterCharges,
  meterClaims,
  NATIVE,
  type Names,
  nameOf,
  outflowMeter,
  partsOf,
  Refusal,
  recipientOf,
  risesOf,
  sentBy,
  UNLIMITED,
} from '../../model/index.ts'
import { isCoveredByLosses, type Limits, type OutflowCap, type WindowCap } from '../limits.ts'
import { type Commitments, forecastPromises, type Promises } from './promises.ts'

/** A cap on one meter. */
export type Budget = WindowCap & {
  kind: 'outflow' | 'losses' | 'fees' | 'actions'
  meter: string
  token: Address
  to?: Address
  rule?: string
  agent?: string
  /** Its cap is one on each recipient. With no `to`, none has been paid. */
  perRecipient?: boolean
}

/** A budget, with what is already spent or reserved under it. */
export type BudgetUse = Budget & { used: bigint }

/** A budget's use, with what the allowances and permits that the gate granted may still draw under it. */
export type BudgetStanding = BudgetUse & { promised: bigint }

function applies(cap: OutflowCap, { token, to, rules }: Charge): boolean {
  const isAsker = !cap.agent || agentsIn(rules).includes(cap.agent)
  return (
    cap.token === token && (!cap.to || cap.to === to) && (!cap.rule || rules.includes(cap.rule)) && isAsker
  )
}

function outflowBudget({ max, window, index, token, rule, agent, to }: OutflowCap, recipient = to): Budget {
  return {
    kind: 'outflow',
    max,
    window,
    index,
    token,
    rule,
    agent,
    to: recipient,
    meter: outflowMeter(token, { to: recipient, rule, agent }),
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

function lossBudgets({ losses }: Limits): Budget[] {
  return (losses?.windows ?? []).map((cap) => ({ ...cap, kind: 'losses', meter: LOSS_METER, token: NATIVE }))
}

/** Every budget that does not depend on who is paid. */
export function standingBudgets(limits: Limits): Budget[] {
  return [
    ...limits.outflows.filter((cap) => !cap.perRecipient).map((cap) => outflowBudget(cap)),
    ...lossBudgets(limits),
    ...overheadBudgets(limits),
  ]
}

/**
 * A cap on each recipient, as a budget for every recipient that some meters show it to count. With `asker`, only
 * for those whom that agent has paid.
 */
export function recipientBudgets(cap: OutflowCap, meters: Iterable<string>, asker?: string): Budget[] {
  const paid = [...new Set(meters)].flatMap((meter) => {
    const to = recipientOf(meter)
    return to && meter === outflowMeter(cap.token, { to, rule: cap.rule, agent: cap.agent ?? asker })
      ? to
      : []
  })
  if (paid.length > 0) return paid.map((to) => ({ ...outflowBudget(cap, to), perRecipient: true }))
  return [{ ...outflowBudget(cap), meter: '', perRecipient: true }]
}

/** A rise in an allowance, as the outflow that it could become. */
function risesIn(claims: readonly Claim[]): Charge[] {
  const rises = claims.flatMap(partsOf).flatMap((claim) =>
    risesOf(claim)
      .filter(({ grant }) => !isRight(grant))
      .map(({ grant, before, after, rules = claim.rules }) => ({ grant, amount: after - before, rules })),
  )
  return rises.map(({ grant, amount, rules }) => {
    const secondLayer = rises.filter((other) => isSecondLayerOf(grant, other.grant))
    const counted = sum(secondLayer.map((other) => other.amount))
    return { token: grant.token, amount: max(0n, amount - counted), to: grant.spender, rules }
  })
}

/** The budgets that some claims draw on. The ledger is asked only about these. */
export function budgetsFor(limits: Limits, claims: readonly Claim[]): Budget[] {
  const charges = [...sentBy(claims), ...risesIn(claims)]
  const outflows = limits.outflows.flatMap((cap) => {
    const matching = charges.filter((charge) => applies(cap, charge))
    const recipients = new Set(matching.map(({ to }) => (cap.perRecipient ? to : cap.to)))
    return [...recipients].map((to) => outflowBudget(cap, to))
  })
  // Revoking an allowance must stay possible when the day's fees or actions have run out.
  if (claims.every(({ isRevoke }) => isRevoke)) return outflows
  const mayLose = claims.some(
    (claim) => claim.worth?.loss || partsOf(claim).some((part) => risesOf(part).length > 0),
  )
  return [...outflows, ...(mayLose ? lossBudgets(limits) : []), ...overheadBudgets(limits)]
}

/** Gives what a meter has counted after a time in seconds, or ever. */
export type MeterReader = (meter: string, since?: number) => Promise<bigint>

/** What is spent and reserved under each budget at a time in seconds. */
export async function usesOf(
  spentSince: MeterReader,
  budgets: readonly Budget[],
  reserved: readonly Claim[],
  now: number,
): Promise<BudgetUse[]> {
  const held = meterClaims(reserved)
  const uses: BudgetUse[] = []
  for (const budget of budgets) {
    const spent = await spentSince(budget.meter, budget.window && now - budget.window.seconds)
    uses.push({ ...budget, used: spent + (held.get(budget.meter) ?? 0n) })
  }
  return uses
}

/** Refuses claims that would pass a budget, or move an asset that has none. */
export function checkBudgets(
  names: Names,
  limits: Limits,
  claims: readonly Claim[],
  uses: readonly BudgetUse[],
  commitments: Commitments,
): void {
  const rises = risesIn(claims)
  for (const charge of [...sentBy(claims), ...rises]) {
    if (charge.amount === 0n || limits.outflows.some((cap) => applies(cap, charge))) continue
    if (isCoveredByLosses(names, limits, charge.token)) continue
    const [token, to] = [nameOf(names, charge.token), nameOf(names, charge.to)]
    throw new Refusal(
      'NO_OUTFLOW_CAP',
      `no outflow cap covers ${token} going to ${to}, so none may leave or be approved`,
      {
        hint: `The owner can add a cap for ${token} to "outflows" in invariants.json; "unlimited" is a cap.`,
        wanted: { limit: 'outflow', token: charge.token, amount: charge.amount },
      },
    )
  }
  // An allowance holds none of a loss budget, so only this stops a spender from being approved and drawing without end.
  const spent = uses.find(({ kind, used, max }) => kind === 'losses' && used > max)
  if (spent && claims.flatMap(partsOf).some((part) => risesOf(part).length > 0)) {
    const [used, cap] = [spent.used, spent.max].map(formatUsd)
    const reason = `no allowance may rise while the losses${budgetScope(names, spent)}, ${used}, are past the cap of ${cap}`
    throw new Refusal('LOSS_CAP', reason, {
      retryable: spent.window !== undefined,
      hint: 'Wait for earlier losses to leave the window, or have the owner raise the cap.',
      details: { cap: String(spent.max), used: String(spent.used), asked: '0', left: '0' },
      wanted: { limit: 'losses', cap: spent.max, index: spent.index, amount: spent.used },
    })
  }
  const promises = forecastPromises(commitments)
  const standings = standingsOf(uses, promises).filter((one) => one.max !== UNLIMITED)
  const [doubledBefore, rising] = [promises.doubled(), meterCharges(rises)]
  for (const [index, claim] of claims.entries()) {
    promises.play(claim)
    const [spending, doubled, promised] = [
      meterClaims(claims.slice(0, index + 1)),
      promises.doubled(),
      promises.promised(),
    ]
    for (const standing of standings) {
      const figure = (totals: ReadonlyMap<string, bigint>): bigint => totals.get(standing.meter) ?? 0n
      const spends = figure(spending) - (figure(doubled) - figure(doubledBefore))
      // Using an allowance turns a promise into a payment, and adds nothing.
      const adds = spends + figure(promised) - standing.promised
      const isOver = (amount: bigint): boolean => standing.used + amount > standing.max
      if (spends > 0n && isOver(spends)) throw overBudget(names, standing, spends, false)
      if (adds > 0n && isOver(standing.promised + adds))
        throw overBudget(names, standing, adds, spends === 0n)
      if (!claim.submits && figure(rising) > 0n && isOver(figure(rising)))
        throw overBudget(names, standing, figure(rising), true)
    }
    promises.land(claim)
  }
}

/** Adds to each use what is promised under it. */
export function standingsOf(uses: readonly BudgetUse[], promises: Promises): BudgetStanding[] {
  const [promised, doubled] = [promises.promised(), promises.doubled()]
  return uses.map((use) => ({
    ...use,
    used: use.used - (doubled.get(use.meter) ?? 0n),
    promised: promised.get(use.meter) ?? 0n,
  }))
}

/** Which spending a budget counts, such as ` to treasury in 24h`. */
function budgetScope(names: Names, { to, perRecipient, rule, agent, window }: Budget): string {
  const whom = to ? ` to ${nameOf(names, to)}` : perRecipient ? ' to each recipient' : ''
  const narrowed = `${whom}${rule ? ` under rule "${rule}"` : ''}${agent ? ` by agent "${agent}"` : ''}`
  return `${narrowed}${window ? ` in ${window.text}` : ' in all'}`
}

/** What a budget is called, such as `USDC outflow to treasury in 24h`. */
export function budgetName(names: Names, budget: Budget): string {
  const { kind, token } = budget
  return `${kind === 'outflow' ? `${nameOf(names, token)} outflow` : kind}${budgetScope(names, budget)}`
}

/** A figure in a budget's own unit. */
export function budgetAmount(names: Names, budget: Budget, amount: bigint): string {
  if (budget.kind === 'losses') return formatUsd(amount)
  return budget.kind === 'actions' ? count(amount, 'action') : describeAmount(names, budget.token, amount)
}

const CAP_CODES = {
  outflow: 'OUTFLOW_CAP',
  losses: 'LOSS_CAP',
  fees: 'FEE_WINDOW_CAP',
  actions: 'ACTION_CAP',
} as const

function overBudget(names: Names, use: BudgetStanding, asked: bigint, isAllowance: boolean): Refusal {
  const show = (amount: bigint): string => budgetAmount(names, use, amount)
  const left = max(0n, use.max - use.used - use.promised)
  const scope = budgetScope(names, use)
  const promised = use.promised > 0n ? `, with the ${show(use.promised)} that allowances may still draw,` : ''
  const reason = isAllowance
    ? `an allowance may rise only by what the outflow budget has left: ${show(asked)} asked,${promised.slice(1)} ${show(left)} left of ${show(use.max)}${scope}`
    : `${show(use.used + asked)}${use.kind === 'fees' || use.kind === 'losses' ? ` of ${use.kind}` : ''}${scope}${promised} would pass the cap of ${show(use.max)}`
  const retryable = use.window !== undefined && asked + use.promised <= use.max
  const wait = retryable ? `wait for earlier spending to leave the ${use.window?.text} window, or ` : ''
  const revoke =
    use.promised > 0n
      ? "revoke an allowance or wait for a signed permit's deadline (`interlock status` lists both), or "
      : ''
  // What is left for fees, or of a count, is no amount to send.
  const mend = {
    outflow: left > 0n ? '. Ask for no more than that, or ' : ': ',
    losses: ' to lose: ',
    fees: ' for fees: ',
    actions: ': ',
  }[use.kind]
  return new Refusal(CAP_CODES[use.kind], reason, {
    retryable,
    wanted: {
      limit: use.kind,
      token: use.token,
      cap: use.max,
      index: use.index,
      amount: use.used + use.promised + asked,
      rolling: use.window && { meter: use.meter, seconds: use.window.seconds },
    },
    hint: `${show(left)} left${mend}${wait}${revoke}have the owner raise the cap.`,
    details: {
      cap: String(use.max),
      used: String(use.used),
      ...(use.promised > 0n && { promised: String(use.promised) }),
      asked: String(asked),
      left: String(left),
    },
  })
}
