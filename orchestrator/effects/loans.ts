import type { Address } from 'viem'
import { addTo, sum } from '../base/index.ts'
import {
  formatHealth,
  formatUsd,
  type Holdings,
  type Lending,
  Refusal,
  UNLIMITED,
  worthOf,
} from '../model/index.ts'
import type { Policy } from '../policy/index.ts'
import { type Measured, noiseIn, type Outcome } from './effect.ts'
import {
  debtsAt,
  delegatedIn,
  isIndebted,
  type Positions,
  totalDebt,
  type VenueReading,
} from './positions.ts'
import { balanceKey } from './probes.ts'

/** One call of an action, with all that was read around it. */
export type Scene = {
  policy: Policy
  measured: Measured
  positions: Positions
  index: number
  outcome: Outcome
  /** What the call's protocol says it does to the wallet's loan. */
  lending?: Lending
}

/** What a call does to the wallet's loans. */
export type LoanChange = {
  /** By how much each token is owed more, or less. */
  owed: Map<Address, bigint>
  /** A rise in dollars that a pool reports and no token explains, by pool. */
  unexplained: Map<Address, bigint>
  /** The venues whose health it lowers, or changes past reading. */
  weakened: VenueReading[]
  delegates: boolean
}

/** A pool's figure in dollars rounds in its eighth decimal, for each of its assets. */
const POOL_ROUNDING = 10n ** 14n

/** A venue's holdings before and after a call. */
export function around({ states }: VenueReading, index: number): (Holdings | undefined)[] {
  return [states[index], states[index + 1]]
}

function isWeakened(before: Holdings | undefined, after: Holdings | undefined): boolean {
  if (after?.health !== undefined && before?.health !== undefined)
    return after.health < (before.health === UNLIMITED ? UNLIMITED : before.health - noiseIn(before.health))
  if (!after) return isIndebted(before)
  // With no oracle, only more debt or less collateral shows it.
  return (
    isIndebted(after) &&
    after.positions.some(({ kind, amount }, index) => {
      const was = before?.positions[index]?.amount ?? 0n
      return kind === 'debt' ? amount > was : kind === 'collateral' && amount < was
    })
  )
}

/** Compares the wallet's loans before and after a call. */
export function loanChangeOf({ measured, positions, index, outcome, lending }: Scene): LoanChange {
  const owed = new Map<Address, bigint>()
  for (const [token, change] of outcome.debts ?? [])
    addTo(owed, measured.debtTokens?.get(token) ?? token, change)
  if (lending?.kind === 'borrow' && lending.amount && !owed.get(lending.token))
    owed.set(lending.token, lending.amount)
  const { rateOf } = positions.prices
  const raised = [...owed].filter(([, change]) => change > 0n)
  // A debt token that the policy does not know arrives as any interest-bearing token with no price does.
  const mayHideDebt = outcome.effects.some(
    (one) => one.kind === 'receive' && outcome.accruing?.has(one.asset.address) && !rateOf(one.asset.address),
  )
  const isExplained = raised.length > 0 && !mayHideDebt
  const explained = sum(raised.map(([token, change]) => worthOf(change, rateOf(token) ?? 0n)))
  const unexplained = new Map<Address, bigint>()
  for (const reading of positions.venues) {
    const [before, after] = around(reading, index)
    if (!before || !after) continue
    for (const [token, amount] of debtsAt(before)) addTo(owed, token, -amount)
    for (const [token, amount] of debtsAt(after)) addTo(owed, token, amount)
    const [was = 0n, is = 0n] = [before.debtUsd, after.debtUsd]
    const rise = is - was - explained
    if (!isExplained && rise > noiseIn(was) + POOL_ROUNDING) unexplained.set(reading.venue.at, rise)
  }
  return {
    owed,
    unexplained,
    weakened: positions.venues.filter(({ states }) => isWeakened(states[index], states[index + 1])),
    delegates: outcome.effects.some(
      (one) => one.kind === 'approve' && one.isNew && one.grant.via === 'delegation',
    ),
  }
}

/** Whether a call raises a debt, or lets another raise one. */
export function raisesDebt({ owed, unexplained, delegates }: LoanChange): boolean {
  return delegates || unexplained.size > 0 || [...owed.values()].some((change) => change > 0n)
}

/** Whether a call could leave less behind a loan. With no debt yet, no health factor shows that. */
export function mayTakeCollateral({ measured, positions, index, outcome, lending }: Scene): boolean {
  const pledged = (holdings: Holdings | undefined): bigint =>
    holdings?.positions.find(({ kind }) => kind === 'collateral')?.amount ?? 0n
  return (
    outcome.effects.some((one) => one.kind === 'send' && outcome.accruing?.has(one.asset.address)) ||
    positions.venues.some(({ venue, states }) => {
      const isPoolCalled = venue.at === measured.steps[index]?.call.to && states[index]?.debtUsd !== undefined
      return (isPoolCalled && !lending) || pledged(states[index + 1]) < pledged(states[index])
    })
  )
}

/** The wallet's balance of each debt token in one state. */
export function debtBalances(
  { readings, debtTokens = new Map(), wallet }: Measured,
  state: number,
): Map<Address, bigint> {
  const balanceOf = (address: Address): bigint =>
    readings[state]?.balances.get(balanceKey({ standard: 'erc20', address }, wallet)) ?? 0n
  return new Map([...debtTokens.keys()].map((token) => [token, balanceOf(token)]))
}

/** Refuses a call that takes debts past their cap, or a health factor below its bound. */
export function checkLoans(scene: Scene, change: LoanChange, which: string): void {
  const { policy, measured, positions, index } = scene
  const { names, limits } = policy
  const [cap, minHealth] = [limits.debts?.max, limits.minHealth]
  const unreadable = ({ venue }: VenueReading): Refusal =>
    new Refusal(
      'POSITION_UNREADABLE',
      `${which}${venue.describe(names)} does not show the wallet's debt and health`,
      {
        retryable: true,
        hint: 'Check its address and its oracle. A market must be called directly, or be named in a rule.',
      },
    )
  if (raisesDebt(change)) {
    if (cap === undefined)
      throw new Refusal('NO_DEBT_CAP', `${which}it would raise the wallet's debt, and debts have no cap`, {
        hint: 'The owner can add "debts": { "max": "… USD", "minHealth": "1.5" } to invariants.json.',
        wanted: { limit: 'debts', amount: 0n },
      })
    const called = measured.steps[index]?.call.to
    const silent = positions.venues.find(
      ({ venue, states }) => !states[index + 1] && (venue.at === called || policy.places.hosts.has(venue.at)),
    )
    if (silent) throw unreadable(silent)
    const delegated = delegatedIn(measured.readings[index + 1]?.allowances.values() ?? [])
    const total = totalDebt(names, positions, index + 1, {
      balances: debtBalances(measured, index + 1),
      delegated,
    })
    const others = [...delegated.values()].some(Boolean) ? ', with what others may borrow for it' : ''
    if (total > cap)
      throw new Refusal(
        'DEBT_CAP',
        `${which}the wallet would owe ${formatUsd(total)}${others}, above the cap of ${formatUsd(cap)}`,
        {
          hint: 'Borrow less, repay first, or have the owner raise "debts.max".',
          details: { cap: String(cap), after: String(total) },
          wanted: { limit: 'debts', cap, amount: total },
        },
      )
  }
  for (const reading of change.weakened) {
    const health = reading.states[index + 1]?.health
    if (health === undefined) throw unreadable(reading)
    if (health >= minHealth) continue
    throw new Refusal(
      'HEALTH_TOO_LOW',
      `${which}the health factor at ${reading.venue.describe(names)} would fall to ${formatHealth(health)}, below the least of ${formatHealth(minHealth)}`,
      {
        hint: 'Borrow or withdraw less, or add collateral first. The owner sets the bound with "debts.minHealth".',
        details: { min: String(minHealth), after: String(health) },
      },
    )
  }
}

/** How far a call improves a loan at a venue that the policy names: by a hundredth or more, or only a little. */
export function mendingOf(scene: Scene, change: LoanChange): 'much' | 'little' | undefined {
  const { policy, measured, positions, index, lending } = scene
  if (!lending || lending.kind === 'borrow' || raisesDebt(change) || change.weakened.length > 0)
    return undefined
  const isRepaid = lending.kind === 'repay' && (change.owed.get(lending.token) ?? 0n) < 0n
  const called = positions.venues.filter(
    ({ venue }) => venue.at === measured.steps[index]?.call.to && policy.places.venues.includes(venue),
  )
  let mending: 'little' | undefined
  for (const reading of called) {
    const [before, after] = around(reading, index).map((holdings) => holdings?.health)
    // A lender whose oracle is down still takes repayments.
    if (before === undefined || after === undefined) mending ??= isRepaid ? 'little' : undefined
    else if (before < UNLIMITED && after >= before + before / 100n) return 'much'
    else if (after > before + (isRepaid ? 0n : noiseIn(before))) mending = 'little'
  }
  return mending
}
