import { readStatus } from '../../owner/index.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { statusLines } from '../views/status.ts'

/** `interlock status`. A freeze is a state that it reports; it fails only if the chain could not be read. */
export function run({ dir }: Invocation): Promise<Report> {
  return withWorkspace(dir, async ({ gate }) => {
    const status = await readStatus(gate)
    const isUnread = status.block === undefined
    return { json: status, text: statusLines(status), exit: isUnread ? EXIT.blocked : EXIT.ok }
  })
}
