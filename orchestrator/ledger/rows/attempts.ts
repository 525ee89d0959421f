import { z } from 'zod'
import { type Json, stringify } from '../../base/index.ts'
import type { Attempt } from '../../model/index.ts'
import type { Db, Tx } from '../ledger.ts'
import { prepared } from '../sql/prepared.ts'
import type { Tables } from '../sql/tables.ts'
import type { Step } from './steps.ts'

const attemptRecord = z.object({
  id: z.string(),
  payload: z.string(),
  createdAt: z.number(),
  memo: z.custom<Json>().optional(),
  cancels: z.object({ code: z.string(), reason: z.string() }).optional(),
})

/** An attempt in the ledger. With `cancels`, it is an empty transaction that takes the step's nonce, and says why. */
export type StoredAttempt = Attempt & Pick<z.output<typeof attemptRecord>, 'cancels'>

type StepRef = Pick<Step, 'actionId' | 'position'>

const select = prepared((sql, step: Pick<Tables['attempts'], 'scope' | 'action_id' | 'position'>) =>
  sql
    .selectFrom('attempts')
    .select('attempt')
    .where('scope', '=', step.scope)
    .where('action_id', '=', step.action_id)
    .where('position', '=', step.position)
    .orderBy('number'),
)
const insert = prepared((sql, row: Tables['attempts']) => sql.insertInto('attempts').values(row))

/** A step's attempts, oldest first. */
export async function attemptsOf(db: Db, { actionId, position }: StepRef): Promise<StoredAttempt[]> {
  const rows = await select(db, { action_id: actionId, position })
  return rows.map(({ attempt }) => attemptRecord.parse(JSON.parse(attempt)))
}

/** Adds a step's next attempt. */
export async function addAttempt(
  tx: Tx,
  { actionId, position }: StepRef,
  number: number,
  attempt: StoredAttempt,
): Promise<void> {
  await insert(tx, { action_id: actionId, position, number, id: attempt.id, attempt: stringify(attempt) })
}

/** Saves what an executor has learned about an attempt. */
export async function updateAttempt({ sql, scope }: Tx, attempt: StoredAttempt): Promise<void> {
  await sql
    .updateTable('attempts')
    .set({ attempt: stringify(attempt) })
    .where('scope', '=', scope)
    .where('id', '=', attempt.id)
    .execute()
}
