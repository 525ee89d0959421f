import type { Address } from 'viem'
import { max } from '../../base/index.ts'
import { type Header, ifServed, readBalances, readHeader, viewAt } from '../../chain/index.ts'
import {
  type Db,
  type Look,
  type Looks,
  looksNote,
  meterSince,
  readWalletState,
  type Tx,
} from '../../ledger/index.ts'
import { NATIVE, outflowMeter } from '../../model/index.ts'
import type { Gate } from '../wallet/index.ts'
import type { Difference, Sighting } from './departures.ts'

/** The distance between the older looks that are kept, which is how deep a reorg they outlast. */
const KEPT_EVERY_BLOCKS = 64n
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

/** The block up to which a store with no look yet answers for the wallet. */
async function findOrigin(
  db: Db,
  { names, snapshot, isBehind }: Sighting & { isBehind?: boolean },
): Promise<bigint> {
  const { storeId, settledBlock } = await readWalletState(db)
  if (snapshot.epoch === 0 || snapshot.storeId !== storeId) return snapshot.head.number
  if (isBehind) return max(snapshot.affirmedBlock, settledBlock)
  // What its meters hold already may include draws, which must not be booked twice.
  for (const token of names.tokens.keys())
    if (token !== NATIVE && (await meterSince(db, outflowMeter(token))) > 0n) return snapshot.head.number
  return snapshot.affirmedBlock
}

/** Takes a store's first look, as of the block in which the owner affirmed it. */
export async function startLooks(gate: Gate, sighting: Sighting & { isBehind?: boolean }): Promise<Looks> {
  const { head } = sighting.snapshot
  const origin = await gate.ledger.read((db) => findOrigin(db, sighting))
  const [header, balances = new Map()] =
    origin >= head.number
      ? [head, sighting.balances]
      : await Promise.all([
          readHeader(gate.rpc, origin),
          ifServed(readBalances(viewAt(gate.rpc, origin), sighting.names)),
        ])
  const first = { looks: [lookAt(header, balances)], since: header.number, bookedAt: 0n }
  return gate.ledger.write(async (tx) => {
    const saved = await looksNote.read(tx)
    if (!saved) await looksNote.save(tx, first)
    return saved ?? first
  })
}

/** The newest look whose block is still on the chain; the oldest, if a reorg took them all. */
export async function findStandingLook({ rpc }: Gate, looks: readonly Look[], head: Header): Promise<Look> {
  for (const look of looks.slice(0, -1)) {
    const { hash } = look.block === head.number ? head : await readHeader(rpc, look.block)
    if (hash === look.hash) return look
  }
  return looks.at(-1) as Look
}

/** Makes a sighting the newest look, unless something was booked that a later block shows. */
export async function advanceLooks(
  tx: Tx,
  { snapshot: { head }, balances }: Sighting,
  differences: readonly Difference[],
): Promise<void> {
  const saved = (await looksNote.read(tx)) as Looks
  if (saved.bookedAt > head.number) return
  const bottomless = differences.filter((one) => one.bottomless.length > 0).map(({ token }) => token)
  const [last, ...older] = saved.looks as [Look, ...Look[]]
  const isKept = last.hash !== head.hash && (!older[0] || last.block - older[0].block >= KEPT_EVERY_BLOCKS)
  const looks = [{ ...lookAt(head, balances), bottomless }, ...(isKept ? [last] : []), ...older]
  await looksNote.save(tx, { ...saved, looks: looks.slice(0, KEPT_LOOKS) })
}
