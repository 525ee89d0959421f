import { readNonce } from '../../chain/index.ts'
import {
  append,
  type Db,
  nonceUses,
  readWalletState,
  type Step,
  saveAction,
  saveStep,
  saveWalletState,
  withHolder,
} from '../../ledger/index.ts'
import { callsIntent, type Plan } from '../../model/index.ts'
import { createRun, newDecisionId } from '../check/index.ts'
import { assertTrusted, type Gate, observe, type Standing } from '../wallet/index.ts'
import { reopenReorged } from './reorg.ts'
import { assertStillStands } from './reserve.ts'
import { priceEmptyTransfer } from './resume.ts'
import { signCancellation } from './sign.ts'

/** The built-in rule under which an empty transaction fills a gap. */
export const GAP_RULE = 'interlock:gap'

/** How long the signature of that transaction may take. */
const SIGNING_MS = 30_000

/** The nonces from the chain's next one up to the ledger's that no step has. */
async function unusedNonces(db: Db, chainNonce: number, nextNonce: number): Promise<number[]> {
  const used = new Set((await nonceUses(db, chainNonce, nextNonce)).map(({ nonce }) => nonce))
  const all = Array.from({ length: nextNonce - chainNonce }, (_, index) => chainNonce + index)
  return all.filter((nonce) => !used.has(nonce))
}

/**
 * Closes the gaps that a reorg left by dropping transactions from outside the gate. The ledger takes back the
 * nonces above its last signed one, and fills the others with empty transactions. A waiting payment never moves to
 * another nonce, since both could then land. Whatever else takes such a nonce freezes the wallet.
 */
export async function closeGaps(gate: Gate): Promise<void> {
  const chainNonce = await readNonce(gate.rpc, gate.wallet, 'latest')
  const suspects = await gate.ledger.read(async (db) =>
    unusedNonces(db, chainNonce, (await readWalletState(db)).nextNonce),
  )
  if (suspects.length === 0) return
  const standing = await observe(gate)
  // Reopening lowers a remote executor's count too, so it must come first.
  await reopenReorged(gate)
  await assertTrusted(gate, standing)
  for (const nonce of await recordGaps(gate, standing)) await fill(gate, standing, nonce)
}

/** Gives the gaps that remain below a signed step. */
function recordGaps(gate: Gate, standing: Standing): Promise<number[]> {
  const { nonce, head } = standing.snapshot
  return gate.ledger.write(async (tx) => {
    const state = await readWalletState(tx)
    assertStillStands(state, standing)
    if (head.number < state.settledBlock) return []
    const gaps = await unusedNonces(tx, nonce, state.nextNonce)
    let { nextNonce } = state
    for (; gaps.at(-1) === nextNonce - 1; nextNonce--) gaps.pop()
    await saveWalletState(tx, { ...state, nextNonce, gaps: gaps.length > 0 ? gaps : undefined })
    return gate.executor.ownsNonces ? gaps : []
  })
}

/** Enters an empty transaction in the ledger and signs it. Recovery then sends and follows it like a cancellation. */
async function fill(gate: Gate, standing: Standing, nonce: number): Promise<void> {
  const { chainId, wallet: from } = gate
  const { epoch, digest, head } = standing.snapshot
  await gate.executor.unlock?.()
  const { terms, claim } = await priceEmptyTransfer(gate, standing)
  const call = { to: from, value: 0n, data: '0x' } as const
  const plan: Plan = {
    calls: [call],
    order: { chainId, from, call, terms, block: head.number },
    claim: { ...claim, rules: [GAP_RULE] },
    ...{ effects: [], arrivals: [], bounds: [], unlogged: [], getsEther: false, epoch, digest },
  }
  const [id, { hash: intentHash }] = [newDecisionId(), callsIntent(chainId, from, [call])]
  const summary = `fill nonce ${nonce}, which a reorg left unused`
  const step: Step = { actionId: id, position: 0, state: 'reserved', open: true, charged: false, nonce, plan }
  await withHolder(SIGNING_MS, false, async (holder) => {
    const isOurs = await gate.ledger.write(async (tx) => {
      if ((await nonceUses(tx, nonce, nonce)).length > 0) return false
      await saveStep(tx, step)
      await saveAction(tx, {
        decision: { ...createRun(id).decision, status: 'unknown', intentHash, summary },
        ...{ idempotencyKey: undefined, requestHash: intentHash, detail: { builtIn: true } },
        ...{ holder, open: true, answered: true, createdAt: Date.now() },
      })
      await append(tx, 'authorization', { id, intentHash, steps: [{ position: 0, ...plan }] })
      return true
    })
    const cancels = {
      code: 'CANCELLED',
      reason: `an empty transaction took nonce ${nonce}, so that later ones can land`,
    }
    if (isOurs) await signCancellation(gate, standing, step, { terms, cancels })
  })
}
