import { type Claim, Refusal } from '../model/index.ts'
import type { Db } from './ledger.ts'
import { unreadableActions } from './rows/actions.ts'
import { attemptsOf } from './rows/attempts.ts'
import { openSteps, unreadableReservations } from './rows/steps.ts'
import { isUnreadable } from './sql/unreadable.ts'

/** What mends a record that cannot be read. */
export const UNREADABLE_HINT =
  'If a newer release wrote it, use that release. If not, restore the newest backup with `interlock store restore FILE`.'

/** The ids of the open and the held actions of which some record cannot be read. */
export async function findUnreadable(db: Db): Promise<string[]> {
  const ids = new Set([...(await unreadableActions(db)), ...(await unreadableReservations(db))])
  for (const step of await openSteps(db))
    await attemptsOf(db, step).catch((error) => {
      if (!isUnreadable(error)) throw error
      ids.add(step.actionId)
    })
  return [...ids]
}

/** Says that an action cannot be read, and what follows from that. */
export function describeUnreadable(id: string): string {
  return `the record of decision ${id} cannot be read, so it cannot be settled and keeps what it reserved`
}

/** While a reservation cannot be read, no budget is known, so only revokes may go. */
export async function assertReservationsKnown(db: Db, claims: readonly Claim[]): Promise<void> {
  if (claims.every(({ isRevoke, outflows }) => isRevoke && outflows.length === 0)) return
  const [id] = await unreadableReservations(db)
  if (id === undefined) return
  throw new Refusal(
    'ACTION_UNREADABLE',
    `what decision ${id} reserved cannot be read, so only revokes may go`,
    {
      hint: UNREADABLE_HINT,
    },
  )
}
