import { min, quote } from '../../base/index.ts'
import { atPriority } from '../../chain/index.ts'
import { catchUp, type Gate } from '../../gate/index.ts'
import { findAction, recordEvent } from '../../ledger/index.ts'
import { InputError, Refusal } from '../../model/index.ts'
import { addBreach, type Books, openBooks, type Unchecked } from './books.ts'
import { closeSteps, type Pass } from './classify.ts'
import { chargeExcess, freezeForBypass } from './consequences.ts'
import { readStretch } from './follow.ts'
import { foundEarlier, resumePass, savePass } from './last-report.ts'
import { entryOf, type Report, reportOf } from './report.ts'
import { openSession, type ReconcileOptions, type Session } from './session.ts'
import { readTrail, readTrailEnd } from './trail-reader.ts'

/** Reads up to the session's head. Gives the blocks that it had to leave unread. */
async function readToHead(session: Session, pass: Pass): Promise<Unchecked[]> {
  const { snapshot, policy } = session
  const toBlock = snapshot.head.number
  const unread = policy
    ? []
    : [{ fromBlock: pass.books.start, toBlock, reason: 'no known policy lists the tokens' }]
  while (pass.books.block < toBlock) {
    try {
      await atPriority('history', () => readStretch(session, pass))
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return [...unread, { fromBlock: pass.books.block + 1n, toBlock, reason: error.message }]
    }
  }
  return unread
}

/**
 * Compares all that the wallet has done since its first affirmation with all that the trail authorized.
 * It goes on from the last report, unless it is to be `full`.
 * It charges the excess to the budget, freezes for a bypass, and appends its report to the trail.
 *
 * @example const { status, findings, assets } = await reconcile(gate)
 */
export async function reconcile(
  gate: Gate,
  options: ReconcileOptions & { full?: boolean } = {},
): Promise<Report> {
  await catchUp(gate)
  const session = { ...(await openSession(gate)), isFull: options.full }
  const pass = await resumePass(session)
  await readTrail(session.lens, pass.books)
  const unread = await readToHead(session, pass)
  const { affirmedBlock } = session.moment
  const froze = await freezeForBypass(gate, pass.books.findings, {
    affirmedBlock,
    always: options.freeze ?? true,
  })
  const earlier = await foundEarlier(gate, pass.books)
  return gate.ledger.write(async (tx) => {
    await readTrailEnd(tx, session.lens, pass.books)
    closeSteps(pass)
    await savePass(tx, session, pass)
    const charges = await chargeExcess(tx, session, pass.books)
    for (const finding of earlier) addBreach(pass.books, finding)
    const report = { ...reportOf(pass, session, unread), charges, ...(froze && { froze }) }
    await recordEvent(tx, 'reconciliation', entryOf('all', report))
    return report
  })
}

/**
 * Reconciles the blocks since one action was checked, which is quick right after it lands. If they
 * hold a finding, the whole history is reconciled too, so that the freeze and the charge follow.
 */
export async function reconcileAction(
  gate: Gate,
  id: string,
  options: ReconcileOptions = {},
): Promise<Report> {
  await catchUp(gate)
  if (!(await gate.ledger.read((db) => findAction(db, id))))
    throw new InputError(
      'id',
      `there is no decision ${quote(id)}`,
      '`interlock audit export` lists them all.',
    )
  const session = await openSession(gate)
  const { snapshot } = session
  const all = openBooks(0n)
  await readTrail(session.lens, all)
  const checkedAt = all.steps.filter((step) => step.id === id).map(({ block }) => block)
  const start = min(snapshot.head.number, ...checkedAt) + 1n
  const mayLandSince = ({ settled, block }: Books['steps'][number]): boolean =>
    !settled || (settled.block ?? block + 1n) >= start
  const books = {
    ...openBooks(start, snapshot.authorities),
    steps: all.steps.filter(mayLandSince),
    uses: all.uses,
  }
  const pass: Pass = { books, names: session.names, matched: [], notices: [] }
  const unread = await readToHead(session, pass)
  // An earlier action that is still open may have landed before these blocks.
  pass.books.steps = pass.books.steps.filter((step) => step.id === id || step.landed)
  const report = reportOf(pass, session, unread)
  await gate.ledger.write((tx) => recordEvent(tx, 'reconciliation', { id, ...entryOf('action', report) }))
  if (report.status !== 'findings') return report
  const { charges, froze } = await reconcile(gate, options)
  return { ...report, charges, ...(froze && { froze }) }
}
