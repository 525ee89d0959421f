import type { Address } from 'viem'
import { addTo, max, sum } from '../../base/index.ts'
import { describeAmount, NATIVE, type Names, nameOf, Refusal } from '../../model/index.ts'
import { covers, FOR_EVER, type ModuleBudget, meterOf } from './budgets.ts'
import { type Carried, statedBy } from './envelope.ts'
import type { Gauged } from './state.ts'

// What the module will charge an action, and whether its meters have room for that.

/** What an action adds to one of the module's meters. */
export type MeterCharge = { meter: string; budget: ModuleBudget; party: Address; amount: bigint }

type Cause = 'payment' | 'Approve' | 'Permit2Approve' | 'loss'

/** The module's charges for some calls, given what each loses of every token. Refuses what no budget covers. */
export function chargesOf(
  names: Names,
  calls: readonly Carried[],
  losses: readonly ReadonlyMap<Address, bigint>[],
): MeterCharge[] {
  const meters = new Map<string, Omit<MeterCharge, 'amount'> & { byCause: Map<Cause, bigint> }>()
  for (const [index, carried] of calls.entries()) {
    const { call, leaf } = carried
    const lost = (token: Address): bigint => losses[index]?.get(token) ?? 0n
    const charge = (cause: Cause, token: Address, party: Address, amount: bigint): void => {
      if (amount === 0n) return
      const budgets = leaf.budgets.filter((budget) => covers(budget, token, party))
      if (budgets.length === 0) throw noBudget(names, token, party)
      for (const budget of budgets) {
        const meter = meterOf(budget, party)
        const entry = meters.get(meter) ?? { meter, budget, party, byCause: new Map() }
        addTo(entry.byCause, cause, amount)
        meters.set(meter, entry)
      }
    }

    const stated = statedBy(carried)
    if (stated && (leaf.kind === 'Approve' || leaf.kind === 'Permit2Approve'))
      charge(leaf.kind, stated.token, stated.party, stated.amount)
    else if (stated) charge('payment', stated.token, stated.party, max(stated.amount, lost(stated.token)))
    for (const token of leaf.tokens) charge('loss', token, call.to, lost(token))
    charge('payment', NATIVE, call.to, call.value)
  }
  // An allowance, the one behind it in Permit2 and the draw are the same tokens.
  return [...meters.values()].map(({ byCause, ...charge }) => {
    const of = (cause: Cause): bigint => byCause.get(cause) ?? 0n
    return { ...charge, amount: of('payment') + max(of('Approve'), of('Permit2Approve'), of('loss')) }
  })
}

function noBudget(names: Names, token: Address, party: Address): Refusal {
  const asset = nameOf(names, token)
  return new Refusal(
    'NO_OUTFLOW_CAP',
    `no budget of the Safe's module covers ${asset} going to ${nameOf(names, party)}`,
    {
      hint: `The owner can add a cap on all of ${asset} to "outflows" in invariants.json, as an amount of it. The module holds none for an NFT.`,
    },
  )
}

/** A meter's buckets that count at `now`, each with the time at which it stops. `pending` joins the one whose turn it is. */
function liveBuckets(
  { meter }: Gauged,
  window: number,
  now: number,
  pending = 0n,
): { amount: bigint; endsAt: number }[] {
  const turn = Math.floor(now / (Math.floor(window / 3) + 1)) % 4
  return meter
    .map(({ amount, chargedAt }, index) => {
      const counted = now < chargedAt + window ? amount : 0n
      if (index === turn && pending > 0n) return { amount: counted + pending, endsAt: now + window }
      return { amount: counted, endsAt: chargedAt + window }
    })
    .filter(({ amount }) => amount > 0n)
    .sort((a, b) => a.endsAt - b.endsAt)
}

/** What counts against a budget at `now`, and when the first of it frees. */
export function spentOf(gauged: Gauged, window: number, now: number): { spent: bigint; freesAt?: number } {
  const buckets = liveBuckets(gauged, window, now)
  return {
    spent: sum(buckets.map(({ amount }) => amount)),
    freesAt: window === FOR_EVER ? undefined : buckets[0]?.endsAt,
  }
}

/** A charge that does not fit. `freesAt` is the first second at which it would; never, if unset. */
type Shortfall = MeterCharge & { cap: bigint; used: bigint; freesAt?: number }

function shortfallOf(
  charge: MeterCharge,
  gauged: Gauged,
  pending: bigint,
  now: number,
): Shortfall | undefined {
  const { cap } = gauged
  const { window } = charge.budget
  const buckets = liveBuckets(gauged, window, now, pending)
  const used = sum(buckets.map(({ amount }) => amount))
  if (used + charge.amount <= cap) return undefined
  const enough = buckets.find(
    (_, index) => sum(buckets.slice(index + 1).map(({ amount }) => amount)) + charge.amount <= cap,
  )
  return { ...charge, cap, used, freesAt: window === FOR_EVER ? undefined : enough?.endsAt }
}

/**
 * Refuses charges that the module's meters have no room for, after the `pending` ones have landed. It names the
 * budget that frees last, so that the time holds for all of them.
 */
export function assertRoom(
  names: Names,
  charges: readonly MeterCharge[],
  gauges: readonly Gauged[],
  { pending, now }: { pending: readonly { meter: string; amount: bigint }[]; now: number },
): void {
  const ahead = new Map<string, bigint>()
  for (const { meter, amount } of pending) addTo(ahead, meter, amount)
  const [worst] = charges
    .flatMap(
      (charge, index) =>
        shortfallOf(charge, gauges[index] as Gauged, ahead.get(charge.meter) ?? 0n, now) ?? [],
    )
    .sort((a, b) => (b.freesAt ?? 2 ** 53) - (a.freesAt ?? 2 ** 53))
  if (!worst) return

  const { budget, cap, used, amount, freesAt } = worst
  const show = (figure: bigint): string => describeAmount(names, budget.token, figure)
  const left = max(0n, cap - used)
  const lowered = cap < budget.cap ? ', as lowered in PolicyRegistry' : ''
  const mends = [
    ...(left > 0n ? ['send or approve no more than that'] : []),
    ...(freesAt ? [`wait until ${new Date(freesAt * 1000).toISOString()}`] : []),
    'have the owner raise the cap',
  ]
  throw new Refusal(
    'OUTFLOW_CAP',
    `${show(used + amount)} would pass the cap of ${show(cap)}${lowered}, which the Safe's module holds on ${budget.name}`,
    {
      retryable: freesAt !== undefined,
      hint: `${show(left)} left: ${mends.join(', or ')}.`,
      details: {
        cap: String(cap),
        used: String(used),
        asked: String(amount),
        left: String(left),
        ...(freesAt && { freesAt: String(freesAt) }),
      },
    },
  )
}
