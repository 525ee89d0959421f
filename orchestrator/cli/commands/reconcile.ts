import { reconcile } from '../../monitor/index.ts'
import { reconcileOptions } from '../../workspace/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { linkFor } from '../views/explorer.ts'
import { reconciliationReport } from '../views/reconciliation.ts'

/** `interlock reconcile` */
export function run({ dir, options }: Invocation<{ full?: boolean }>): Promise<Report> {
  return withWorkspace(dir, async (workspace) => {
    const { gate } = workspace
    return reconciliationReport(
      await reconcile(gate, { ...reconcileOptions(workspace), full: options.full }),
      linkFor(gate),
    )
  })
}
