import { max, min } from '../../base/index.ts'
import type { Snapshot } from '../../chain/index.ts'
import { type Charge, PAYLOADS } from '../../model/index.ts'
import type { Ledger } from '../ledger.ts'
import { signaturesEndedAfter } from '../rows/signatures.ts'
import { stepsSettledAfter } from '../rows/steps.ts'
import { readWalletState } from '../rows/wallet-state.ts'
import { trailEvents } from '../trail.ts'

/** How many settled steps a first look reaches back over, at most. */
const MOST_STEPS = 1_000

const { draw, reconciliation, registry } = PAYLOADS
const READ = {
  draw,
  reconciliation: reconciliation.pick({ scope: true, toBlock: true }),
  registry: registry.pick({ epoch: true, affirmedBlock: true }),
}

/**
 * Where a store with no look yet starts: at its affirmation, or where the reconciler stopped. `booked` is
 * what it has charged since for no step, which must not be charged again.
 */
export async function findOrigin(
  ledger: Ledger,
  snapshot: Snapshot,
  isBehind = false,
): Promise<{ block: bigint; booked: Charge[] }> {
  const { storeId, settledBlock } = await ledger.read(readWalletState)
  if (snapshot.epoch === 0 || snapshot.storeId !== storeId) return { block: snapshot.head.number, booked: [] }
  const draws: { block: bigint; charges: Charge[] }[] = []
  let [reconciled, firstAffirmed] = [0n, snapshot.affirmedBlock]
  for await (const { type, payload } of trailEvents(ledger, READ)) {
    if (type === 'draw') draws.push(payload)
    if (type === 'reconciliation' && payload.scope !== 'action')
      reconciled = max(reconciled, BigInt(payload.toBlock))
    if (type === 'registry' && payload.epoch > 0) firstAffirmed = min(firstAffirmed, payload.affirmedBlock)
  }
  return ledger.read(async (db) => {
    const oldest = (await stepsSettledAfter(db, -1n, MOST_STEPS))[MOST_STEPS - 1]?.block ?? 0n
    // A store that is behind may also lack what came before the newest affirmation.
    const start = isBehind ? max(firstAffirmed, settledBlock) : max(snapshot.affirmedBlock, oldest)
    const block = max(start, reconciled)
    const drawn = draws.filter((one) => one.block > block).flatMap(({ charges }) => charges)
    const signed = (await signaturesEndedAfter(db, block)).flatMap(({ claim }) => claim.outflows)
    return { block, booked: [...drawn, ...signed] }
  })
}
