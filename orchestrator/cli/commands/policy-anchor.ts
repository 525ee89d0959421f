import { planPolicyAnchor, submit } from '../../owner/index.ts'
import { withBatchFile } from '../batch-file.ts'
import type { Invocation, Report } from '../command.ts'
import { ownerSigner } from '../options.ts'
import { submissionLines } from '../views/calls.ts'
import { linkFor } from '../views/explorer.ts'

/** `interlock policy anchor` */
export function run({ dir, options }: Invocation<{ raise?: boolean; print?: boolean }>): Promise<Report> {
  return withBatchFile(dir, async ({ gate, keys }) => {
    const signer = await ownerSigner(keys, options.print)
    const { digest, calls, notes } = await planPolicyAnchor(gate, { raise: options.raise })
    const result = { digest, notes, ...(await submit(gate, calls, signer)) }
    const state =
      calls.length === 0 ? 'is in force already' : options.print ? 'waits for the owner' : 'is in force'
    return {
      json: result,
      text: [`The policy ${digest} ${state}.`, ...submissionLines(result, linkFor(gate))],
    }
  })
}
