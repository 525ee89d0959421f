import { freezeCall } from '../../gate/index.ts'
import { freeze, printCall, readLiveSignatures } from '../../owner/index.ts'
import { openInEmergency } from '../../workspace/index.ts'
import { withBatchFile } from '../batch-file.ts'
import type { Invocation, Report } from '../command.ts'
import { note } from '../output.ts'
import { done, field, warningLines, wrong } from '../style.ts'
import { callLines } from '../views/calls.ts'
import { linkFor } from '../views/explorer.ts'
import { signatureInWords } from '../views/status.ts'

const open: typeof openInEmergency = async (options) => {
  const workspace = await openInEmergency(options)
  for (const line of warningLines(workspace.skipped.map(({ message }) => message))) note(line)
  return workspace
}

/** `interlock freeze`. It succeeds once the store is frozen, and says whether the chain was reached too. */
export function run({ dir, options: { reason } }: Invocation<{ reason: string }>): Promise<Report> {
  return withBatchFile(
    dir,
    async ({ gate, keys }) => {
      const outcome = await freeze(gate, reason, [() => keys.find('guardian'), () => keys.find('owner')])
      const signatures = await readLiveSignatures(gate)
      const json = { frozen: true, onChain: 'hash' in outcome, ...outcome, signatures }
      const text = [
        done('Frozen in the store: this gate signs nothing until the owner runs `interlock unfreeze`'),
        ...field('Still live', signatures.map(signatureInWords), 'yellow'),
      ]
      if ('hash' in outcome)
        return { json, text: [...text, done(`Frozen on chain  ${linkFor(gate)(outcome.hash)}`)] }
      const call = printCall(gate, freezeCall(gate, reason))
      text.push(
        wrong(`Not frozen on chain: ${outcome.problem}`),
        '',
        'The guardian or the owner can make this call:',
      )
      return { json: { ...json, calls: [call] }, text: [...text, ...callLines(call)] }
    },
    open,
  )
}
