import { z } from 'zod'
import { type Charge, type Claim, chargeRecord } from '../../model/index.ts'
import type { Db, Tx } from '../ledger.ts'
import { defineNote } from '../rows/notes.ts'
import type { Step } from '../rows/steps.ts'

// What is drawn on an allowance while a step is changing it is charged when that step settles. Until then it is reserved.

const deferredNote = defineNote(
  'deferred-draws',
  z.array(z.object({ charge: chargeRecord, until: z.array(z.string()) })),
)

/** Reserves draws until the actions in `until` are decided, in place of all that was deferred before. */
export function deferDraws(tx: Tx, draws: { charge: Charge; until: string[] }[]): Promise<void> {
  return deferredNote.save(tx, draws)
}

/** The draws that wait for some of these undecided steps, as a claim. */
export async function readDeferred(db: Db, undecided: readonly Step[]): Promise<Claim[]> {
  const draws = (undecided.length > 0 && (await deferredNote.read(db))) || []
  const outflows = draws
    .filter(({ until }) => undecided.some(({ actionId }) => until.includes(actionId)))
    .map(({ charge }) => charge)
  // Like a revoke, it counts as no action.
  return outflows.length > 0 ? [{ outflows, approvals: [], fee: 0n, rules: [], isRevoke: true }] : []
}
