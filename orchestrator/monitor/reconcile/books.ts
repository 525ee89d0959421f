import type { Address } from 'viem'
import { z } from 'zod'
import { max, storedBigint, wireAddress, wireWord } from '../../base/index.ts'
import { useRecord } from '../../model/index.ts'

// The reconciler's own books. They are built from the chain and the trail, and never from the ledger's tables.

const amounts = z.array(z.object({ token: wireAddress, amount: storedBigint }))

/** Amounts of tokens. */
export type Amounts = z.output<typeof amounts>

const boundsRecord = z.object({
  /** The range of the wallet's net change in each token that the step was to move. */
  changes: z.array(
    z.object({
      token: wireAddress,
      least: storedBigint,
      most: storedBigint.optional(),
      recipients: z.array(wireAddress),
    }),
  ),
  /** The most that each allowance may be set to, by `grantKey`. */
  grants: z.array(z.object({ key: z.string(), most: storedBigint })),
  /** The most that may leave. */
  outflows: amounts,
  /** Losses that the trace showed with no event. */
  unlogged: amounts,
})

/** What one step may do. */
export type StepBounds = z.output<typeof boundsRecord>

const stepRecord = z.object({
  id: z.string(),
  position: z.int(),
  /** The digest of each call that was authorized for it. */
  calls: z.array(wireWord),
  /** It cannot have landed at or before this block. */
  block: storedBigint,
  bounds: boundsRecord,
  isAnchor: z.boolean(),
  /** With no `hash`, a remote executor chose the transaction. */
  attempts: z.array(z.object({ hash: wireWord.optional(), cancels: z.boolean() })),
  /** What the ledger says became of it. */
  settled: z
    .object({
      state: z.string(),
      code: z.string().optional(),
      hash: wireWord.optional(),
      block: storedBigint.optional(),
      outflows: amounts,
    })
    .optional(),
  /** What a remote executor says became of it, and when in milliseconds. */
  reported: z.object({ status: z.string(), hash: wireWord.optional(), at: z.number() }).optional(),
  /** What the chain says. */
  landed: z
    .object({
      hash: wireWord,
      block: storedBigint,
      outcome: z.enum(['success', 'reverted', 'cancelled']),
      losses: amounts,
      isAsAuthorized: z.boolean(),
    })
    .optional(),
})

/** An authorized step, followed until the chain and the trail have both spoken of it. */
export type OpenStep = z.output<typeof stepRecord>

/** The stored form of a `Finding`. */
export const findingRecord = z.object({
  class: z.enum([
    'duplicate',
    'unauthorized',
    'missing',
    'falsely-reported-failed',
    'falsely-reported-completed',
    'another-effect',
  ]),
  /** The decision that it concerns, or repeats. */
  id: z.string().optional(),
  step: z.int().optional(),
  hash: wireWord.optional(),
  block: storedBigint,
  reason: z.string(),
  /** What left the wallet by it. */
  losses: amounts,
  /** The signing authority that it set. */
  delegate: wireAddress.optional(),
})

/** A disagreement between the chain and the trail. */
export type Finding = z.output<typeof findingRecord>

const uncheckedRecord = z.object({ fromBlock: storedBigint, toBlock: storedBigint, reason: z.string() })

/** Blocks, ends included, that could not be checked in full. */
export type Unchecked = z.output<typeof uncheckedRecord>

const totalsRecord = z.object({
  authorized: storedBigint,
  actual: storedBigint,
  /** The part of `actual` that spenders drew. */
  drawn: storedBigint,
  /** What left that no settlement or payment counts. */
  unplanned: storedBigint,
  /** What the trail shows to have been charged for that: by the gate as draws, or by earlier reports. */
  booked: storedBigint,
})

/** The reconciler's running state, as a note keeps it. */
export const booksRecord = z.object({
  /** The first block covered. */
  start: storedBigint,
  /** The last block read, and its hash. */
  block: storedBigint,
  hash: wireWord.optional(),
  /** The wallet's nonce after that block. */
  nonce: z.int().optional(),
  /** Set if the blocks after this one were passed over, so that `nonce` is only what the ledger's steps explain. */
  nonceSeenAt: storedBigint.optional(),
  /** The signing authorities that stood affirmed then. */
  authorities: z.array(wireAddress),
  /** The last block at which the gate found that something had been drawn. */
  drawnAt: storedBigint.optional(),
  /** The last entry of the trail read. */
  seq: z.int(),
  steps: z.array(stepRecord),
  /** The newest calls that landed, which a duplicate would repeat. */
  recent: z.array(z.object({ call: wireWord, id: z.string(), step: z.int(), block: storedBigint })),
  /** What issued signatures allow, until it is used or expires. */
  uses: z.array(useRecord.extend({ id: z.string(), isSpent: z.boolean().optional() })),
  /** Each allowance as its last event gave it, by `grantKey`. */
  allowances: z.array(z.object({ key: z.string(), token: wireAddress, amount: storedBigint })).optional(),
  totals: z.record(wireAddress, totalsRecord),
  findings: z.array(findingRecord),
  unchecked: z.array(uncheckedRecord),
})

/** See `booksRecord`. */
export type Books = z.output<typeof booksRecord>

/** Empty books, whose first block will be `start`. */
export function openBooks(start: bigint, authorities: Address[] = []): Books {
  const lists = { steps: [], recent: [], uses: [], findings: [], unchecked: [] }
  return { start, block: start - 1n, authorities, seq: -1, totals: {}, ...lists }
}

/** Adds amounts to some of the running totals. */
export function tally(
  books: Books,
  added: Amounts,
  ...figures: (keyof z.output<typeof totalsRecord>)[]
): void {
  for (const { token, amount } of added) {
    books.totals[token] ??= { authorized: 0n, actual: 0n, drawn: 0n, unplanned: 0n, booked: 0n }
    for (const figure of figures) books.totals[token][figure] += amount
  }
}

/** Records an act that nothing authorized. All that it lost is excess. */
export function addBreach(books: Books, finding: Finding): void {
  books.findings.push(finding)
  tally(books, finding.losses, 'actual', 'unplanned')
}

/** Why blocks are unchecked whose logs the node serves in ranges too short to keep up with. */
export const LOGS_UNREAD =
  "this node's log ranges are too short to read them all, so a transfer that income hides, or one in a block whose state is gone, would not show. `interlock reconcile --full` reads them"

/** Why blocks are unchecked that the node has dropped, in whole or in part. */
export const HISTORY_GONE = 'the node no longer keeps their receipts or logs'

/** Whether a block is among those. */
export function isGone({ unchecked }: Books, block: bigint): boolean {
  return unchecked.some(
    ({ fromBlock, toBlock, reason }) => reason === HISTORY_GONE && fromBlock <= block && block <= toBlock,
  )
}

/** Records blocks as unchecked, joined to the last such range if they continue it. */
export function addUnchecked(books: Books, range: Unchecked): void {
  const last = books.unchecked.findLast(({ reason }) => reason === range.reason)
  // Such stretches alternate with the wallet's own activity for as long as it lives, so they are kept as one.
  const joins = last && (range.reason === LOGS_UNREAD || last.toBlock + 1n >= range.fromBlock)
  if (joins) last.toBlock = max(last.toBlock, range.toBlock)
  else books.unchecked.push(range)
}

/** The total of one token among some amounts. */
export function amountOf(list: Amounts, token: Address): bigint {
  return list.reduce((total, item) => (item.token === token ? total + item.amount : total), 0n)
}
