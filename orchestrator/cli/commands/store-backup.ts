import { backUp } from '../../workspace/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { copyReport } from '../views/copy.ts'

/** `interlock store backup FILE` */
export async function run({ dir, args: [file = ''] }: Invocation): Promise<Report> {
  return copyReport(await withWorkspace(dir, (workspace) => backUp(workspace, file)), `Backed up to ${file}`)
}
