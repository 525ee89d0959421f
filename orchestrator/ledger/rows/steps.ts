import type { Hex } from 'viem'
import { z } from 'zod'
import { stringify } from '../../base/index.ts'
import { type Plan, planRecord, Refusal, resultRecord, type StepResult } from '../../model/index.ts'
import type { Db, Tx } from '../ledger.ts'
import { memoized } from '../sql/memoized.ts'
import { prepared } from '../sql/prepared.ts'
import type { Tables } from '../sql/tables.ts'
import { ifReadable } from '../sql/unreadable.ts'

const stateRecord = z.enum(['reserved', 'sent', 'landed', 'reverted', 'cancelled', 'dropped'])

/**
 * One transaction of an action. It is `reserved` until something is signed, and `sent` until the chain
 * decides. A `cancelled` step's nonce went to an empty transaction; a `dropped` one never reached the chain.
 */
export type Step = {
  actionId: string
  position: number
  state: z.output<typeof stateRecord>
  /** Its action has not concluded. */
  open: boolean
  /** The meters already count it, so its claim no longer does. */
  charged: boolean
  nonce?: number
  block?: bigint
  plan: Plan
  result?: StepResult
}

// Every decision reads all open and newly settled steps, and parsing is most of that cost.
const parsePlan = memoized((text): Plan => planRecord.parse(JSON.parse(text)))
const parseResult = memoized((text): StepResult => resultRecord.parse(JSON.parse(text)))

function fromRow(row: Omit<Tables['steps'], 'scope' | 'tx_hash'>): Step {
  const key = `${row.action_id} ${row.position}`
  return {
    actionId: row.action_id,
    position: row.position,
    state: stateRecord.parse(row.state),
    open: row.open === 1,
    charged: row.charged === 1,
    nonce: row.nonce ?? undefined,
    block: row.block === null ? undefined : BigInt(row.block),
    plan: parsePlan(row.plan, key),
    result: row.result === null ? undefined : parseResult(row.result, key),
  }
}

const select = ({ sql, scope }: Db) =>
  sql
    .selectFrom('steps')
    .select(['action_id', 'position', 'state', 'open', 'charged', 'nonce', 'block', 'plan', 'result'])
    .where('scope', '=', scope)
const selectOwn = prepared((sql, { scope, id }: { scope: string; id: string }) =>
  select({ sql, scope }).where('action_id', '=', id).orderBy('position'),
)
const selectOpen = prepared((sql, { scope }) => select({ sql, scope }).where('open', '=', 1))
const selectAfter = prepared(
  (sql, { scope, block, limit }: { scope: string; block: number; limit: number }) =>
    select({ sql, scope }).where('block', '>', block).orderBy('block', 'desc').limit(limit),
)
const upsert = prepared((sql, row: Tables['steps']) => {
  const { scope, action_id, position, ...fields } = row
  return sql
    .insertInto('steps')
    .values(row)
    .onConflict((conflict) => conflict.columns(['scope', 'action_id', 'position']).doUpdateSet(fields))
})

/** Whether the chain has yet to decide a step. */
export function isUndecided({ state }: Step): boolean {
  return state === 'reserved' || state === 'sent'
}

/** The refusal of work on a step that has changed since it was read. */
export function superseded(): Refusal {
  return new Refusal('SUPERSEDED', 'another process took this action over', { retryable: true })
}

/** An action's steps, in order. */
export async function stepsOf(db: Db, actionId: string): Promise<Step[]> {
  return (await selectOwn(db, { id: actionId })).map(fromRow)
}

/** The steps of every action that has not concluded, less those of `unreadableReservations`. */
export async function openSteps(db: Db): Promise<Step[]> {
  return (await selectOpen(db, {})).flatMap((row) => ifReadable(() => fromRow(row)) ?? [])
}

/** The ids of the open actions with a step that cannot be read, so that what they reserved is unknown. */
export async function unreadableReservations(db: Db): Promise<string[]> {
  const damaged = (await selectOpen(db, {})).filter((row) => !ifReadable(() => fromRow(row)))
  return [...new Set(damaged.map((row) => row.action_id))]
}

/** How many steps wait for the chain under a nonce that a remote executor chooses. */
export async function countUnnumberedSteps(db: Db): Promise<number> {
  return (await selectOpen(db, {})).filter(({ state, nonce }) => state === 'sent' && nonce === null).length
}

/** The steps that settled in a later block than this one, newest first. */
export async function stepsSettledAfter(db: Db, block: bigint, limit = 10_000): Promise<Step[]> {
  return (await selectAfter(db, { block: Number(block), limit })).map(fromRow)
}

/** A nonce that a step has used or may yet use. `block` is set once it has. */
export type NonceUse = { nonce: number; actionId: string; block?: bigint }

/** The ledger's uses of the nonces from `first` to `last`. A delegation takes two, unless it was cancelled. */
export async function nonceUses(db: Db, first: number, last: number): Promise<NonceUse[]> {
  const rows = await select(db).where('nonce', '>=', first).where('nonce', '<=', last).execute()
  return rows.flatMap((row) => {
    if (row.nonce === null || row.state === 'dropped') return []
    const block = row.block === null ? undefined : BigInt(row.block)
    const use = { nonce: row.nonce, actionId: row.action_id, block }
    const takesTwo = row.state !== 'cancelled' && ifReadable(() => fromRow(row))?.plan.order.delegate
    return takesTwo ? [use, { ...use, nonce: row.nonce + 1 }] : [use]
  })
}

/** The step that settled on a transaction. */
export async function findStepByTransaction(db: Db, hash: Hex): Promise<Step | undefined> {
  const row = await select(db).where('tx_hash', '=', hash).executeTakeFirst()
  return row && fromRow(row)
}

/** The step that a hash was signed for, whether or not that attempt is the one that landed. */
export async function findStepByAnyHash(db: Db, hash: Hex): Promise<Step | undefined> {
  const attempt = await db.sql
    .selectFrom('attempts')
    .select(['action_id', 'position'])
    .where('scope', '=', db.scope)
    .where('id', '=', hash)
    .executeTakeFirst()
  if (!attempt) return findStepByTransaction(db, hash)
  return (await stepsOf(db, attempt.action_id)).find(({ position }) => position === attempt.position)
}

/** Adds a step, or replaces it. No two can settle on one transaction. */
export async function saveStep(tx: Tx, step: Step): Promise<void> {
  await upsert(tx, {
    action_id: step.actionId,
    position: step.position,
    state: step.state,
    open: Number(step.open),
    charged: Number(step.charged),
    nonce: step.nonce ?? null,
    block: step.block === undefined ? null : Number(step.block),
    tx_hash: step.result?.hash ?? null,
    plan: stringify(step.plan),
    result: step.result ? stringify(step.result) : null,
  })
}
