import { reject } from '../../owner/index.ts'
import { connectApprovals } from '../../servers/index.ts'
import { readEnv } from '../../workspace/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { done } from '../style.ts'

/** `interlock reject ID` */
export async function run({
  dir,
  args: [id = ''],
  options: { reason, url },
}: Invocation<{ reason?: string; url?: string }>): Promise<Report> {
  const decision = url
    ? await connectApprovals(url, readEnv(dir, process.env).INTERLOCK_TOKEN).reject(id, reason)
    : await withWorkspace(dir, ({ gate }) => reject(gate, id, reason))
  return { json: decision, text: [done(`Rejected: ${decision.summary}`)] }
}
