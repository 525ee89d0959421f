import { type Decision, messageOf } from '../model/index.ts'
import { reconcileAction } from '../monitor/index.ts'
import { reconcileOptions, type Workspace } from '../workspace/index.ts'
import { EXIT, type Report } from './command.ts'
import { wrong } from './style.ts'
import { linkFor } from './views/explorer.ts'
import { reconciliationReport } from './views/reconciliation.ts'

/** Adds an action's reconciliation to its report. If that fails, the decision is still told: it may have landed. */
export async function withReconciliation(
  workspace: Workspace,
  decision: Decision,
  sent: Report,
): Promise<Report> {
  if (['blocked', 'held', 'signed'].includes(decision.status)) return sent
  const { gate } = workspace
  const checked = await reconcileAction(gate, decision.id, reconcileOptions(workspace)).then(
    (report) => reconciliationReport(report, linkFor(gate)),
    (error): Report => {
      const reason = messageOf(error)
      const text = [wrong(`It could not be reconciled: ${reason}`)]
      return { json: { status: 'unchecked', reason }, text, exit: EXIT.blocked }
    },
  )
  return {
    json: { ...decision, reconciliation: checked.json },
    text: [...sent.text, '', ...checked.text],
    exit: sent.exit || checked.exit,
  }
}
