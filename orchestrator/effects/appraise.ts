import type { Address } from 'viem'
import { max, min, sum } from '../base/index.ts'
import {
  type Bound,
  type Charge,
  countedUnder,
  type Decision,
  describeAmount,
  formatHealth,
  formatUsd,
  isGrant,
  NATIVE,
  Refusal,
  UNLIMITED,
  type Use,
  type Worth,
  worthOf,
} from '../model/index.ts'
import { checkExchange, type Prices, type Ruling } from '../policy/index.ts'
import { decodeDeclaration, lendingOf, relayerOf } from '../protocols/index.ts'
import { type Declaration, findMismatches } from './compare.ts'
import { type Measured, type Outcome, outcomeOf } from './effect.ts'
import {
  around,
  checkLoans,
  debtBalances,
  type LoanChange,
  loanChangeOf,
  mayTakeCollateral,
  mendingOf,
  raisesDebt,
  type Scene,
} from './loans.ts'
import { type Loss, lossOf, netLoss } from './loss.ts'
import { debtsAt, isIndebted, type Positions } from './positions.ts'

/** What an action does to the wallet's value and debt. */
export type Appraisal = {
  /** For the decision. Unset if there is nothing to say. */
  value: Decision['value']
  /** What the ledger reserves for the calls from `start` up to `end`, if anything. */
  worthOf(start: number, end: number): Worth | undefined
  /** For each call, the bounds that hold its loss on chain. */
  floors: Bound[][]
  /** Refuses what breaks `debts` or `losses.perAction`, or cannot be valued. */
  check(): void
}

/** Traced calls, with all that they were verified against. */
export type Subject = {
  ruling: Ruling
  measured: Measured
  positions: Positions
  declarations: readonly Declaration[][]
  whole: Outcome
  isEnforced: boolean
}

type Appraised = {
  scene: Scene
  loans: LoanChange
  mending?: 'much' | 'little'
  loss?: Loss
  stakes: Charge[]
}

function appraiseCall(subject: Subject, index: number): Appraised {
  const { ruling, measured, positions, whole, isEnforced } = subject
  const { policy, declared = [] } = ruling
  const { names, limits } = policy
  const match = ruling.matches[index] as Ruling['matches'][0]
  const logs = measured.trace.steps[index]?.logs ?? []
  const outcome = outcomeOf(measured, index, index + 1)
  const scene = { policy, measured, positions, index, outcome, lending: lendingOf(names, match.call, logs) }
  const loans = loanChangeOf(scene)
  const bounds = decodeDeclaration(names, match.call, logs) ?? []
  const improves = mendingOf(scene, loans)
  const isPlain =
    improves && findMismatches(names, { bounds, closed: true, author: '' }, outcome).length === 0
  const mending = isPlain ? improves : undefined
  const declarations = [...(subject.declarations[index] ?? []), { bounds }]
  const rules = match.rules.map(({ name }) => name)
  const borrowed = [...loans.owed, ...loans.unexplained].filter(([, amount]) => amount > 0n)
  return {
    scene,
    loans,
    mending,
    loss:
      limits.losses && !mending
        ? lossOf(scene, loans, { match, declarations, declared, whole, isEnforced })
        : undefined,
    stakes: borrowed.map(([token, amount]) => ({ token, amount, to: match.call.to, rules })),
  }
}

/** Whether a call only lets a lender take what the wallet owes it, or what later calls pay it to mend a loan. */
function preparesMending({ scene }: Appraised, later: readonly Appraised[]): boolean {
  const { policy, measured, positions, index, outcome } = scene
  const [effect, other] = outcome.effects
  if (other || effect?.kind !== 'approve' || !effect.isNew || effect.grant.via !== 'token') return false
  const { token, spender } = effect.grant
  const loans = positions.venues
    .filter(({ venue }) => venue.at === spender && policy.places.venues.includes(venue))
    .map(({ states }) => states[index])
    .filter(isIndebted)
  const byTokens = [...debtBalances(measured, index)].filter(
    ([debt]) => measured.debtTokens?.get(debt) === token,
  )
  const owed = loans.map((loan) =>
    loan?.debtUsd ? sum(byTokens.map(([, amount]) => amount)) : (debtsAt(loan).get(token) ?? 0n),
  )
  const paid = later
    .flatMap(({ mending, scene }) => (mending ? scene.outcome.effects : []))
    .map((one) => (one.kind === 'send' && one.asset.address === token ? one.amount : 0n))
  const needed = max(sum(owed), sum(paid))
  return loans.length > 0 && effect.after <= needed + needed / 100n
}

function riskOf(calls: readonly Appraised[]): Worth['risks'] {
  if (calls.some(({ loans }) => raisesDebt(loans) || loans.weakened.length > 0)) return 'loan'
  return calls.some(({ scene }) => mayTakeCollateral(scene)) ? 'collateral' : undefined
}

/** Values an action call by call. A gain in one makes up for no loss in another. */
export function appraiseCalls(subject: Subject): Appraisal {
  const { policy, matches } = subject.ruling
  const { names, limits } = policy
  const { rateOf } = subject.positions.prices
  const calls = matches.map((_, index) => appraiseCall(subject, index))
  const spared = calls.map((call, index) => call.mending || preparesMending(call, calls.slice(index + 1)))
  const healths = calls.flatMap(({ scene: { positions, index }, loans, mending }) =>
    (mending ? positions.venues : loans.weakened).flatMap((reading) => {
      const [before, after = UNLIMITED] = around(reading, index).map((holdings) => holdings?.health)
      return after === before ? [] : after
    }),
  )
  const health = min(UNLIMITED, ...healths)
  const borrows = calls.flatMap(({ loans }) => [
    ...[...loans.owed].flatMap(([token, amount]) =>
      amount > 0n ? describeAmount(names, token, amount) : [],
    ),
    ...[...loans.unexplained.values()].map(formatUsd),
  ])
  const value = {
    ...(limits.losses &&
      !calls.some(({ loss }) => loss?.fault) && {
        loss: formatUsd(sum(calls.map(({ loss }) => loss?.worst ?? 0n))),
      }),
    ...(borrows.length > 0 && { borrows }),
    ...(health < UNLIMITED && { health: formatHealth(health) }),
  }
  return {
    value: Object.keys(value).length > 0 ? value : undefined,
    floors: calls.map(({ loss }) => loss?.floors ?? []),
    worthOf(start, end) {
      const own = calls.slice(start, end)
      const losses = own.flatMap(({ loss }) => loss ?? [])
      // A receipt does not show ether that comes in, so the worst case of such a call stands.
      const isBlind = own.some(({ loss, mending }) => mending || (loss?.changes.get(NATIVE) ?? 0n) > 0n)
      const changes = isBlind ? [] : losses.flatMap((loss) => [...loss.changes])
      const rates = [...new Set(changes.map(([token]) => token))].map((token) => ({
        token,
        rate: rateOf(token) ?? 0n,
      }))
      const traced = losses.map((loss) =>
        isBlind ? loss.worst : own.length > 1 ? max(0n, loss.traced) : loss.traced,
      )
      const worth: Worth = {
        loss: sum(losses.map(({ worst }) => worst)),
        base: sum(traced) + sum(changes.map(([token, change]) => worthOf(change, rateOf(token) ?? 0n))),
        rates,
        stakes: own.flatMap(({ stakes }) => stakes),
        risks: riskOf(own),
        spared: spared.slice(start, end).every(Boolean)
          ? spared.includes('much')
            ? 'all'
            : 'spending'
          : undefined,
      }
      return limits.losses || worth.risks || worth.spared ? worth : undefined
    },
    check() {
      for (const [index, { scene, loans, loss }] of calls.entries()) {
        const which = calls.length > 1 ? `call ${index}: ` : ''
        checkLoans(scene, loans, which)
        if (loss?.fault) throw loss.fault
        if (loss?.exchange) checkExchange(limits, loss.exchange, which)
      }
    },
  }
}

/** Refuses a call that adds to a position of its target's which is someone else's, or could leave a part of one behind. */
export function assertPositionsKept({ ruling, positions }: Pick<Subject, 'ruling' | 'positions'>): void {
  for (const [index, { call }] of ruling.matches.entries()) {
    const called = positions.venues.filter(({ venue }) => venue.at === call.to)
    const fault = called.map(({ states }) => states[index + 1]?.fault).find(Boolean)
    if (fault)
      throw new Refusal('NOT_OWN_POSITION', fault, {
        hint: "Use one of the wallet's own positions, or mint one.",
      })
    const objection = called
      .flatMap((reading) => around(reading, index))
      .map((holdings) => holdings?.objection?.(call))
      .find(Boolean)
    if (objection)
      throw new Refusal('CALL_NOT_UNDERSTOOD', objection, {
        hint: "Collect to the wallet, or sweep both of the position's tokens to it.",
      })
  }
}

/** Values a signature: a payment is lost whole, an order by its limit price, and a permit only once it is drawn on. */
export function appraiseUses(
  { policy: { limits }, rules, agent }: Ruling,
  uses: readonly Use[],
  prices: Prices,
): Appraisal {
  const worth = (token: Address, amount: bigint): bigint => worthOf(amount, prices.rateOf(token) ?? 0n)
  const spending = limits.losses ? uses.filter((use) => !isGrant(use)) : []
  const exchanges = spending.map(({ token, amount, order }) => {
    const given = worth(token, amount)
    return { order, given, loss: order ? netLoss(given, min(given, worth(order.buys, order.least))) : given }
  })
  const fault = spending
    .filter(({ token }) => prices.rateOf(token) !== undefined)
    .flatMap(({ token, order }) => [token, ...(order ? [order.buys] : [])])
    .map(prices.faultOf)
    .find(Boolean)
  const loss = sum(exchanges.map((exchange) => exchange.loss))
  const stakes = uses
    .filter(({ order }) => order)
    .map(({ token, amount, party }) => ({
      token,
      amount,
      to: relayerOf(party),
      rules: countedUnder(rules, agent),
    }))
  const isOrder = stakes.length > 0 || undefined
  return {
    value: spending.length > 0 && !fault ? { loss: formatUsd(loss) } : undefined,
    floors: [],
    worthOf: () => (loss > 0n || isOrder ? { loss, base: loss, rates: [], stakes, isOrder } : undefined),
    check() {
      if (fault) throw fault
      for (const exchange of exchanges) if (exchange.order) checkExchange(limits, exchange)
    },
  }
}
