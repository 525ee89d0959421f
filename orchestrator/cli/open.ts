import { messageOf } from '../model/index.ts'
import { openWorkspace, type Workspace } from '../workspace/index.ts'
import { note } from './output.ts'
import { createProgress } from './progress.ts'
import { wrong } from './style.ts'

/** Runs `work` on a workspace, with progress on show, and closes it. Pass `openUndeployed` if it needs no registries. */
export async function withWorkspace<T>(
  dir: string,
  work: (workspace: Workspace) => Promise<T>,
  open: typeof openWorkspace = openWorkspace,
): Promise<T> {
  const progress = createProgress()
  const workspace = await open({ dir, onProgress: progress.report })
  try {
    return await work(workspace)
  } finally {
    progress.clear()
    // What was done must be reported even if a connection will not close.
    await workspace.close().catch((error) => note(wrong(`The workspace did not close: ${messageOf(error)}`)))
  }
}
