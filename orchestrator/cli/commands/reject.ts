import { reject } from '../../owner/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { done } from '../style.ts'

/** `interlock reject ID` */
export async function run({
  dir,
  args: [id = ''],
  options,
}: Invocation<{ reason?: string }>): Promise<Report> {
  const decision = await withWorkspace(dir, ({ gate }) => reject(gate, id, options.reason))
  return { json: decision, text: [done(`Rejected: ${decision.summary}`)] }
}
