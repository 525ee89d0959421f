import { InputError } from '../../model/index.ts'
import { type Destination, readDestinations } from '../../monitor/index.ts'
import { readStatus } from '../../owner/index.ts'
import { alertSettings, type Workspace } from '../../workspace/index.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { statusLines } from '../views/status.ts'

/** A bad setting for alerts must not hide the wallet's state. */
function destinationsOf(workspace: Workspace, warnings: string[]): Destination[] {
  try {
    return alertSettings(workspace).destinations
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    warnings.push(`no alert can be sent: ${error.message}`)
    return []
  }
}

/** `interlock status`. A freeze is a state that it reports; it fails only if the chain could not be read. */
export function run({ dir }: Invocation): Promise<Report> {
  return withWorkspace(dir, async (workspace) => {
    const status = await readStatus(workspace.gate)
    const alerts = await readDestinations(workspace.gate, destinationsOf(workspace, status.warnings))
    const isUnread = status.block === undefined
    return {
      json: { ...status, alerts },
      text: statusLines(status, alerts),
      exit: isUnread ? EXIT.blocked : EXIT.ok,
    }
  })
}
