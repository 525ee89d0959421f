import { count } from '../../base/index.ts'
import type { Snapshot } from '../../chain/index.ts'
import { describeGrant } from '../../effects/index.ts'
import { FEW_PAGES, findPolicy, readAllowances, scanAllowances } from '../../gate/index.ts'
import { overCap } from '../../owner/index.ts'
import type { Workspace } from '../workspace.ts'
import { fail, ok, type Result, warn } from './finding.ts'

const SEARCH_BUDGET_MS = 15_000

/** Whether the wallet's allowances are all known, and fit the caps. Another check reports a missing policy. */
export async function checkAllowances({ gate }: Workspace, snapshot: Snapshot): Promise<Result[]> {
  const { head, digest } = snapshot
  const policy = await findPolicy(gate, digest)
  if (!policy) return []
  const { names } = policy
  const { from, to } = await scanAllowances(gate, {
    names,
    head,
    snapshot,
    budgetMs: SEARCH_BUDGET_MS,
    mostPages: FEW_PAGES,
  })
  if (to < head.number)
    return [
      fail(
        'the search for approvals is not done, so no allowance can rise',
        'Run `interlock status`, which finishes it.',
      ),
    ]
  const { allowances, unreadable } = await readAllowances(gate, { names, head, snapshot })
  const excessive = overCap(policy, snapshot, allowances)
  const reach = from > 0n ? `from block ${from} on, as "scanFromBlock" says` : "in the wallet's whole past"
  return [
    excessive.length > 0
      ? warn(
          `the caps are passed by ${count(excessive.length, 'allowance')}`,
          'Run `interlock revoke --over-cap`.',
        )
      : ok(`those of the policy's tokens are known ${reach}, and fit the caps`),
    ...unreadable.map((grant) =>
      warn(`${describeGrant(names, grant)} cannot be read`, 'Check that the token still works.'),
    ),
  ]
}
