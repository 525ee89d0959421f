import { z } from 'zod'
import { storedBigint, wireAddress, wireBytes, wireWord } from '../base/index.ts'
import { decisionSchema, waitingSchema } from './decision.ts'
import { useRecord } from './intent/use.ts'
import { boundRecord, chargeRecord, claimRecord, intentRecord, planRecord, resultRecord } from './records.ts'
import { writeReviewSchema } from './review.ts'

const id = z.string()
const block = storedBigint
const charges = z.array(chargeRecord)
const ofStep = { id, position: z.int() }
const cause = { code: z.string(), reason: z.string() }
const terms = planRecord.shape.order.shape.terms
const adminCall = { contract: z.string(), functionName: z.string() }
const listed = z.array(z.unknown())

/**
 * The payload of each type of trail entry. Old trails must go on reading, so a new field is optional.
 * `docs/reference/trail.md` says when each is written.
 */
export const PAYLOADS = {
  store: z.object({ storeId: wireWord, chainId: z.int().min(0), wallet: wireAddress }),
  policy: z.object({ digest: wireWord, text: z.string() }),
  registry: z.object({
    block,
    freezeSwitch: wireAddress,
    epoch: z.int(),
    affirmedBlock: storedBigint,
    freezeCount: z.int(),
    storeId: wireWord,
    authorities: z.array(wireAddress),
    owner: wireAddress,
    guardian: wireAddress,
    guardians: z.array(wireAddress),
    digest: wireWord,
    policyVersion: z.int(),
    lowerings: z.int(),
    caps: z.record(z.string(), z.object({ perSpender: storedBigint, aggregate: storedBigint })),
    nextNonce: z.int(),
  }),
  freeze: z.discriminatedUnion('event', [
    z.object({
      event: z.enum(['frozen', 'latched']),
      ...cause,
      at: z.number().optional(),
      epoch: z.int().optional(),
    }),
    z.object({ event: z.literal('cleared'), epoch: z.int() }),
  ]),
  admin: z.discriminatedUnion('event', [
    z.object({
      event: z.literal('authorized'),
      ...adminCall,
      args: listed,
      from: wireAddress,
      to: wireAddress.optional(),
      nonce: z.int(),
      terms,
    }),
    z.object({ event: z.enum(['success', 'reverted']), ...adminCall, hash: wireWord, block }),
    z.object({ event: z.literal('printed'), calls: listed }),
    z.object({ event: z.literal('recovered'), transactions: z.array(wireWord) }),
  ]),
  evidence: z.discriminatedUnion('phase', [
    z.object({ phase: z.literal('before'), id: id.optional(), digest: wireWord, review: writeReviewSchema }),
    z.object({ phase: z.literal('after'), id: id.optional(), digest: wireWord, record: z.unknown() }),
  ]),
  authorization: z.object({
    id,
    intentHash: wireWord,
    /** As in its decision, which has no entry until the chain answers or its caller stops waiting. */
    summary: z.string().optional(),
    agent: z.string().optional(),
    declared: z.array(boundRecord).optional(),
    steps: z.array(planRecord.extend({ position: z.int() })),
  }),
  attempt: z.object({
    ...ofStep,
    executor: z.string(),
    /** A transaction's hash if there is a `nonce`, and otherwise a remote executor's idempotency key. */
    attempt: z.string(),
    nonce: z.int().optional(),
    terms: terms.optional(),
    cancels: z.object(cause).optional(),
  }),
  execution: z.object({ id, event: z.string(), details: z.unknown() }),
  settlement: z.discriminatedUnion('state', [
    resultRecord.extend({
      ...ofStep,
      state: z.enum(['landed', 'reverted', 'cancelled', 'dropped']),
      block: block.optional(),
    }),
    z.object({ ...ofStep, state: z.literal('reorged'), hash: wireWord.optional() }),
  ]),
  decision: decisionSchema.extend({
    /** What was asked, if it was refused, held or a dry run. */
    proposal: z.object({ intent: intentRecord, declared: z.array(boundRecord).optional() }).optional(),
    /** What it really spent, once it is concluded. */
    charges: charges.optional(),
    /** The size and hash of the whole payload, if this one was shortened. */
    cut: z.object({ bytes: z.int(), hash: z.string() }).optional(),
  }),
  signature: z.discriminatedUnion('event', [
    z.object({
      event: z.literal('issued'),
      id,
      block,
      intent: intentRecord,
      intentHash: wireWord,
      uses: z.array(useRecord),
      claim: claimRecord.optional(),
    }),
    // `by` is the decision that submitted it, if the gate did. `taken` is what an `upto` payment came to.
    z.object({
      event: z.enum(['used', 'expired']),
      id,
      block,
      by: id.optional(),
      taken: storedBigint.optional(),
    }),
    z.object({ event: z.literal('reorged'), id, block, uses: z.array(useRecord) }),
  ]),
  approval: z.discriminatedUnion('event', [
    z.object({
      event: z.literal('approved'),
      id,
      approver: wireAddress,
      request: z.unknown(),
      approvalSignature: wireBytes,
    }),
    waitingSchema.extend({ event: z.literal('waiting'), id }),
    // `by` names the token that it was rejected with.
    z.object({ event: z.literal('rejected'), id, reason: z.string(), by: z.string().optional() }),
  ]),
  /** A charge is to the zero address if the chain does not show who took it. */
  draw: z.object({
    block,
    charges,
    undone: z.array(chargeRecord.pick({ token: true, amount: true })).optional(),
  }),
  agent: z.object({
    requestHash: z.string(),
    status: decisionSchema.shape.status.optional(),
    attempts: z.array(
      decisionSchema.pick({ id: true, status: true, stage: true, code: true, reason: true, summary: true }),
    ),
  }),
  token: z.object({ event: z.enum(['created', 'revoked']), name: z.string(), role: z.string() }),
  omitted: z.object({ since: z.string(), counts: z.record(z.string(), z.int()) }),
  watch: z.object({
    event: z.string(),
    level: z.enum(['info', 'alert']),
    message: z.string(),
    details: z.record(z.string(), z.unknown()).optional(),
  }),
  /** The reconciler's report, with its lists cut short. `id` is set if it is about one action. */
  reconciliation: z.object({
    id: id.optional(),
    scope: z.string(),
    status: z.string(),
    fromBlock: z.string(),
    toBlock: z.string(),
    assets: listed,
    findings: listed,
    notices: listed,
    unchecked: listed,
    counts: z.record(z.string(), z.int()),
    charges,
    froze: z.unknown().optional(),
  }),
}

/** What an entry records. */
export type EntryType = keyof typeof PAYLOADS

type ReadonlyList<Value> = Value extends readonly (infer Item)[] ? readonly Item[] : Value
type WithReadonlyLists<Payload> = { [Key in keyof Payload]: ReadonlyList<Payload[Key]> }

/** What an entry of a type holds. */
export type TrailPayload<Type extends EntryType> = WithReadonlyLists<z.output<(typeof PAYLOADS)[Type]>>

/**
 * The types that a reader wants, each with its schema from `PAYLOADS`. A reader may `pick` from a schema, so
 * that a field which it never uses costs no time and cannot stop it.
 */
export type EventSchemas = { [Type in EntryType]?: z.ZodType }

/** An entry of one of the wanted types, with its payload parsed. */
export type TrailEvent<Schemas extends EventSchemas> = {
  [Type in keyof Schemas]: { seq: number; timestamp: string; type: Type; payload: z.output<Schemas[Type]> }
}[keyof Schemas]
