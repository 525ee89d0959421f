import { count } from '../../base/index.ts'
import { backUp, type Copy, moveToPostgres, restore } from '../../workspace/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { done, field } from '../style.ts'

/** `interlock store backup FILE` */
export async function backUpStore({ dir, args: [file = ''] }: Invocation): Promise<Report> {
  return copyReport(await withWorkspace(dir, (workspace) => backUp(workspace, file)), `Backed up to ${file}`)
}

/** `interlock store restore FILE` */
export async function restoreStore({ dir, args: [file = ''] }: Invocation): Promise<Report> {
  const copy = await withWorkspace(dir, (workspace) => restore(workspace, file))
  return copyReport(
    copy,
    `Restored from ${file}`,
    '`interlock status` says whether the chain has moved on since.',
  )
}

/** `interlock store move` */
export async function moveStore({ dir }: Invocation): Promise<Report> {
  const copy = await withWorkspace(dir, moveToPostgres)
  return copyReport(
    copy,
    'Moved to PostgreSQL',
    'Restart every process with INTERLOCK_DATABASE_URL set. The SQLite file can sign no more.',
  )
}

function copyReport(copy: Copy, what: string, next?: string): Report {
  return {
    json: copy,
    text: [
      done(`${what}: ${count(copy.entries, 'trail entry', 'trail entries')} and the ledger`),
      ...field('Head', copy.head),
      ...field('Replaced', copy.keptAt && `what was there is kept in ${copy.keptAt}`),
      ...field('Next', next),
    ],
  }
}
