import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { batchFile } from '../accounts/index.ts'
import { messageOf } from '../model/index.ts'
import type { Submission } from '../owner/index.ts'
import { type openWorkspace, type Workspace, writeJsonFile } from '../workspace/index.ts'
import type { Report } from './command.ts'
import { withWorkspace } from './open.ts'
import { safe, warningLines } from './style.ts'

const BATCH_FILE = '.interlock/safe-batch.json'

/** Runs a command that may leave calls to be made, and writes them as a file for Safe's Transaction Builder too. */
export function withBatchFile(
  dir: string,
  work: (workspace: Workspace) => Promise<Report>,
  open?: typeof openWorkspace,
): Promise<Report> {
  return withWorkspace(
    dir,
    async (workspace) => {
      const report = await work(workspace)
      const json = report.json as Partial<Submission>
      const { calls = [] } = json
      const path = join(workspace.dir, BATCH_FILE)
      try {
        // An earlier command's file must not be taken for this one's.
        rmSync(path, { force: true })
        if (calls.length === 0) return report
        const name = `Interlock: ${calls.map((call) => call.function.split('(')[0]).join(', ')}`
        writeJsonFile(path, batchFile(workspace.gate.chainId, name, calls))
      } catch (error) {
        return {
          ...report,
          text: [...report.text, ...warningLines([`${path} could not be written: ${messageOf(error)}`])],
        }
      }
      const line = `For a Safe, drop ${safe(path)} into its Transaction Builder.`
      return { ...report, json: { ...json, batchFile: path }, text: [...report.text, '', line] }
    },
    open,
  )
}
