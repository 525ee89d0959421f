import { interlockOf } from '../../workspace/interlock.ts'
import { readActionFile } from '../action-file.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { decisionReport } from '../views/decision.ts'
import { linkFor } from '../views/explorer.ts'

/** `interlock send FILE` */
export async function run({
  dir,
  args: [file = ''],
  options,
}: Invocation<{ adapt?: boolean; reconcile?: boolean }>): Promise<Report> {
  const { action, source } = await readActionFile(file)
  return withWorkspace(dir, async (workspace) => {
    const decision = await interlockOf(workspace).send(action, { source, adapt: options.adapt })
    const report = decisionReport(decision, linkFor(workspace.gate))
    if (!options.reconcile) return report
    return (await import('../send-reconciled.ts')).withReconciliation(workspace, decision, report)
  })
}
