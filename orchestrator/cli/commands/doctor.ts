import { count } from '../../base/index.ts'
import { diagnose, openUndeployed } from '../../workspace/index.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { paint, safe } from '../style.ts'

const MARKS = { ok: paint('green', '✓'), warn: paint('yellow', '!'), fail: paint('red', '✗') }

/** `interlock doctor` */
export async function run({ dir }: Invocation): Promise<Report> {
  const checks = await withWorkspace(dir, diagnose, openUndeployed)
  const failures = checks.filter(({ verdict }) => verdict === 'fail').length
  const width = Math.max(...checks.map(({ check }) => check.length))
  const lines = checks.flatMap(({ check, verdict, text, mend }) => [
    `${MARKS[verdict]} ${check.padEnd(width)}  ${safe(text)}`,
    ...(mend ? [`  ${''.padEnd(width)}  → ${safe(mend)}`] : []),
  ])
  return {
    json: { ok: failures === 0, checks },
    text: [...lines, '', failures === 0 ? 'The workspace is ready.' : `${count(failures, 'check')} failed.`],
    exit: failures === 0 ? EXIT.ok : EXIT.blocked,
  }
}
