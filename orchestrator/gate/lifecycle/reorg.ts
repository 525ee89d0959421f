import { max } from '../../base/index.ts'
import { readBlock, readHead, readReceipt } from '../../chain/index.ts'
import {
  append,
  costOf,
  readAction,
  readWalletState,
  type Step,
  saveAction,
  saveStep,
  saveWalletState,
  stepsOf,
  stepsSettledAfter,
  type Tx,
  transactionsOf,
} from '../../ledger/index.ts'
import { withVerdict } from '../../model/index.ts'
import type { Gate } from '../wallet/index.ts'

/** The most settled steps that one check walks back through. */
const MAX_STEPS = 1_000

/**
 * Reopens settled steps that a reorg has undone, walking back from the newest until one still stands.
 * Their charges stay, so nothing is handed back or charged twice.
 */
export async function reopenReorged(gate: Gate): Promise<void> {
  gate.reorgCheckedAt = Date.now()
  for (const limit of [1, MAX_STEPS]) {
    for (const step of await gate.ledger.read((db) => stepsSettledAfter(db, -1n, limit))) {
      if (await stands(gate, step)) return
      await gate.ledger.write((tx) => reopen(tx, step))
    }
  }
}

async function stands({ rpc }: Gate, { block = 0n, result }: Step): Promise<boolean> {
  if (!result?.hash) return true
  const [receipt, head] = await Promise.all([readReceipt(rpc, result.hash), readHead(rpc)])
  if (receipt) return receipt.blockHash === result.blockHash
  // A missing receipt proves nothing: the node may lag, or have dropped old ones from its index.
  return head.number < block || (await readBlock(rpc, block)).hash === result.blockHash
}

async function reopen(tx: Tx, { actionId: id, position, result }: Step): Promise<void> {
  const earlier = await stepsOf(tx, id)
  if (earlier[position]?.result?.blockHash !== result?.blockHash) return
  const steps = earlier.map((step): Step => {
    if (step.position !== position) return { ...step, open: true }
    // One that had reverted or been cancelled was charged no outflow, and may yet succeed.
    const charged = step.charged && step.state === 'landed'
    return { ...step, open: true, charged, state: 'sent', block: undefined, result: undefined }
  })
  for (const step of steps) await saveStep(tx, step)
  const wallet = await readWalletState(tx)
  await saveWalletState(tx, { ...wallet, nextNonce: wallet.nextNonce - (result?.noncesCounted ?? 0) })
  const action = await readAction(tx, id)
  const decision = {
    ...action.decision,
    status: 'unknown',
    stage: 'execute',
    code: 'PENDING',
    reason: `a reorg undid transaction ${result?.hash}`,
    stages: withVerdict(action.decision.stages, 'execute', 'pending'),
    transactions: transactionsOf(steps),
  } as const
  const cost = costOf(earlier.filter(({ charged }) => charged))
  const { fees, actions } = action.detail.metered ?? cost
  const metered = { fees: max(fees, cost.fees), actions: max(actions, cost.actions) }
  await saveAction(tx, { ...action, decision, detail: { ...action.detail, metered }, open: true })
  await append(tx, 'settlement', { id, position, state: 'reorged', hash: result?.hash })
}
