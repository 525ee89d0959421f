import { anchorTrail } from '../../owner/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { done, field } from '../style.ts'
import { decisionReport } from '../views/decision.ts'
import { linkFor } from '../views/explorer.ts'

/** `interlock audit anchor` */
export function run({ dir }: Invocation): Promise<Report> {
  return withWorkspace(dir, async ({ gate }) => {
    const result = await anchorTrail(gate)
    const { seq, head, by, hash, decision } = result
    const link = linkFor(gate)
    if (decision && !hash) return { ...decisionReport(decision, link), json: result }
    const text = [
      done(`The ${by} anchored the trail up to entry ${seq}`),
      ...field('Head', head),
      ...field('Transaction', hash && link(hash)),
    ]
    return { json: result, text }
  })
}
