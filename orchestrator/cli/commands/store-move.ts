import { moveToPostgres } from '../../workspace/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { copyReport } from '../views/copy.ts'

/** `interlock store move` */
export async function run({ dir }: Invocation): Promise<Report> {
  const copy = await withWorkspace(dir, moveToPostgres)
  return copyReport(
    copy,
    'Moved to PostgreSQL',
    'Restart every process with INTERLOCK_DATABASE_URL set. The SQLite file can sign no more.',
  )
}
