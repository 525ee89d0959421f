import { z } from 'zod'
import { storedBigint, wireAddress, wireWord } from '../../base/index.ts'
import type { Gate } from '../../gate/index.ts'
import { defineNote, type Tx, trailEvents } from '../../ledger/index.ts'
import { type Books, booksRecord, type Finding, findingRecord } from './books.ts'
import type { Pass } from './classify.ts'
import { findingKey } from './report.ts'
import { isOnChain, openFirstBooks, type Session } from './session.ts'

/** How many of the newest matches, and of the newest notices, a report carries on from earlier ones. */
const CARRIED = 1_000
const RETRIED_BLOCKS = 100n

const where = { block: storedBigint, hash: wireWord.optional() }

const passRecord = z.object({
  books: booksRecord,
  matched: z.array(
    z.object({
      id: z.string(),
      step: z.int().optional(),
      hash: wireWord,
      block: storedBigint,
      outcome: z.enum(['success', 'reverted', 'cancelled']),
      isAnchor: z.boolean().optional(),
    }),
  ),
  notices: z.array(
    z.discriminatedUnion('kind', [
      z.object({
        kind: z.literal('draw'),
        ...where,
        token: wireAddress,
        amount: storedBigint,
        spender: wireAddress.optional(),
      }),
      z.object({ kind: z.literal('delegation'), ...where, delegate: wireAddress, nonce: z.int() }),
    ]),
  ),
  /** The registries and tokens that it was read for, and the node that it was read from. */
  subject: z.string(),
  node: z.string(),
})

/** The last two reports, newest first. The older one is there for a reorg. */
const reportsNote = defineNote('last-reports', z.array(passRecord))

function subjectOf({ gate, names, state }: Session): string {
  return [state.storeId, gate.registries.freezeSwitch, ...[...names.tokens.keys()].sort()].join()
}

/** The pass that the last report ended with, if it still holds; or else an empty one. */
export async function resumePass(session: Session): Promise<Pass> {
  const { gate, names, snapshot, isFull } = session
  const saved = isFull ? [] : ((await gate.ledger.read(reportsNote.read)) ?? [])
  for (const [index, { subject, node, ...pass }] of saved.entries()) {
    const { unchecked, start } = pass.books
    const before = saved[index + 1]?.books.block ?? start
    // What was left unchecked gets another try on another node, or on the same one while that is cheap.
    const isRecent =
      snapshot.head.number - before <= RETRIED_BLOCKS && unchecked.some(({ toBlock }) => toBlock > before)
    const mayShowMore = isRecent || (node !== gate.rpc.origin && unchecked.length > 0)
    if (subject === subjectOf(session) && !mayShowMore && (await isOnChain(session, pass.books)))
      return { ...pass, names }
  }
  return { books: await openFirstBooks(session), names, matched: [], notices: [] }
}

/** Keeps a pass for the next report to go on from. */
export async function savePass(tx: Tx, session: Session, { books, matched, notices }: Pass): Promise<void> {
  const lists = { matched: matched.slice(-CARRIED), notices: notices.slice(-CARRIED) }
  const older = ((await reportsNote.read(tx)) ?? []).find((one) => one.books.block < books.block)
  const pass = { books, ...lists, subject: subjectOf(session), node: session.gate.rpc.origin }
  await reportsNote.save(tx, older ? [pass, older] : [pass])
}

/** What the watcher found in blocks that these books could not check. It saw them while the node still could show them. */
export async function foundEarlier({ ledger }: Gate, books: Books): Promise<Finding[]> {
  if (books.unchecked.length === 0) return []
  const found = new Map<string, Finding>()
  const reconciliation = z.object({ scope: z.string(), findings: z.array(findingRecord) })
  for await (const { payload } of trailEvents(ledger, { reconciliation }))
    for (const finding of payload.scope === 'increment' ? payload.findings : [])
      found.set(findingKey(finding), finding)
  const isUnchecked = ({ block }: Finding): boolean =>
    books.unchecked.some(({ fromBlock, toBlock }) => block >= fromBlock && block <= toBlock)
  // A nonce that nothing explains is dated by when it was noticed, so only its words tell that it is the same.
  const isKnown = ({ block, hash, reason, losses }: Finding): boolean =>
    books.findings.some(
      (one) =>
        one.hash === hash && (one.block === block || (!hash && losses.length === 0 && one.reason === reason)),
    )
  const isBypass = (finding: Finding): boolean => ['duplicate', 'unauthorized'].includes(finding.class)
  return [...found.values()].filter(
    (finding) => isBypass(finding) && isUnchecked(finding) && !isKnown(finding),
  )
}
