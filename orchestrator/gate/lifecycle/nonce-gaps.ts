import { readNonce } from '../../chain/index.ts'
import {
  GAP_RULE,
  readWalletState,
  recordGaps,
  reserveGap,
  unusedNonces,
  withLease,
} from '../../ledger/index.ts'
import { callsIntent, type Decision, type Plan } from '../../model/index.ts'
import { createRun, newDecisionId } from '../check/index.ts'
import { assertStillStands, assertTrusted, type Gate, observe, type Standing } from '../wallet/index.ts'
import { reopenReorged } from './reorg.ts'
import { priceEmptyTransfer } from './replacement-fees.ts'
import { signCancellation } from './sign.ts'

/** How long the signature of that transaction may take. */
const SIGNING_MS = 30_000

/**
 * Closes the gaps that a reorg left by dropping transactions from outside the gate. The ledger takes back the
 * nonces above its last signed one, and fills the others with empty transactions. A waiting payment never moves to
 * another nonce, since both could then land. Whatever else takes such a nonce freezes the wallet.
 */
export async function closeGaps(gate: Gate): Promise<void> {
  const chainNonce = await readNonce(gate.rpc, gate.sender, 'latest')
  const suspects = await gate.ledger.read(async (db) =>
    unusedNonces(db, chainNonce, (await readWalletState(db)).nextNonce),
  )
  if (suspects.length === 0) return
  const standing = await observe(gate)
  // Reopening lowers a remote executor's count too, so it must come first.
  await reopenReorged(gate)
  await assertTrusted(gate, standing)
  const gaps = await gate.ledger.write(async (tx) => {
    assertStillStands(await readWalletState(tx), standing)
    return recordGaps(tx, standing.snapshot)
  })
  for (const nonce of gaps) await fill(gate, standing, nonce)
}

/** Enters an empty transaction in the ledger and signs it. Recovery then sends and follows it like a cancellation. */
async function fill(gate: Gate, standing: Standing, nonce: number): Promise<void> {
  const { chainId, sender: from } = gate
  const { epoch, digest, head } = standing.snapshot
  await gate.account.executor.unlock?.()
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
  const decision: Decision = { ...createRun(id).decision, status: 'unknown', intentHash, summary }
  await withLease(SIGNING_MS, false, async (lease) => {
    const step = await gate.ledger.write((tx) => reserveGap(tx, decision, nonce, plan, lease))
    const cancels = {
      code: 'CANCELLED',
      reason: `an empty transaction took nonce ${nonce}, so that later ones can land`,
    }
    if (step) await signCancellation(gate, standing, step, { terms, cancels })
  })
}
