import { max, min } from '../../base/index.ts'
import type { Snapshot } from '../../chain/index.ts'
import { type Charge, PAYLOADS } from '../../model/index.ts'
import type { Ledger } from '../ledger.ts'
import { signaturesUsedAfter } from '../rows/signatures.ts'
import { stepsSettledAfter } from '../rows/steps.ts'
import { readWalletState } from '../rows/wallet-state.ts'
import { trailEvents } from '../trail.ts'

/** How many settled steps a first look reaches back over, at most. */
const MOST_STEPS = 1_000

const reconciliation = PAYLOADS.reconciliation.pick({ scope: true, toBlock: true })
const registry = PAYLOADS.registry.pick({ epoch: true, affirmedBlock: true, storeId: true })

/** Where a store with no look yet starts: at its first affirmation, or where the reconciler stopped. */
export async function findOrigin(ledger: Ledger, snapshot: Snapshot, isBehind = false): Promise<bigint> {
  const { storeId, settledBlock } = await ledger.read(readWalletState)
  if (snapshot.epoch === 0 || snapshot.storeId !== storeId) return snapshot.head.number
  let [reconciled, firstAffirmed] = [0n, snapshot.affirmedBlock]
  for await (const { type, payload } of trailEvents(ledger, { reconciliation, registry })) {
    if (type === 'reconciliation' && payload.scope !== 'action')
      reconciled = max(reconciled, BigInt(payload.toBlock))
    if (type === 'registry' && payload.epoch > 0 && payload.storeId === storeId)
      firstAffirmed = min(firstAffirmed, payload.affirmedBlock)
  }
  const steps = await ledger.read((db) => stepsSettledAfter(db, -1n, MOST_STEPS))
  return max(firstAffirmed, reconciled, isBehind ? settledBlock : (steps[MOST_STEPS - 1]?.block ?? 0n))
}

/** The draws and signed payments that the store has charged after a block. A first look must not charge them again. */
export async function readBookedAfter(ledger: Ledger, block: bigint): Promise<Charge[]> {
  const drawn: Charge[] = []
  for await (const { payload } of trailEvents(ledger, { draw: PAYLOADS.draw }))
    if (payload.block > block) drawn.push(...payload.charges)
  // Of several signatures over one nonce, only one was used and charged.
  const used = await ledger.read((db) => signaturesUsedAfter(db, block))
  const byNonce = new Map(
    used.map(({ uses, claim }) => [
      uses.map(({ kind, token, nonce }) => [kind, token, nonce]).join(),
      claim.outflows,
    ]),
  )
  return [...drawn, ...[...byNonce.values()].flat()]
}
