import { clearSpender } from '../../monitor/index.ts'
import { withBatchFile } from '../batch-file.ts'
import type { Invocation, Report } from '../command.ts'
import { ownerSigner } from '../options.ts'
import { field } from '../style.ts'
import { submissionLines } from '../views/calls.ts'
import { linkFor } from '../views/explorer.ts'

/** `interlock watch clear SPENDER` */
export function run({ dir, args: [name = ''], options }: Invocation<{ print?: boolean }>): Promise<Report> {
  return withBatchFile(dir, async ({ gate, keys }) => {
    const result = await clearSpender(gate, name, await ownerSigner(keys, options.print))
    const { code: _, ...parts } = result.accepts
    const accepted = Object.entries(parts).flatMap(([part, address]) =>
      address ? [`${part} ${address}`] : [],
    )
    const headline = result.cleared
      ? `${result.spender} may be approved again.`
      : `${result.spender} stays flagged until the watcher sees the owner accept it as it is.`
    const text = [headline, ...field('Accepts', accepted), ...submissionLines(result, linkFor(gate))]
    return { json: result, text }
  })
}
