import { z } from 'zod'
import { storedBigint, stringify, toJson, wireWord } from '../../base/index.ts'
import { blocksIn, type Pulse, REORG_SECONDS, stillStands } from '../../chain/index.ts'
import { FEW_PAGES } from '../../gate/index.ts'
import { type Db, defineNote, findSeq, passQuietBlocks, recordEvent, type Tx } from '../../ledger/index.ts'
import { describeAmount, type Names, nameOf, Refusal } from '../../model/index.ts'
import { addUnchecked, type Books, booksRecord, LOGS_UNREAD, type Unchecked } from '../reconcile/books.ts'
import { closeSteps, type Notice, type Pass } from '../reconcile/classify.ts'
import { chargeExcess, freezeForBypass } from '../reconcile/consequences.ts'
import { readStretch } from '../reconcile/follow.ts'
import { pagesWorth } from '../reconcile/leads.ts'
import { readOwnerLogs } from '../reconcile/owner-logs.ts'
import type { RegistryEvent } from '../reconcile/registry-events.ts'
import { entryOf, findingKey, findingsOf, type Moment, reportOf } from '../reconcile/report.ts'
import { isOnChain, openFirstBooks, type Session } from '../reconcile/session.ts'
import { readTrail, readTrailEnd } from '../reconcile/trail-reader.ts'
import { recordEvents, type WatchEvent } from './events.ts'

/** How many notices and registry events are remembered, so that reading their blocks again repeats none. */
const REMEMBERED = 500

const cursorRecord = z.object({
  /** Counts the saves, so that of two watchers who read the same blocks only one records them. */
  revision: z.int(),
  books: booksRecord,
  /** Nothing happened in the blocks after the books' last, up to this one. */
  quiet: z.object({ block: storedBigint, parentHash: wireWord }).optional(),
  /** The block of the newer checkpoint. */
  checkpointAt: z.string().optional(),
  told: z.object({ findings: z.array(z.string()), events: z.array(z.string()) }),
})

type Cursor = z.output<typeof cursorRecord>

const cursorNote = defineNote('watch-cursor', cursorRecord)
/**
 * Two earlier copies of the books, a reorg's depth apart, to go back to after a reorg. If a reorg replaces
 * the blocks of both, the watcher reads again from the first affirmation.
 */
const checkpointsNote = defineNote('watch-checkpoints', z.array(booksRecord))

/** Where a tick's events go, once they are in the trail. */
type Announce = (events: readonly WatchEvent[]) => void

/** The newest books whose last block is still on the chain. */
async function rewind(session: Session, books: Books): Promise<Books> {
  if (await isOnChain(session, books)) return books
  for (const checkpoint of (await session.gate.ledger.read(checkpointsNote.read)) ?? [])
    if (await isOnChain(session, checkpoint)) return checkpoint
  return openFirstBooks(session)
}

function noticeEvent(names: Names, notice: Notice): WatchEvent {
  const message =
    notice.kind === 'draw'
      ? `${notice.spender ? nameOf(names, notice.spender) : 'a spender'} drew ${describeAmount(names, notice.token, notice.amount)}`
      : `the wallet's authority was set to ${nameOf(names, notice.delegate)}, which is affirmed`
  return { event: notice.kind, level: 'info', message, details: toJson(notice) as WatchEvent['details'] }
}

async function registryEvents(db: Db, found: RegistryEvent[]): Promise<WatchEvent[]> {
  const events: WatchEvent[] = []
  for (const one of found) {
    // The trail already records its own anchors. Recording them again would be news, and so cause another anchor.
    if (one.name === 'Anchored' && (await findSeq(db, wireWord.parse(one.args.digest))) !== undefined)
      continue
    const details = toJson(one) as WatchEvent['details']
    events.push({ event: 'registry', level: 'info', message: `${one.contract}: ${one.name}`, details })
  }
  return events
}

type Stretch = {
  cursor: Cursor | undefined
  pass: Pass
  from: bigint
  found: RegistryEvent[]
  lead: WatchEvent[]
  toldUnchecked: Unchecked[]
  reorgDepth: bigint
}

/** The blocks that have become unchecked. A range is only ever added or extended, and one of unread logs is reported only when new. */
function uncheckedSince(before: Unchecked[], now: Unchecked[]): Unchecked[] {
  return now
    .map((range, index) => ({ ...range, fromBlock: (before[index]?.toBlock ?? range.fromBlock - 1n) + 1n }))
    .filter(
      ({ fromBlock, toBlock, reason }, index) =>
        fromBlock <= toBlock && !(reason === LOGS_UNREAD && before[index]),
    )
}

/** Unread logs are a standing limit of the node, which `doctor` names, and no news that needs a person now. */
function uncheckedEvent({ fromBlock, toBlock, reason }: Unchecked, { affirmedBlock }: Moment): WatchEvent {
  const level = toBlock > affirmedBlock && reason !== LOGS_UNREAD ? 'alert' : 'info'
  const message = `blocks ${fromBlock} to ${toBlock} are unchecked: ${reason}`
  return {
    event: 'unchecked',
    level,
    message,
    ...(level === 'alert' && { details: { subject: 'unchecked' } }),
  }
}

/** Saves the books with all that is new in them. Gives nothing if another watcher got there first. */
async function commit(tx: Tx, session: Session, stretch: Stretch): Promise<WatchEvent[] | undefined> {
  const { moment, snapshot } = session
  const { cursor, pass } = stretch
  const { books, names } = pass
  if ((await cursorNote.read(tx))?.revision !== cursor?.revision) return undefined
  await readTrailEnd(tx, session.lens, books)
  closeSteps(pass)
  const isCurrent = books.block === snapshot.head.number
  const findings = isCurrent ? findingsOf(books, session) : books.findings
  const toldFindings = new Set(cursor?.told.findings)
  const fresh = findings.filter((finding) => !toldFindings.has(findingKey(finding)))
  const keyOf = ({ message, details }: WatchEvent): string => `${details?.hash ?? details?.block} ${message}`
  const seen = [
    ...(await registryEvents(tx, stretch.found)),
    ...pass.notices.map((one) => noticeEvent(names, one)),
  ]
  const news = seen.filter((event) => !cursor?.told.events.includes(keyOf(event)))
  const blind = uncheckedSince(stretch.toldUnchecked, books.unchecked)
  const events: WatchEvent[] = [
    ...stretch.lead,
    ...news,
    ...fresh.map((finding): WatchEvent => {
      const details = toJson(finding) as WatchEvent['details']
      return { event: finding.class, level: 'alert', message: finding.reason, details }
    }),
    ...blind.map((range) => uncheckedEvent(range, moment)),
  ]
  await recordEvents(tx, events)

  const charges = isCurrent ? await chargeExcess(tx, session, books) : []
  const hasMatches = pass.matched.some(({ isAnchor }) => !isAnchor)
  if (hasMatches || blind.length + fresh.length + charges.length + pass.notices.length > 0) {
    const report = reportOf(pass, session, [])
    const listed = report.findings.filter((_, index) => fresh.includes(findings[index] as (typeof fresh)[0]))
    const increment = { ...report, fromBlock: String(stretch.from), findings: listed, charges }
    await recordEvent(tx, 'reconciliation', entryOf('increment', increment))
  }

  let checkpointAt = cursor?.checkpointAt
  if (checkpointAt === undefined || books.block - BigInt(checkpointAt) >= stretch.reorgDepth) {
    await checkpointsNote.save(tx, [books, ...((await checkpointsNote.read(tx)) ?? []).slice(0, 1)])
    checkpointAt = String(books.block)
  }
  const told = {
    findings: [...toldFindings, ...fresh.map(findingKey)],
    events: [...(cursor?.told.events ?? []), ...news.map(keyOf)].slice(-REMEMBERED),
  }
  const next = { revision: cursor?.revision ?? 0, books, checkpointAt, told }
  if (stringify(next) !== stringify(cursor ?? null))
    await cursorNote.save(tx, { ...next, revision: next.revision + 1 })
  return events
}

/** The blocks behind the cursor that could not be checked, and that the owner has not affirmed since. */
export async function readUnchecked(db: Db, affirmedBlock: bigint): Promise<Unchecked[]> {
  return ((await cursorNote.read(db))?.books.unchecked ?? []).filter(({ toBlock }) => toBlock > affirmedBlock)
}

/** Reconciles from the durable cursor to the session's head, saving its place after each stretch. */
export async function followChain(
  session: Session,
  options: { freeze: boolean; announce: Announce; signal?: AbortSignal },
): Promise<void> {
  const { gate, names, snapshot, moment } = session
  const head = snapshot.head.number
  if (!session.knowsTokens)
    throw new Refusal('UNKNOWN_POLICY', 'no known policy lists the tokens, so the blocks wait until one does')
  for (let reached = -1n; reached < head && !options.signal?.aborted; ) {
    const cursor = await gate.ledger.read(cursorNote.read)
    // A node that is behind the cursor is lagging, which must not be taken for a reorg.
    if (cursor && (cursor.quiet?.block ?? cursor.books.block) > head) return
    const kept = cursor ? await rewind(session, cursor.books) : await openFirstBooks(session)
    const { quiet } = cursor ?? {}
    const isQuietKept =
      quiet && kept === cursor?.books && (await stillStands(gate.rpc, quiet.block - 1n, quiet.parentHash))
    const lead: WatchEvent[] = []
    if (cursor && (kept !== cursor.books || (quiet && !isQuietKept))) {
      const message = `a reorg replaced block ${(quiet ?? cursor.books).block}; reading again from block ${kept.block + 1n}`
      lead.push({ event: 'reorg', level: 'info', message })
    }
    const pass: Pass = { books: structuredClone(kept), names, matched: [], notices: [] }
    if (isQuietKept) Object.assign(pass.books, { block: quiet.block - 1n, hash: quiet.parentHash })
    const from = pass.books.block + 1n
    await readTrail(session.lens, pass.books)
    const found = from <= head ? await readStretch(session, pass) : []
    const cause = { affirmedBlock: moment.affirmedBlock, always: options.freeze }
    const froze = await freezeForBypass(gate, pass.books.findings, cause)
    if (froze) {
      const { reason, ...details } = froze
      lead.push({ event: 'frozen', level: 'alert', message: `the wallet is frozen: ${reason}`, details })
    }
    const stretch = {
      cursor,
      pass,
      from,
      reorgDepth: await blocksIn(gate.rpc, REORG_SECONDS),
      found,
      lead,
      toldUnchecked: cursor ? kept.unchecked : [],
    }
    const events = await gate.ledger.write((tx) => commit(tx, session, stretch))
    options.announce(events ?? [])
    if (events) reached = pass.books.block
  }
}

/**
 * Moves the cursor over blocks in which the wallet's state stayed as the session found it, reading their logs if that
 * is cheap. Gives nothing if they must be followed in full after all.
 */
export async function sweep(
  session: Session,
  { block: toBlock, parentHash }: Pulse,
): Promise<WatchEvent[] | undefined> {
  const { gate, names, snapshot, moment } = session
  const cursor = await gate.ledger.read(cursorNote.read)
  if (!cursor || cursor.books.block < snapshot.head.number) return undefined
  const range = { fromBlock: (cursor.quiet?.block ?? cursor.books.block) + 1n, toBlock }
  if (range.fromBlock > toBlock) return []
  const logs = await readOwnerLogs(
    session,
    names,
    range,
    await pagesWorth(session, toBlock - range.fromBlock + 1n, FEW_PAGES),
  )
  if (logs?.size) return undefined
  const books = structuredClone(cursor.books)
  if (!logs) addUnchecked(books, { ...range, reason: LOGS_UNREAD })
  const events = uncheckedSince(cursor.books.unchecked, books.unchecked).map((one) =>
    uncheckedEvent(one, moment),
  )
  return gate.ledger.write(async (tx) => {
    if ((await cursorNote.read(tx))?.revision !== cursor.revision) return []
    await cursorNote.save(tx, {
      ...cursor,
      revision: cursor.revision + 1,
      books,
      quiet: { block: toBlock, parentHash },
    })
    await passQuietBlocks(tx, snapshot.head.number, toBlock)
    await recordEvents(tx, events)
    return events
  })
}
