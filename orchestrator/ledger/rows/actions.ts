import type { Selectable } from 'kysely'
import type { Hex } from 'viem'
import { z } from 'zod'
import { storedBigint, stringify, wireAddress, wireWord } from '../../base/index.ts'
import { boundRecord, type Decision, decisionSchema, intentRecord } from '../../model/index.ts'
import { type Lease, leaseRecord } from '../lease.ts'
import type { Db, Tx } from '../ledger.ts'
import { prepared } from '../sql/prepared.ts'
import type { Tables } from '../sql/tables.ts'
import { ifReadable } from '../sql/unreadable.ts'

const clearedRecord = z.object({ intent: intentRecord, epoch: z.int(), digest: wireWord })

const holdRecord = clearedRecord.extend({
  expiresAt: z.number(),
  demands: z.array(z.object({ rule: z.string(), approvers: z.array(wireAddress), required: z.int() })),
  approvedBy: z.array(wireAddress),
})

const detailRecord = z.object({
  /** The caller's `expect`, resolved. */
  declared: z.array(boundRecord).optional(),
  /** It passed under a rule that only Interlock itself can invoke. */
  builtIn: z.boolean().optional(),
  /** It stopped part way, and the allowances that it granted have yet to be revoked. */
  mustUnwind: z.boolean().optional(),
  /** Those revokes have been tried at least once. */
  hasTriedUnwinding: z.boolean().optional(),
  safetyContext: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
  /** What it had been charged in fees and in count when a reorg reopened it. */
  metered: z.object({ fees: storedBigint, actions: storedBigint }).optional(),
  /** When its JSON-RPC caller was last given a hash or an id to follow it by, in milliseconds since 1970. */
  handedAt: z.number().optional(),
  /** What was signed, for a signature. */
  issued: clearedRecord.optional(),
  /** What waits for approval, and who has agreed. */
  held: holdRecord.optional(),
  /** It is a purchase or an approved payment, and nobody has been given its signature. */
  isUnclaimed: z.boolean().optional(),
  /** The hold of a payment that was signed on its approval, until its signature is handed over. */
  signedHold: holdRecord.optional(),
})

/** What it takes to check an action again. */
export type ActionDetail = z.output<typeof detailRecord>

/** An action in the ledger. */
export type ActionRow = {
  decision: Decision
  idempotencyKey: string | undefined
  /** The hash of the action as its caller wrote it. */
  requestHash: string
  detail: ActionDetail
  /** Whoever is working on it. */
  lease: Lease | undefined
  /** Some of its work is still to do. */
  open: boolean
  /** Its caller has been told how it ended. */
  answered: boolean
  createdAt: number
}

function fromRow(row: Selectable<Tables['actions']>): ActionRow {
  return {
    decision: decisionSchema.parse(JSON.parse(row.decision)),
    idempotencyKey: row.idempotency_key ?? undefined,
    requestHash: row.request_hash,
    detail: detailRecord.parse(JSON.parse(row.detail ?? '{}')),
    lease: row.holder === null ? undefined : leaseRecord.parse(JSON.parse(row.holder)),
    open: row.open === 1,
    answered: row.answered === 1,
    createdAt: row.created_at,
  }
}

const select = ({ sql, scope }: Db) => sql.selectFrom('actions').selectAll().where('scope', '=', scope)

const selectById = prepared((sql, { scope, id }: { scope: string; id: string }) =>
  select({ sql, scope }).where('id', '=', id),
)
const selectByKey = prepared((sql, { scope, key }: { scope: string; key: string }) =>
  select({ sql, scope }).where('idempotency_key', '=', key),
)
const selectNewest = prepared(
  (sql, { scope, status, limit }: { scope: string; status: string; limit: number }) =>
    select({ sql, scope }).where('status', '=', status).orderBy('created_at', 'desc').limit(limit),
)
const upsert = prepared((sql, row: Tables['actions']) => {
  const { scope, id, ...fields } = row
  return sql
    .insertInto('actions')
    .values(row)
    .onConflict((conflict) => conflict.columns(['scope', 'id']).doUpdateSet(fields))
})

/** The action with an id. */
export async function findAction(db: Db, id: string): Promise<ActionRow | undefined> {
  const [row] = await selectById(db, { id })
  return row && fromRow(row)
}

/** An action that must exist. */
export async function readAction(db: Db, id: string): Promise<ActionRow> {
  const action = await findAction(db, id)
  if (!action) throw new Error(`it holds no decision ${id}`)
  return action
}

/** The action that has used an idempotency key. */
export async function findActionByKey(db: Db, key: string): Promise<ActionRow | undefined> {
  const [row] = await selectByKey(db, { key })
  return row && fromRow(row)
}

/** An action's id, and who is working on it. */
export type ActionRef = { id: string; lease: Lease | undefined }

const selectRefs = ({ sql, scope }: Db) =>
  sql.selectFrom('actions').select(['id', 'holder']).where('scope', '=', scope).orderBy('created_at')

const selectOpen = prepared((sql, { scope }) => selectRefs({ sql, scope }).where('open', '=', 1))
const selectPartial = prepared((sql, { scope }) =>
  selectRefs({ sql, scope }).where('open', '=', 1).where('status', '=', 'partial'),
)
const selectUnanswered = prepared(
  (sql, { scope, requestHash, intentHash }: { scope: string; requestHash: string; intentHash: string }) =>
    selectRefs({ sql, scope })
      .select('decision')
      .where('answered', '=', 0)
      .where((is) => is('request_hash', '=', requestHash).or('intent_hash', '=', intentHash)),
)

const askerRecord = decisionSchema.pick({ agent: true })

function toRef({ id, holder }: { id: string; holder: string | null }): ActionRef {
  return {
    id,
    lease: holder === null ? undefined : ifReadable(() => leaseRecord.parse(JSON.parse(holder))),
  }
}

/** One caller's actions, written this way or with this intent, whose end no caller has heard, oldest first. */
export async function unansweredActions(
  db: Db,
  requestHash: string,
  intentHash: Hex,
  agent?: string,
): Promise<ActionRef[]> {
  return (await selectUnanswered(db, { requestHash, intentHash }))
    .filter(({ decision }) => ifReadable(() => askerRecord.parse(JSON.parse(decision)))?.agent === agent)
    .map(toRef)
}

/** The newest actions that were held and whose end no caller has heard, less any that cannot be read. */
export async function unansweredHolds(db: Db, limit: number): Promise<ActionRow[]> {
  const rows = await select(db)
    .where('answered', '=', 0)
    .where('detail', 'like', '%"approvedBy"%')
    .orderBy('created_at', 'desc')
    .limit(limit)
    .execute()
  return rows.flatMap((row) => ifReadable(() => fromRow(row)) ?? [])
}

/** The actions with work still to do, oldest first. */
export async function openActions(db: Db): Promise<ActionRef[]> {
  return (await selectOpen(db, {})).map(toRef)
}

/** The bundles that stopped part way and have work still to do, oldest first. */
export async function openPartialActions(db: Db): Promise<ActionRef[]> {
  return (await selectPartial(db, {})).map(toRef)
}

/** The ids of the open and the held actions whose own row cannot be read. */
export async function unreadableActions(db: Db): Promise<string[]> {
  const rows = [
    ...(await select(db).where('open', '=', 1).execute()),
    ...(await select(db).where('status', '=', 'held').execute()),
  ]
  return rows.filter((row) => !ifReadable(() => fromRow(row))).map(({ id }) => id)
}

/** The newest actions with a status, less any that cannot be read. */
export async function actionsWithStatus(
  db: Db,
  status: Decision['status'],
  limit: number,
): Promise<ActionRow[]> {
  return (await selectNewest(db, { status, limit })).flatMap((row) => ifReadable(() => fromRow(row)) ?? [])
}

/** Adds an action, or replaces it. */
export async function saveAction(tx: Tx, action: ActionRow): Promise<void> {
  const { decision } = action
  await upsert(tx, {
    id: decision.id,
    idempotency_key: action.idempotencyKey ?? null,
    intent_hash: decision.intentHash,
    request_hash: action.requestHash,
    status: decision.status,
    decision: stringify(decision),
    detail: stringify(action.detail),
    holder: action.lease ? stringify(action.lease) : null,
    open: Number(action.open),
    answered: Number(action.answered),
    created_at: action.createdAt,
  })
}
