import { append } from '../audit/trail.ts'
import { readHead } from '../chain/head.ts'
import { readReceipt } from '../chain/receipts.ts'
import { readAction, saveAction } from '../store/actions.ts'
import { type Step, saveStep, stepsOf, stepsSettledAfter } from '../store/steps.ts'
import type { Tx } from '../store/store.ts'
import { transactionsOf } from './conclude.ts'
import type { Gate } from './gate.ts'
import { withVerdict } from './run.ts'

/** The most settled steps that one check walks back through. */
const MAX_STEPS = 1_000

/**
 * Reopens settled steps that a reorg has undone, walking back from the newest until one still stands.
 * Their charges stay, so a budget is neither handed back nor charged twice.
 */
export async function reopenReorged(gate: Gate): Promise<void> {
  gate.reorgCheckedAt = Date.now()
  for (const limit of [1, MAX_STEPS]) {
    for (const step of await gate.store.read((db) => stepsSettledAfter(db, -1n, limit))) {
      const { hash, blockHash } = step.result ?? {}
      if (!hash) continue
      const [receipt, head] = await Promise.all([readReceipt(gate.rpc, hash), readHead(gate.rpc)])
      // A node that has not reached the block says nothing about it.
      if (receipt?.blockHash === blockHash || (!receipt && head.number < (step.block ?? 0n))) return
      await gate.store.write((tx) => reopen(tx, step))
    }
  }
}

async function reopen(tx: Tx, { actionId: id, position, result }: Step): Promise<void> {
  const earlier = await stepsOf(tx, id)
  if (earlier[position]?.result?.blockHash !== result?.blockHash) return
  const steps = earlier.map((step): Step => {
    return step.position === position
      ? { ...step, open: true, state: 'sent', block: undefined, result: undefined }
      : { ...step, open: true }
  })
  for (const step of steps) await saveStep(tx, step)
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
  await saveAction(tx, { ...action, decision, open: true })
  await append(tx, 'settlement', { id, position, state: 'reorged', hash: result?.hash })
}
