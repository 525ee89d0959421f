import { type RevokeSelection, revoke } from '../../admin/revoke.ts'
import { InputError, Refusal } from '../../base/errors.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { field, warningLines } from '../style.ts'
import { decisionLines, exitOf } from '../views/decision.ts'
import { linkFor } from '../views/explorer.ts'

/** `interlock revoke`. It fails if any revoke did, or if the search for them could not finish. */
export function run({ dir, options }: Invocation<RevokeSelection & { all?: boolean }>): Promise<Report> {
  const { all = false, ...selection } = options
  if (all === Object.keys(selection).length > 0)
    throw new InputError(
      'revoke',
      all ? '--all cannot be narrowed' : 'no approval is named',
      'Use --all alone, or any of --token, --spender and --over-cap.',
    )
  return withWorkspace(dir, async ({ gate }) => {
    const { decisions, coverage } = await revoke(gate, selection)
    const failed = coverage instanceof Refusal
    const warnings = failed
      ? [`the search for approvals failed, so some may remain: ${coverage.message}`]
      : []
    const scan = failed ? undefined : { fromBlock: coverage.from, toBlock: coverage.to }
    const text = [
      ...decisions.flatMap((decision) => [...decisionLines(decision, linkFor(gate)), '']),
      ...(decisions.length === 0 ? ['No such approval was found.'] : []),
      ...field(
        'Scanned',
        scan && `blocks ${scan.fromBlock} to ${scan.toBlock}, for the policy's tokens and Permit2`,
      ),
      ...warningLines(warnings),
    ]
    const exit = decisions.map(exitOf).find(Boolean) ?? (failed ? EXIT.blocked : EXIT.ok)
    return { json: { decisions, scan, warnings }, text, exit }
  })
}
