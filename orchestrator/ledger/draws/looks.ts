import type { Address } from 'viem'
import { type Header, REORG_SECONDS } from '../../chain/index.ts'
import { type Charge, NATIVE } from '../../model/index.ts'
import type { Db, Tx } from '../ledger.ts'
import { type Look, type Looks, looksNote } from '../rows/looks.ts'
import type { Difference, Sighting } from './departures.ts'
import { restartSearch } from './search.ts'

/** How many looks the store keeps. The older ones are `REORG_SECONDS` or more apart, so that a reorg leaves one standing. */
const KEPT_LOOKS = 3

function lookAt({ number, hash, timestamp }: Header, balances: ReadonlyMap<Address, bigint>): Look {
  // The wallet's ETH moves with its fees, and no spender can draw it.
  const tokens = Object.fromEntries([...balances].filter(([token]) => token !== NATIVE))
  return {
    block: number,
    hash,
    time: Number(timestamp),
    balances: tokens,
    bottomless: [],
    drawn: {},
    other: {},
    emptied: [],
  }
}

/** Makes a sighting the newest look, unless the ledger has already booked something from a later block. */
export async function advanceLooks(
  tx: Tx,
  { snapshot: { head }, balances }: Sighting,
  differences: readonly Difference[],
): Promise<void> {
  const saved = (await looksNote.read(tx)) as Looks
  if (saved.bookedAt > head.number) return
  const bottomless = differences.filter((one) => one.bottomless.length > 0).map(({ token }) => token)
  const [last, ...older] = saved.looks as [Look, ...Look[]]
  const isKept = last.hash !== head.hash && (!older[0] || last.time - older[0].time >= REORG_SECONDS)
  const looks = [{ ...lookAt(head, balances), bottomless }, ...(isKept ? [last] : []), ...older]
  await looksNote.save(tx, { ...saved, looks: looks.slice(0, KEPT_LOOKS) })
}

/** Saves a store's first look, unless another process has just done so. */
export async function saveFirstLook(
  tx: Tx,
  header: Header,
  balances: ReadonlyMap<Address, bigint>,
  booked: readonly Charge[],
): Promise<Looks> {
  const saved = await looksNote.read(tx)
  if (saved) return saved
  const look = lookAt(header, balances)
  for (const { token, amount } of booked) look.other[token] = (look.other[token] ?? 0n) + amount
  const first = { looks: [look], since: header.number, bookedAt: 0n }
  await looksNote.save(tx, first)
  return first
}

/** The looks that are kept, if one has been taken. */
export function readLooks(db: Db): Promise<Looks | undefined> {
  return looksNote.read(db)
}

/** Starts over with another wallet's holdings: no allowance is known, and these are its balances. Budgets keep what was spent. */
export async function restartLooks(
  tx: Tx,
  header: Header,
  balances: ReadonlyMap<Address, bigint>,
): Promise<void> {
  await restartSearch(tx)
  await looksNote.save(tx, { looks: [lookAt(header, balances)], since: header.number, bookedAt: 0n })
}
