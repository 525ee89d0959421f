import type { Address } from 'viem'
import { z } from 'zod'
import { max, storedBigint, wireAddress, wireWord } from '../../base/index.ts'
import { type Grant, grantKey, grantRecord } from '../../model/index.ts'
import type { Tx } from '../ledger.ts'
import { defineNote, type Note } from './notes.ts'

const amounts = z.record(wireAddress, storedBigint)

const lookRecord = z.object({
  block: storedBigint,
  hash: wireWord,
  /** The block's time, in seconds. */
  time: z.number(),
  /** The wallet's balance of each token that could be read. */
  balances: amounts,
  /** The tokens that could leave with no allowance of the ledger's falling. */
  bottomless: z.array(wireAddress),
  /** What has been booked since as drawn. A reorg can hand this back. */
  drawn: amounts,
  /** What else has been booked since that is in no step's receipt, such as signed payments. */
  other: amounts,
  /** The allowances that have gone to zero since. A reorg can bring one back, so they are still read. */
  emptied: z.array(grantRecord),
})

/** The wallet at a block up to which all that left it has been booked. */
export type Look = z.output<typeof lookRecord>

const looksRecord = z.object({
  /** Newest first. The older ones are there to fall back on after a reorg. */
  looks: z.array(lookRecord).min(1),
  /** The block of the first look ever. An allowance set after it is no old one. */
  since: storedBigint,
  /** The newest block that any booking speaks of. */
  bookedAt: storedBigint,
})

/** The ledger's place in following what leaves the wallet outside the gate. */
export type Looks = z.output<typeof looksRecord>

/** See `Looks`. */
export const looksNote: Note<Looks> = defineNote('looks', looksRecord)

/** All that has been booked of a token since a look. */
export function bookedSince({ drawn, other }: Look, token: Address): bigint {
  return (drawn[token] ?? 0n) + (other[token] ?? 0n)
}

/** Notes outflow that was charged by no receipt, so that no look charges it again. It left by `block`, if that is known. */
export async function countBooked(
  tx: Tx,
  kind: 'drawn' | 'other',
  charges: readonly { token: Address; amount: bigint }[],
  block: bigint | undefined,
): Promise<void> {
  const saved = charges.length > 0 && (await looksNote.read(tx))
  if (!saved) return
  for (const look of saved.looks.filter((one) => block === undefined || one.block < block))
    for (const { token, amount } of charges) look[kind][token] = (look[kind][token] ?? 0n) + amount
  await looksNote.save(tx, { ...saved, bookedAt: max(saved.bookedAt, block ?? 0n) })
}

/** Notes an allowance that has gone to zero. */
export async function noteEmptied(tx: Tx, grant: Grant): Promise<void> {
  const saved = await looksNote.read(tx)
  if (!saved) return
  for (const { emptied } of saved.looks)
    if (!emptied.some((one) => grantKey(one) === grantKey(grant))) emptied.push(grant)
  await looksNote.save(tx, saved)
}

/** Has the next look read every token's events, since income may hide from its balance what has left. */
export async function doubtBalances(tx: Tx): Promise<void> {
  const saved = await looksNote.read(tx)
  if (!saved) return
  for (const look of saved.looks) look.bottomless = Object.keys(look.balances) as Address[]
  await looksNote.save(tx, saved)
}
