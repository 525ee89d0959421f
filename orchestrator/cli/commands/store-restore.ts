import { restore } from '../../workspace/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { copyReport } from '../views/copy.ts'

/** `interlock store restore FILE` */
export async function run({ dir, args: [file = ''] }: Invocation): Promise<Report> {
  const copy = await withWorkspace(dir, (workspace) => restore(workspace, file))
  return copyReport(
    copy,
    `Restored from ${file}`,
    '`interlock status` says whether the chain has moved on since.',
  )
}
