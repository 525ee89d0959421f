import type { Address } from 'viem'
import { min, sum } from '../../base/index.ts'
import { REORG_SECONDS } from '../../chain/index.ts'
import { type Charge, drawMeter, meterCharges, outflowMeter } from '../../model/index.ts'
import type { Tx } from '../ledger.ts'
import { countBooked, type Look } from '../rows/looks.ts'
import { chargeMeters, delayMeter, metersDatedAfter, refundMeter } from '../rows/meters.ts'
import { append } from '../trail.ts'
import type { Departure } from './departures.ts'

// Puts draws on the meters at the time they were made, so that one which is found late still leaves its window in time.

type Dated = { amount: bigint; time: number }

/** Departures with their blocks' times, newest first. One whose time was not read takes the oldest that was. */
export function dateDepartures(
  departures: readonly Departure[],
  times: ReadonlyMap<bigint, number>,
  now: number,
): Dated[] {
  return departures
    .toReversed()
    .map(({ amount, block }) => ({ amount, time: times.get(block) ?? Math.min(now, ...times.values()) }))
}

/** Charges a token's draws at the times of its newest transfers out. What those do not cover is charged at `now`. */
export async function chargeDated(
  tx: Tx,
  charges: readonly Charge[],
  departures: readonly Dated[],
  now: number,
): Promise<void> {
  const token = charges[0]?.token
  if (!token) return
  let left = sum(charges.map(({ amount }) => amount))
  const slices = departures.map(({ amount, time }) => {
    const slice = { amount: min(left, amount), time }
    left -= slice.amount
    return slice
  })
  if (left > 0n) slices.unshift({ amount: left, time: now })
  // Events do not say which spender drew when, so the narrower meters take the newest time.
  const narrower = meterCharges(charges)
  narrower.delete(outflowMeter(token))
  await chargeMeters(tx, narrower, slices[0]?.time ?? now)
  for (const { amount, time } of slices.toReversed())
    await chargeMeters(tx, new Map(totalMeters(token).map((meter) => [meter, amount])), time)
}

/**
 * Refunds draws that a reorg undid, since their allowances hold that budget again. `reorged` is the look whose
 * block was replaced, and `look` the one that still stands. Caps by recipient or rule keep the charge.
 */
export async function handBack(
  tx: Tx,
  undone: { token: Address; amount: bigint },
  { look, reorged }: { look: Look; reorged: Look },
  block: bigint,
): Promise<void> {
  const times = { since: look.time, likely: Math.max(look.time, reorged.time - REORG_SECONDS) }
  for (const meter of totalMeters(undone.token)) await refundMeter(tx, meter, undone.amount, times)
  await countBooked(tx, 'drawn', [{ ...undone, amount: -undone.amount }], block)
  await append(tx, 'draw', { block, charges: [], undone: [undone] })
}

/** A draw that a reorg undid may have been made again. So a token's charges within the reorg's reach move to `time`. */
export async function redateReorged(tx: Tx, token: Address, reorged: Look, time: number): Promise<void> {
  const after = reorged.time - REORG_SECONDS
  for (const meter of await metersDatedAfter(tx, after))
    if (meter === drawMeter(token) || meter.startsWith(outflowMeter(token)))
      await delayMeter(tx, meter, after, time)
}

const totalMeters = (token: Address): string[] => [outflowMeter(token), drawMeter(token)]
