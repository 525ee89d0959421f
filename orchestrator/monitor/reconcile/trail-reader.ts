import { z } from 'zod'
import type { Entry, EntryType } from '../../audit/index.ts'
import { digestOf, storedBigint, wireWord } from '../../base/index.ts'
import { type Db, type Ledger, trailHead, trailPages } from '../../ledger/index.ts'
import { boundRecord, type Call, chargeRecord, planRecord, useRecord } from '../../model/index.ts'
import { type Books, type OpenStep, tally } from './books.ts'
import { boundsOfStep } from './bounds.ts'

// What the trail says: authorizations to match, and reports of their outcome to check.

const ofStep = { id: z.string(), position: z.int() }
const loosely = wireWord.optional().catch(undefined)

const authorizationSchema = z.object({
  id: z.string(),
  declared: z.array(boundRecord).default([]),
  steps: z.array(planRecord.extend({ position: z.int() })),
})
const attemptSchema = z.object({
  ...ofStep,
  attempt: z.string(),
  nonce: z.int().optional(),
  cancels: z.unknown().optional(),
})
const settlementSchema = z.object({
  ...ofStep,
  state: z.string(),
  hash: wireWord.optional(),
  block: storedBigint.optional(),
  outflows: z.array(chargeRecord).default([]),
  failure: z.object({ code: z.string() }).optional(),
})
const executionSchema = z.object({
  id: z.string(),
  details: z.object({
    body: z.object({ executionId: z.string(), status: z.string(), transactionHash: loosely }),
  }),
})
const decisionSchema = z.object({ id: z.string(), status: z.string() })
const signatureSchema = z.object({ event: z.string(), id: z.string(), uses: z.array(useRecord).default([]) })
const chargesSchema = z.object({
  charges: z.array(chargeRecord).default([]),
  undone: z.array(chargeRecord.pick({ token: true, amount: true })).default([]),
})

/** Identifies a call. */
export function callDigest({ to, value, data }: Call): `0x${string}` {
  return digestOf({ to, value, data })
}

// What an entry speaks of is nearly always among the newest.
function findStep(books: Books, { id, position }: { id: string; position: number }): OpenStep | undefined {
  return books.steps.findLast((step) => step.id === id && step.position === position)
}

function absorbCharges(books: Books, { payload }: Entry): void {
  const { charges, undone } = chargesSchema.parse(payload)
  tally(books, [...charges, ...undone.map(({ token, amount }) => ({ token, amount: -amount }))], 'booked')
}

const READERS = {
  authorization(books, { payload }) {
    const { id, declared, steps } = authorizationSchema.parse(payload)
    for (const plan of steps) {
      const { position, order, claim } = plan
      // A resumed bundle's entry lacks the steps that have landed, so the caller's bounds cannot be shared out.
      const bounds = boundsOfStep(plan, steps, steps[0]?.position === 0 ? declared : [])
      const known = findStep(books, { id, position })
      if (known) {
        known.calls.push(callDigest(order.call))
        known.bounds = bounds
        continue
      }
      const isAnchor = claim.rules.includes('interlock:anchor')
      const calls = [callDigest(order.call)]
      books.steps.push({ id, position, calls, block: order.block, bounds, isAnchor, attempts: [] })
    }
  },
  attempt(books, { payload }) {
    const attempt = attemptSchema.parse(payload)
    const hash = attempt.nonce === undefined ? undefined : wireWord.parse(attempt.attempt)
    findStep(books, attempt)?.attempts.push({ hash, cancels: attempt.cancels !== undefined })
  },
  execution(books, { payload, timestamp }) {
    const { data } = executionSchema.safeParse(payload)
    const step = data && books.steps.findLast(({ id, attempts }) => id === data.id && attempts.length > 0)
    if (!step) return
    const { status, transactionHash: hash = step.reported?.hash } = data.details.body
    step.reported = { status, hash, at: Date.parse(timestamp) }
  },
  settlement(books, { payload }) {
    const { failure, ...settlement } = settlementSchema.parse(payload)
    const step = findStep(books, settlement)
    if (!step) return
    const { state, hash, block, outflows } = settlement
    step.settled = state === 'reorged' ? undefined : { state, code: failure?.code, hash, block, outflows }
    // A step that its executor betrayed is charged though it did not land.
    if (state === 'dropped') tally(books, outflows, 'booked')
  },
  decision(books, { payload }) {
    const { id, status } = decisionSchema.parse(payload)
    if (!['blocked', 'failed', 'partial', 'held'].includes(status)) return
    books.steps = books.steps.filter((step) => step.id !== id || step.attempts.length > 0)
  },
  signature(books, { payload }) {
    const { event, id, uses } = signatureSchema.parse(payload)
    if (event === 'used') for (const use of books.uses) if (use.id === id) use.isSpent = true
    books.uses.push(...uses.map((use) => ({ ...use, id })))
  },
  draw: absorbCharges,
  reconciliation: absorbCharges,
} satisfies Partial<Record<EntryType, (books: Books, entry: Entry) => void>>

const TYPES = Object.keys(READERS) as (keyof typeof READERS)[]

function absorb(books: Books, line: string): void {
  const entry: Entry = JSON.parse(line)
  READERS[entry.type as keyof typeof READERS](books, entry)
  books.seq = entry.seq
}

/** Takes in the trail's new entries. Read after a block, it holds the authorization of all that is in that block. */
export async function readTrail(ledger: Ledger, books: Books): Promise<void> {
  for await (const lines of trailPages(ledger, { after: books.seq, types: TYPES }))
    for (const line of lines) absorb(books, line)
}

/** Takes in the few entries since `readTrail`, inside the transaction that will act on the books. */
export async function readTrailEnd(db: Db, books: Books): Promise<void> {
  const rows = await db.sql
    .selectFrom('trail')
    .select('line')
    .where('scope', '=', db.scope)
    .where('seq', '>', books.seq)
    .where('type', 'in', TYPES)
    .orderBy('seq')
    .execute()
  for (const { line } of rows) absorb(books, line)
  books.seq = (await trailHead(db))?.seq ?? books.seq
}
