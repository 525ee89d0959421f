import type { z } from 'zod'
import type { History, Lens } from '../../accounts/index.ts'
import { digestOf, wireWord } from '../../base/index.ts'
import { type Db, eventsAfter, trailEvents, trailHead } from '../../ledger/index.ts'
import { type Call, PAYLOADS, type TrailEvent, type TrailPayload } from '../../model/index.ts'
import { type Books, type OpenStep, tally } from './books.ts'
import { boundsOfStep } from './bounds.ts'

// What the trail says: authorizations to match, and reports of their outcome to check.

const { authorization, attempt, execution, settlement, decision, signature, draw, reconciliation } = PAYLOADS
const WANTED = {
  authorization,
  attempt,
  execution: execution.partial(),
  settlement,
  decision: decision.pick({ id: true, status: true }),
  signature,
  draw,
  reconciliation: reconciliation.pick({ charges: true }),
}

/** Identifies a call. */
export function callDigest({ to, value, data }: Call): `0x${string}` {
  return digestOf({ to, value, data })
}

// What an entry speaks of is nearly always among the newest.
function findStep(books: Books, { id, position }: { id: string; position: number }): OpenStep | undefined {
  return books.steps.findLast((step) => step.id === id && step.position === position)
}

function absorbAuthorization(
  books: Books,
  { id, declared = [], steps }: TrailPayload<'authorization'>,
): void {
  for (const plan of steps) {
    const { position, order, claim } = plan
    // A resumed bundle's entry lacks the steps that have landed, so the caller's bounds cannot be shared out.
    const bounds = boundsOfStep(plan, steps, steps[0]?.position === 0 ? declared : [])
    const calls = [callDigest(order.call)]
    const known = findStep(books, { id, position })
    const isAnchor = claim.rules.includes('interlock:anchor')
    if (known) Object.assign(known, { calls: [...known.calls, ...calls], bounds })
    else books.steps.push({ id, position, calls, block: order.block, bounds, isAnchor, attempts: [] })
  }
}

function absorbReply(
  history: History,
  books: Books,
  payload: { id?: string; details?: unknown },
  timestamp: string,
): void {
  const report = history.reportIn(payload.details)
  const step = report && books.steps.findLast(({ id, attempts }) => id === payload.id && attempts.length > 0)
  if (!step) return
  const { status, hash = step.reported?.hash } = report
  step.reported = { status, hash, at: Date.parse(timestamp) }
}

function absorbSettlement(books: Books, payload: z.output<typeof settlement>): void {
  const step = findStep(books, payload)
  if (!step) return
  if (payload.state === 'reorged') {
    step.settled = undefined
    return
  }
  const { state, hash, block, outflows, failure } = payload
  step.settled = { state, code: failure?.code, hash, block, outflows }
  // A dropped step has outflows if its executor sent something else in its place.
  if (state === 'dropped') tally(books, outflows, 'booked')
}

function absorb(
  history: History,
  books: Books,
  { seq, type, payload, timestamp }: TrailEvent<typeof WANTED>,
): void {
  switch (type) {
    case 'authorization':
      absorbAuthorization(books, payload)
      break
    case 'attempt': {
      const hash = payload.nonce === undefined ? undefined : wireWord.parse(payload.attempt)
      findStep(books, payload)?.attempts.push({ hash, cancels: payload.cancels !== undefined })
      break
    }
    case 'execution':
      absorbReply(history, books, payload, timestamp)
      break
    case 'settlement':
      absorbSettlement(books, payload)
      break
    case 'decision':
      if (['blocked', 'failed', 'partial', 'held'].includes(payload.status))
        books.steps = books.steps.filter((step) => step.id !== payload.id || step.attempts.length > 0)
      break
    case 'signature':
      if (payload.event === 'used')
        for (const use of books.uses) if (use.id === payload.id) use.isSpent = true
      if ('uses' in payload) books.uses.push(...payload.uses.map((use) => ({ ...use, id: payload.id })))
      break
    case 'draw': {
      const undone = (payload.undone ?? []).map(({ token, amount }) => ({ token, amount: -amount }))
      tally(books, [...payload.charges, ...undone], 'booked')
      books.drawnAt = payload.block
      break
    }
    case 'reconciliation':
      tally(books, payload.charges, 'booked')
  }
  books.seq = seq
}

/** Takes in the trail's new entries. Called after reading a block, it finds the authorization of all in that block. */
export async function readTrail({ ledger, history }: Lens, books: Books): Promise<void> {
  for await (const event of trailEvents(ledger, WANTED, books.seq)) absorb(history, books, event)
}

/** Takes in the few entries since `readTrail`, inside the transaction that will act on the books. */
export async function readTrailEnd(db: Db, { history }: Lens, books: Books): Promise<void> {
  for (const event of await eventsAfter(db, WANTED, books.seq)) absorb(history, books, event)
  books.seq = (await trailHead(db))?.seq ?? books.seq
}
