import { max } from '../../base/index.ts'
import { withVerdict } from '../../model/index.ts'
import type { Tx } from '../ledger.ts'
import { readAction, saveAction } from '../rows/actions.ts'
import { type Step, saveStep, stepsOf } from '../rows/steps.ts'
import { readWalletState, saveWalletState } from '../rows/wallet-state.ts'
import { append } from '../trail.ts'
import { costOf, transactionsOf } from './conclude.ts'

/** Reopens a settled step that a reorg has undone. Its charges stay, so nothing is handed back or charged twice. */
export async function reopenStep(tx: Tx, { actionId: id, position, result }: Step): Promise<void> {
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
