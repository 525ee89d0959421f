import { lookUp } from '../../gate/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { decisionReport } from '../views/decision.ts'
import { linkFor } from '../views/explorer.ts'

/** `interlock show ID` */
export function run({ dir, json, args: [id = ''] }: Invocation): Promise<Report> {
  return withWorkspace(dir, async ({ gate }) =>
    decisionReport(await lookUp(gate, id, { isPerson: !json }), linkFor(gate)),
  )
}
