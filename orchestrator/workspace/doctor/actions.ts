import { describeUnreadable, findUnreadable, UNREADABLE_HINT } from '../../ledger/index.ts'
import type { Workspace } from '../workspace.ts'
import { fail, type Result } from './finding.ts'

/** Names each open or held action that cannot be read. */
export async function checkActions({ gate }: Workspace): Promise<Result[]> {
  return (await gate.ledger.read(findUnreadable)).map((id) => fail(describeUnreadable(id), UNREADABLE_HINT))
}
