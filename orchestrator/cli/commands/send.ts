import { actionRequest, runAgent, send } from '../../gate/index.ts'
import { markTold } from '../../ledger/index.ts'
import { readActionFile } from '../action-file.ts'
import type { Invocation } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { isPrinted, print } from '../output.ts'
import { withReconciliation } from '../send-reconciled.ts'
import { decisionReport } from '../views/decision.ts'
import { linkFor } from '../views/explorer.ts'

/** `interlock send FILE` */
export async function run({
  dir,
  args: [file = ''],
  options,
  json,
}: Invocation<{ adapt?: boolean; reconcile?: boolean }>): Promise<number> {
  const { action, source } = await readActionFile(file)
  return withWorkspace(dir, async (workspace) => {
    const { gate } = workspace
    const request = { ...actionRequest(gate, action, source), isToldLater: true }
    const decision = await (options.adapt ? runAgent : send)(gate, request)
    let report = decisionReport(decision, linkFor(gate))
    if (options.reconcile) report = await withReconciliation(workspace, decision, report)
    const exit = print(report, json)
    if (await isPrinted()) await markTold(gate.ledger, decision)
    return exit
  })
}
