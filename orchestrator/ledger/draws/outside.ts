import type { Hex } from 'viem'
import { z } from 'zod'
import { min, storedBigint, wireWord } from '../../base/index.ts'
import {
  ACTION_METER,
  type Charge,
  FEE_METER,
  LOSS_METER,
  meterCharges,
  meterDraws,
  outflowMeter,
} from '../../model/index.ts'
import type { Tx } from '../ledger.ts'
import { countBooked } from '../rows/looks.ts'
import { chargeMeters } from '../rows/meters.ts'
import { defineNote } from '../rows/notes.ts'
import { append } from '../trail.ts'

/** The transactions that have been charged, so that drawing up an affirmation twice charges them once. */
const chargedNote = defineNote('lost-actions', z.array(wireWord))

/** What a store that is behind has charged as draws, by meter. The wallet's own lost calls may have caused them. */
const aheadNote = defineNote('charged-ahead', z.record(z.string(), storedBigint))

/** Notes draws so that `bookLost` does not charge them again. `isCaughtUp` says that it has run, and clears the note. */
export async function noteChargedAhead(
  tx: Tx,
  charges: readonly Charge[],
  isCaughtUp: boolean,
): Promise<void> {
  const earlier = new Map(Object.entries((await aheadNote.read(tx)) ?? {}))
  await aheadNote.save(tx, isCaughtUp ? {} : Object.fromEntries(meterCharges(charges, earlier)))
}

/** A transaction of the wallet that the store holds no decision for. `time` is its block's, in seconds. */
export type LostTransaction = {
  hash: Hex
  charges: Charge[]
  fee: bigint
  time: number
  /** It called something other than a token, which may have used an allowance. */
  mayHaveDrawn: boolean
}

/** Charges lost transactions' fees, count, and payments by recipient and by rule. The next look charges each token's total. */
export async function bookLost(tx: Tx, lost: readonly LostTransaction[]): Promise<void> {
  const charged = (await chargedNote.read(tx)) ?? []
  const fresh = lost.filter(({ hash }) => !charged.includes(hash))
  if (fresh.length === 0) return
  const ahead = (await aheadNote.read(tx)) ?? {}
  for (const { charges, fee, time, mayHaveDrawn } of fresh) {
    const meters = meterCharges(charges)
    for (const { token } of charges) meters.delete(outflowMeter(token))
    for (const [meter, amount] of mayHaveDrawn ? meters : []) {
      const already = min(amount, ahead[meter] ?? 0n)
      ahead[meter] = (ahead[meter] ?? 0n) - already
      meters.set(meter, amount - already)
    }
    await chargeMeters(tx, meters.set(FEE_METER, fee).set(ACTION_METER, 1n), time)
  }
  await chargedNote.save(
    tx,
    lost.map(({ hash }) => hash),
  )
  await append(tx, 'admin', { event: 'recovered', transactions: fresh.map(({ hash }) => hash) })
}

/** Charges what the reconciler found to have left, up to a block, with nothing booked for it. */
export async function bookExcess(
  tx: Tx,
  charges: readonly Charge[],
  block: bigint,
  now: number,
): Promise<void> {
  await chargeMeters(tx, meterDraws(charges), now)
  await countBooked(tx, 'other', charges, block)
}

/** Charges the loss budgets with what a position lost outside the gate, in dollars. */
export function bookLoss(tx: Tx, loss: bigint, now: number): Promise<void> {
  return chargeMeters(tx, new Map([[LOSS_METER, loss]]), now)
}
