import { interlockOf } from '../../workspace/index.ts'
import { readActionFile } from '../action-file.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { decisionReport } from '../views/decision.ts'
import { linkFor } from '../views/explorer.ts'

/** `interlock check FILE` */
export async function run({ dir, args: [file = ''] }: Invocation): Promise<Report> {
  const { action, source } = await readActionFile(file)
  return withWorkspace(dir, async (workspace) =>
    decisionReport(await interlockOf(workspace).check(action, { source }), linkFor(workspace.gate)),
  )
}
