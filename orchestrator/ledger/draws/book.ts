import type { Address } from 'viem'
import { max, sum } from '../../base/index.ts'
import { type Log, timeAt } from '../../chain/index.ts'
import { type Charge, meterDraws, NEVER_FALLS } from '../../model/index.ts'
import {
  chargeForRest,
  chargesForDraws,
  chargesForFalls,
  type Fall,
  isGrantable,
  type Limits,
} from '../../policy/index.ts'
import type { Tx } from '../ledger.ts'
import { saveAllowance } from '../rows/allowances.ts'
import { bookedSince, countBooked, type Look, type Looks, looksNote } from '../rows/looks.ts'
import { chargeMeters } from '../rows/meters.ts'
import { append } from '../trail.ts'
import { chargeDated, dateDepartures, handBack, redateReorged } from './dating.ts'
import { deferDraws } from './deferred.ts'
import {
  awaitingSettlement,
  type Change,
  type Departure,
  departuresIn,
  fallsOf,
  findDifferences,
  outsideEvents,
  type Sighting,
} from './departures.ts'
import { advanceLooks } from './looks.ts'
import { noteChargedAhead } from './outside.ts'

/** The rule that an allowance counts under if it was set while the store recorded nothing of it. */
const UNRECORDED_RULE = 'interlock:unrecorded'

/** A sighting, and how it is to be booked. */
export type Booking = Sighting & {
  limits: Limits | undefined
  /** The store may lack some of the wallet's actions, so the blocks since its last look must be gone over again. */
  isBehind?: boolean
  /** The reconciler is about to charge whatever no known spender can have taken, under its true name. */
  isReconciling?: boolean
  /** What the wallet's own transactions paid, of those that the store lacks. */
  lost?: readonly Departure[]
}

/** The events that were read, of which tokens, and the times of their blocks. */
export type DrawEvents = { tokens: Address[]; logs: Log[]; times: Map<bigint, number> }

/** Books as outflow the draws that a settling step came upon. */
export async function bookFalls(tx: Tx, falls: readonly Fall[], block: bigint, now: number): Promise<void> {
  const charges = chargesForFalls(falls)
  await chargeMeters(tx, meterDraws(charges), now)
  await recordDraws(tx, charges, block)
}

async function recordDraws(tx: Tx, charges: readonly Charge[], block: bigint): Promise<void> {
  if (charges.length === 0) return
  await countBooked(tx, 'drawn', charges, block)
  await append(tx, 'draw', { block, charges })
}

/** Books what has left since `look`. `newest` was the newest look when the events were read. */
export async function bookSighting(
  tx: Tx,
  booking: Booking,
  { look, newest }: { look: Look; newest: Look },
  events: DrawEvents,
): Promise<void> {
  const saved = (await looksNote.read(tx)) as Looks
  const [latest] = saved.looks as [Look]
  // Another process may have taken a look meanwhile. If it read a later block, or dropped `look` after a reorg,
  // it has already booked all that this call would.
  const current = latest.hash === newest.hash ? saved.looks.find(({ hash }) => hash === look.hash) : latest
  if (!current || current.block > booking.snapshot.head.number || current.block < look.block) return
  const looks = saved.looks.slice(saved.looks.indexOf(current))
  await bookSince(tx, booking, { ...saved, looks }, events, current === latest ? undefined : latest)
}

async function bookSince(
  tx: Tx,
  booking: Booking,
  saved: Looks,
  events: DrawEvents,
  reorged: Look | undefined,
): Promise<void> {
  const { names, snapshot, lost = [] } = booking
  const { head } = snapshot
  const look = saved.looks[0] as Look
  const outside = await outsideEvents(tx, events.logs, look.block)
  // Repaying a loan burns its debt token. That is announced as a transfer, but is no outflow.
  const announced = departuresIn(names.wallet, outside).filter(
    ({ token }) => !names.tokens.get(token)?.debtOf,
  )
  const differences = await findDifferences(tx, booking, look)
  const booked: Charge[] = []
  const deferred: Parameters<typeof deferDraws>[1] = []
  let isSettled = !booking.isBehind

  if (reorged) await looksNote.save(tx, saved)
  for (const difference of differences) {
    const { token, bottomless, isExposed, shortfall = 0n } = difference
    const isComplete = events.tokens.includes(token)
    const departures = (isComplete ? announced : lost).filter((one) => one.token === token)
    const falls = booking.allowsOutsideActs ? [] : fallsOf(names.wallet, difference, outside)
    // A balance can fall with no transfer, by a rebase. It counts only where a spender could have caused that.
    const isRebase = isComplete && !isExposed && falls.length === 0 && lost.length === 0
    const shown = max(totalOf(departures), isRebase ? 0n : shortfall)
    const evidence = { falls, bottomless, isComplete, unbooked: shown - difference.booked }
    const draws = chargesForDraws(evidence)
    const awaited = await awaitingSettlement(tx, booking, difference)
    const rest = { ...evidence, unbooked: evidence.unbooked - awaited.paid - totalOf(awaited.falls) }
    const charges = [
      ...draws,
      ...(booking.isReconciling && !isExposed ? [] : chargeForRest(token, rest, draws)),
    ]
    const dated = dateDepartures(departures, events.times, timeAt(head.timestamp))
    await chargeDated(tx, charges, dated, timeAt(head.timestamp))
    if (reorged) {
      const drawn = look.drawn[token] ?? 0n
      const undone = drawn + totalOf(charges) - shown
      if (isComplete && undone > 0n && difference.moving.length === 0)
        await handBack(tx, { token, amount: undone }, { look, reorged }, head.number)
      // A draw that the reorg undid may have been made again later, for the same amount. The totals then agree, but
      // the old charge is dated too early and would leave its window too soon.
      const later = dated.filter(({ time }) => time > reorged.time)
      if (drawn > 0n && (!isComplete || totalOf(later) > totalOf(charges) + bookedSince(reorged, token)))
        await redateReorged(tx, token, reorged, (isComplete && later[0]?.time) || timeAt(head.timestamp))
    }
    booked.push(...charges)
    // An allowance that the gate granted holds its budget already.
    const [old] = awaited.falls.filter(({ rules, amount }) => rules.length === 0 && amount > 0n)
    const promised = totalOf(awaited.falls.filter(({ rules }) => rules.length > 0))
    const amount = evidence.unbooked - totalOf(charges) - awaited.paid - promised
    if (old && amount > 0n)
      deferred.push({
        charge: { token, amount, to: old.grant.spender, rules: [] },
        until: difference.moving.map(({ actionId }) => actionId),
      })
    isSettled &&= evidence.unbooked <= totalOf(charges)
    for (const change of difference.changes) await takeIn(tx, booking, saved, change)
  }
  await recordDraws(tx, booked, head.number)
  if (differences.some(({ moving }) => moving.length > 0)) await deferDraws(tx, deferred)
  if (booking.isBehind) await noteChargedAhead(tx, booked, booking.lost !== undefined)
  if (isSettled) await advanceLooks(tx, booking, differences)
}

const totalOf = (list: readonly { amount: bigint }[]): bigint => sum(list.map(({ amount }) => amount))

async function takeIn(
  tx: Tx,
  { snapshot: { head }, limits, isBehind, allowsOutsideActs }: Booking,
  { since }: Looks,
  change: Change,
): Promise<void> {
  const { tracked, now } = change
  // The ledger takes payments off an unlimited allowance too, and most tokens do not. That is no new grant.
  const hasRisen = now.amount > tracked.amount && tracked.amount < NEVER_FALLS
  // The gate may have granted this allowance with no record here, as after the backup that this store came from.
  const isUnrecorded =
    !allowsOutsideActs &&
    (hasRisen || isBehind) &&
    now.amount > 0n &&
    tracked.rules.length === 0 &&
    (tracked.loggedAt ?? 0n) > since &&
    limits !== undefined &&
    isGrantable(limits, now.grant.token, now.amount)
  await saveAllowance(tx, {
    ...tracked,
    ...(hasRisen && { since: timeAt(head.timestamp), sinceBlock: head.number }),
    ...(isUnrecorded && { rules: [UNRECORDED_RULE] }),
    amount: now.amount,
    expiresAt: now.expiresAt,
    block: head.number,
    loggedAt: (tracked.loggedAt ?? 0n) > head.number ? tracked.loggedAt : undefined,
    replaced: undefined,
  })
}
