import { InputError, Refusal } from '../../model/index.ts'
import { type RevokeSelection, revoke } from '../../owner/index.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { field, warningLines } from '../style.ts'
import { decisionLines, exitOf } from '../views/decision.ts'
import { linkFor } from '../views/explorer.ts'

/** `interlock revoke`. It fails if any revoke did, or if anything that was selected may still stand. */
export function run({ dir, options }: Invocation<RevokeSelection & { all?: boolean }>): Promise<Report> {
  const { all = false, ...selection } = options
  if (all === Object.keys(selection).length > 0)
    throw new InputError(
      'revoke',
      all ? '--all cannot be narrowed' : 'no approval is named',
      'Use --all alone, or any of --token, --spender and --over-cap.',
    )
  return withWorkspace(dir, async ({ gate }) => {
    const { decisions, coverage, coversOtherTokens, remaining: warnings } = await revoke(gate, selection)
    const scan =
      coverage instanceof Refusal
        ? undefined
        : { fromBlock: coverage.from, toBlock: coverage.to, coversOtherTokens }
    const reach = coversOtherTokens
      ? 'for tokens outside the policy too'
      : "for the policy's tokens and Permit2 only"
    const text = [
      ...decisions.flatMap((decision) => [...decisionLines(decision, linkFor(gate)), '']),
      ...(decisions.length + warnings.length === 0 ? ['No such approval was found.'] : []),
      ...field('Scanned', scan && `blocks ${scan.fromBlock} to ${scan.toBlock}, ${reach}`),
      ...warningLines(warnings),
    ]
    const exit = decisions.map(exitOf).find(Boolean) ?? (warnings.length > 0 ? EXIT.blocked : EXIT.ok)
    return { json: { decisions, scan, warnings }, text, exit }
  })
}
