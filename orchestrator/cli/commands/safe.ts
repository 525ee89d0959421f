import { getAddress } from 'viem'
import { installSafe, removeSafe, type SafeChange, type Workspace } from '../../workspace/index.ts'
import { withBatchFile } from '../batch-file.ts'
import type { Invocation, Report } from '../command.ts'
import { addressOption } from '../options.ts'
import { field } from '../style.ts'
import { callLines, submissionLines } from '../views/calls.ts'
import { linkFor } from '../views/explorer.ts'

type Options = { safe?: string; module?: string; print?: boolean }

/** `interlock safe install` */
export function install({ dir, options }: Invocation<Options>): Promise<Report> {
  const choices = {
    safe: addressOption(options.safe, '--safe'),
    module: addressOption(options.module, '--module'),
    print: options.print,
  }
  return withBatchFile(dir, async (workspace) => {
    const change = await installSafe(workspace, choices)
    const state =
      change.calls.length > 0 ? 'is recorded in interlock.json, and waits for the Safe' : 'is installed'
    return report(workspace, change, `The module ${state}.`)
  })
}

/** `interlock safe remove` */
export function remove({ dir }: Invocation): Promise<Report> {
  return withBatchFile(dir, async (workspace) => {
    const change = await removeSafe(workspace)
    const headline =
      change.calls.length > 0
        ? 'Once the Safe has made the call below, run this command again.'
        : `The module is removed, and the wallet is ${getAddress(workspace.gate.sender)} again.`
    return report(workspace, change, headline)
  })
}

function report({ gate }: Workspace, change: SafeChange, headline: string): Report {
  const { safe, module, calls } = change
  const text = [
    headline,
    ...field('Safe', getAddress(safe)),
    ...field('Module', getAddress(module)),
    ...submissionLines({ ...change, calls: [] }, linkFor(gate)),
    ...(calls.length > 0 ? ['', "The Safe's owners make these calls from the Safe:"] : []),
    // The last line of each is a command for a hardware wallet, which cannot call as the Safe.
    ...calls.flatMap((call) => ['', ...callLines(call).slice(0, -1)]),
  ]
  return { json: change, text }
}
