import {
  bisectBlocks,
  findOldestKept,
  type Header,
  ifKept,
  ifServed,
  type Rpc,
  readBalances,
  readHeader,
  stillStands,
  viewAt,
} from '../../chain/index.ts'
import {
  type Booking,
  findOrigin,
  type Look,
  type Looks,
  readBookedAfter,
  saveFirstLook,
  stepsSettledAfter,
} from '../../ledger/index.ts'
import type { Gate } from '../wallet/index.ts'

/** Takes a store's first look, as of the block from which it answers for the wallet. */
export async function startLooks(gate: Gate, booking: Booking): Promise<Looks> {
  const { rpc, ledger } = gate
  const { head } = booking.snapshot
  const origin = await findOrigin(ledger, booking.snapshot, booking.isBehind)
  if (origin >= head.number) return ledger.write((tx) => saveFirstLook(tx, head, booking.balances, []))
  const header = await withinWindows(rpc, booking, await readStart(rpc, booking, origin))
  const balances = await ifServed(readBalances(viewAt(rpc, header.number), booking.names))
  // If the start was moved up, the first verdict after it may have booked draws from before it. So only what was
  // booked after that verdict counts as already charged.
  const steps = header.number > origin ? await ledger.read((db) => stepsSettledAfter(db, header.number)) : []
  const firstVerdict = header.number > origin ? (steps.at(-1)?.block ?? head.number) : origin
  const booked = await readBookedAfter(ledger, firstVerdict)
  return ledger.write((tx) => saveFirstLook(tx, header, balances ?? new Map(), booked))
}

/** The origin, or the oldest block that the node keeps. A store that is behind must not skip the actions that it lacks. */
async function readStart(rpc: Rpc, { snapshot, isBehind }: Booking, origin: bigint): Promise<Header> {
  if (isBehind) return readHeader(rpc, origin)
  return (
    (await ifKept(rpc, origin, (options) => readHeader(rpc, origin, options))) ??
    (await findOldestKept(rpc, origin, snapshot.head.number)) ??
    readHeader(rpc, origin)
  )
}

/**
 * Moves the first look up to where the longest budget window begins. A meter never dates a charge before its last
 * one, so a draw from before that window would be charged as if it were recent.
 */
async function withinWindows(
  rpc: Rpc,
  { limits, snapshot: { head }, isBehind }: Booking,
  start: Header,
): Promise<Header> {
  const longest = Math.max(0, ...(limits?.outflows ?? []).map(({ window }) => window?.seconds ?? 0))
  if (isBehind || longest === 0) return start
  const sample = (header: Header) => ({
    header,
    block: header.number,
    fingerprint: String(header.timestamp > head.timestamp - BigInt(longest)),
  })
  const [edge] = await bisectBlocks(sample(start), sample(head), async (block) =>
    sample(await readHeader(rpc, block)),
  )
  return edge?.before.header ?? start
}

/** The newest look whose block is still on the chain; the oldest, if a reorg took them all. */
export async function findStandingLook({ rpc }: Gate, looks: readonly Look[], head: Header): Promise<Look> {
  for (const look of looks.slice(0, -1)) {
    if (look.block === head.number ? look.hash === head.hash : await stillStands(rpc, look.block, look.hash))
      return look
  }
  return looks.at(-1) as Look
}
