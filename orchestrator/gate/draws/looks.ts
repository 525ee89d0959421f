import { type Header, ifServed, readBalances, readHeader, viewAt } from '../../chain/index.ts'
import { findOrigin, type Look, type Looks, type Sighting, saveFirstLook } from '../../ledger/index.ts'
import type { Gate } from '../wallet/index.ts'

/** Takes a store's first look, as of the block from which it answers for the wallet. */
export async function startLooks(gate: Gate, sighting: Sighting & { isBehind?: boolean }): Promise<Looks> {
  const { head } = sighting.snapshot
  const { block: origin, booked } = await findOrigin(gate.ledger, sighting.snapshot, sighting.isBehind)
  const [header, balances = new Map()] =
    origin >= head.number
      ? [head, sighting.balances]
      : await Promise.all([
          readHeader(gate.rpc, origin),
          ifServed(readBalances(viewAt(gate.rpc, origin), sighting.names)),
        ])
  return gate.ledger.write((tx) => saveFirstLook(tx, header, balances, origin >= head.number ? [] : booked))
}

/** The newest look whose block is still on the chain; the oldest, if a reorg took them all. */
export async function findStandingLook({ rpc }: Gate, looks: readonly Look[], head: Header): Promise<Look> {
  for (const look of looks.slice(0, -1)) {
    const { hash } = look.block === head.number ? head : await readHeader(rpc, look.block)
    if (hash === look.hash) return look
  }
  return looks.at(-1) as Look
}
