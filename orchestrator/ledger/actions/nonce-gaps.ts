import type { Snapshot } from '../../chain/index.ts'
import type { Decision, Plan } from '../../model/index.ts'
import type { Lease } from '../lease.ts'
import type { Db, Tx } from '../ledger.ts'
import { saveAction } from '../rows/actions.ts'
import { nonceUses, type Step, saveStep } from '../rows/steps.ts'
import { readWalletState, saveWalletState } from '../rows/wallet-state.ts'
import { append } from '../trail.ts'
import { newRow } from './enter.ts'

/** The built-in rule under which an empty transaction fills a gap. */
export const GAP_RULE = 'interlock:gap'

/** The nonces from the chain's next one up to the ledger's that no step has. */
export async function unusedNonces(db: Db, chainNonce: number, nextNonce: number): Promise<number[]> {
  const used = new Set((await nonceUses(db, chainNonce, nextNonce)).map(({ nonce }) => nonce))
  const all = Array.from({ length: nextNonce - chainNonce }, (_, index) => chainNonce + index)
  return all.filter((nonce) => !used.has(nonce))
}

/** Takes back the unused nonces above the last signed one, and gives those that remain below it. */
export async function recordGaps(tx: Tx, { nonce, head }: Snapshot): Promise<number[]> {
  const state = await readWalletState(tx)
  if (head.number < state.settledBlock) return []
  const gaps = await unusedNonces(tx, nonce, state.nextNonce)
  let { nextNonce } = state
  for (; gaps.at(-1) === nextNonce - 1; nextNonce--) gaps.pop()
  await saveWalletState(tx, { ...state, nextNonce, gaps: gaps.length > 0 ? gaps : undefined })
  return gaps
}

/** Enters the empty transaction that fills a gap, unless another process has. Nobody waits for its outcome. */
export async function reserveGap(
  tx: Tx,
  decision: Decision,
  nonce: number,
  plan: Plan,
  lease: Lease,
): Promise<Step | undefined> {
  if ((await nonceUses(tx, nonce, nonce)).length > 0) return undefined
  const { id, intentHash } = decision
  const step: Step = { actionId: id, position: 0, state: 'reserved', open: true, charged: false, nonce, plan }
  const origin = { idempotencyKey: undefined, requestHash: intentHash, detail: { builtIn: true } }
  await saveStep(tx, step)
  await saveAction(tx, { ...newRow(origin, decision), lease, open: true, answered: true })
  await append(tx, 'authorization', { id, intentHash, steps: [{ position: 0, ...plan }] })
  return step
}
