import type { Hex } from 'viem'
import { readHeader } from '../../chain/index.ts'
import {
  type Booking,
  bookSighting,
  type Db,
  type Difference,
  type DrawEvents,
  departuresIn,
  findDifferences,
  type Look,
  needsEvents,
  outsideEvents,
  readLooks,
  type Tx,
} from '../../ledger/index.ts'
import { NATIVE } from '../../model/index.ts'
import { type Gate, perGate } from '../wallet/index.ts'
import { findStandingLook, startLooks } from './looks.ts'
import { readOwnerEvents } from './outside-events.ts'

/** How many of the newest departures get their own block's time. Older ones are dated as the oldest of these. */
const DATED_BLOCKS = 10

/** The block of the last look that found nothing. Actions that are checked together would each save the same. */
const lastHurried = perGate((): { hash?: Hex } => ({}))

/**
 * Books all that has left the wallet outside the gate since the ledger last looked, and takes in the allowances.
 * Balances and allowances say whether anything did. Events are read only then, or where a draw could hide from both.
 * With `isHurried`, a look that finds nothing is saved while the caller goes on, since no verdict depends on it.
 */
export async function bookDraws(gate: Gate, sighted: Booking, { isHurried = false } = {}): Promise<void> {
  const booking = { ...sighted, allowsOutsideActs: gate.account.history.allowsOutsideActs }
  const { head } = booking.snapshot
  const read = (look: Look): Promise<Difference[]> =>
    gate.ledger.read((db) => findDifferences(db, booking, look))
  const { looks } = (await gate.ledger.read(readLooks)) ?? (await startLooks(gate, booking))
  const newest = looks[0] as Look
  if (newest.block > head.number) return

  let differences = await read(newest)
  const isSameBlock = newest.hash === head.hash
  if (isSameBlock && !booking.lost && differences.every(({ changes }) => changes.length === 0)) return
  const isAtStake = differences.some(needsEvents) || looks.some(({ drawn }) => Object.keys(drawn).length > 0)
  const look = isAtStake ? await findStandingLook(gate, looks, head) : newest
  if (look !== newest) differences = await read(look)

  const unsure = differences
    .filter(({ token }) => token !== NATIVE)
    .filter(
      (one) =>
        needsEvents(one) ||
        (look.drawn[one.token] && look !== newest) ||
        (booking.balances.has(one.token) && one.shortfall === undefined),
    )
  const events = await readEvents(gate, booking, look, booking.allowsOutsideActs ? [] : unsure)
  const save = (tx: Tx): Promise<void> => bookSighting(tx, booking, { look, newest }, events)
  if (!isHurried || isAtStake || unsure.length > 0 || !differences.every(isAsExpected))
    return gate.ledger.write(save)
  if (lastHurried(gate).hash !== head.hash) gate.ledger.writeLater(save)
  lastHurried(gate).hash = head.hash
}

/** Whether a token stands exactly as the ledger's settled steps left it. */
function isAsExpected({ changes, shortfall = 0n, booked, moving }: Difference): boolean {
  return changes.length === 0 && shortfall === 0n && booked === 0n && moving.length === 0
}

async function readEvents(
  gate: Gate,
  { names, snapshot: { head }, lost = [] }: Booking,
  look: Look,
  unsure: readonly Difference[],
): Promise<DrawEvents> {
  const tokens = unsure.flatMap(({ token }) => names.tokens.get(token) ?? [])
  const span = { fromBlock: look.block + 1n, toBlock: head.number }
  const found = tokens.length > 0 ? await readOwnerEvents(gate, tokens, span) : undefined
  const logs = found?.length ? await gate.ledger.read((db) => outsideEvents(db, found, look.block)) : []
  const blocks = new Set([...departuresIn(gate.wallet, logs), ...lost].map(({ block }) => block))
  const newest = [...blocks].sort((a, b) => Number(b - a)).slice(0, DATED_BLOCKS)
  const headers = await Promise.all(
    newest.map((block) => (block === head.number ? head : readHeader(gate.rpc, block))),
  )
  return {
    tokens: found ? tokens.map(({ address }) => address) : [],
    logs,
    times: new Map(headers.map(({ number, timestamp }) => [number, Math.max(look.time, Number(timestamp))])),
  }
}

/** Whether some balance is lower than the ledger's steps and booked draws explain. */
export async function isShort(db: Db, sighting: Booking): Promise<boolean> {
  const [look] = (await readLooks(db))?.looks ?? []
  if (!look || look.block > sighting.snapshot.head.number) return false
  const differences = await findDifferences(db, sighting, look)
  return differences.some(({ shortfall = 0n, booked, moving }) => shortfall > booked && moving.length === 0)
}
