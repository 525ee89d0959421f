import { stringify } from '../../base/index.ts'
import type { Decision } from '../../model/index.ts'
import type { Tx } from '../ledger.ts'
import { readAction, saveAction } from '../rows/actions.ts'
import { append } from '../trail.ts'

const NOTE = 'unwinding: '

/** Records how the revokes of a stopped bundle's allowances stand. With `isDone`, the bundle is closed. */
export async function recordUnwinding(
  tx: Tx,
  id: string,
  notes: readonly string[],
  isDone: boolean,
): Promise<Decision> {
  const action = await readAction(tx, id)
  const others = action.decision.warnings.filter((text) => !text.startsWith(NOTE))
  const decision = { ...action.decision, warnings: [...others, ...notes.map((note) => NOTE + note)] }
  await saveAction(tx, {
    ...action,
    decision,
    detail: { ...action.detail, mustUnwind: !isDone, hasTriedUnwinding: true },
    open: !isDone,
  })
  if (stringify(decision) !== stringify(action.decision)) await append(tx, 'decision', decision)
  return decision
}
