import { z } from 'zod'
import { type Json, stringify } from '../../base/index.ts'
import type { Attempt } from '../../model/index.ts'
import type { Db, Tx } from '../ledger.ts'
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

/** A step's attempts, oldest first. */
export async function attemptsOf(
  { sql, scope }: Db,
  { actionId, position }: StepRef,
): Promise<StoredAttempt[]> {
  const rows = await sql
    .selectFrom('attempts')
    .select('attempt')
    .where('scope', '=', scope)
    .where('action_id', '=', actionId)
    .where('position', '=', position)
    .orderBy('number')
    .execute()
  return rows.map(({ attempt }) => attemptRecord.parse(JSON.parse(attempt)))
}

/** Adds a step's next attempt. */
export async function addAttempt(
  { sql, scope }: Tx,
  step: StepRef,
  number: number,
  attempt: StoredAttempt,
): Promise<void> {
  const row = { scope, action_id: step.actionId, position: step.position, number, id: attempt.id }
  await sql
    .insertInto('attempts')
    .values({ ...row, attempt: stringify(attempt) })
    .execute()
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
