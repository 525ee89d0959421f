import type { Address, Hex } from 'viem'
import type { Lens } from '../../accounts/index.ts'
import { toJson } from '../../base/index.ts'
import { formatAmount, type Names, nameOf, type TrailPayload } from '../../model/index.ts'
import { type Books, type Finding, type OpenStep, tally, type Unchecked } from './books.ts'
import type { Matched, Notice, Pass } from './classify.ts'

/** A value as JSON holds it: bigints are decimal strings. */
type Plain<T> = T extends bigint ? string : T extends string ? T : { [key in keyof T]: Plain<T[key]> }

/** Authorized against actual, as plain JSON. */
export type Report = Plain<{
  /** `acknowledged` if the owner has affirmed the wallet since every finding and unchecked range. */
  status: 'clean' | 'acknowledged' | 'unchecked' | 'findings'
  fromBlock: bigint
  toBlock: bigint
  /** What left of each asset, fees apart. `drawn` is the part of `actual` that spenders took. */
  assets: {
    asset: string
    token: Address
    authorized: string
    actual: string
    drawn: string
    baseUnits: { authorized: bigint; actual: bigint; drawn: bigint }
  }[]
  findings: (Finding & { acknowledged: boolean })[]
  matched: Matched[]
  notices: Notice[]
  inFlight: { id: string; step: number }[]
  unchecked: Unchecked[]
  /** What this run added to the budget's meters. */
  charges: { token: Address; amount: bigint; to: Address; rules: string[] }[]
  /** Set if this run froze the wallet. `hash` is the guardian's transaction. */
  froze?: { reason: string; hash?: Hex; problem?: string }
}>

/** When the chain was read in milliseconds, and the block of the affirmation in force. */
export type Moment = { takenAt: number; affirmedBlock: bigint }

/** The wallet whose books are judged, and when its chain was read. */
type Viewpoint = { lens: Lens; moment: Moment }

/** What is wrong with a step that the blocks read so far do not hold. It may yet land, so this is never stored. */
function judgeAbsent(books: Books, step: OpenStep, { lens, moment }: Viewpoint): Finding | undefined {
  const { id, position, settled, block } = step
  if (step.landed || step.attempts.length === 0 || (settled?.block ?? block) > books.block) return undefined
  // What was reported after the head was read may be in a later block.
  const reported = step.reported && step.reported.at < moment.takenAt ? step.reported : undefined
  const facts = { id, step: position, hash: settled?.hash ?? reported?.hash, block, losses: [] }
  const liar = settled?.state === 'landed' ? 'the ledger' : reported?.status === 'completed' && 'the executor'
  if (liar) {
    const reason = `${liar} reported a success, and the chain holds no such call`
    return { class: 'falsely-reported-completed', ...facts, reason }
  }
  const isGivenUp = settled ? !lens.history.wasTurnedDown(settled.code) : reported?.status === 'failed'
  const reason = 'it was authorized and sent, is reported to have ended, and is not on chain'
  return isGivenUp ? { class: 'missing', ...facts, reason } : undefined
}

/** Everything on which the chain and the trail disagree, as the books stand. */
export function findingsOf(books: Books, viewpoint: Viewpoint): Finding[] {
  return [...books.findings, ...books.steps.flatMap((step) => judgeAbsent(books, step, viewpoint) ?? [])]
}

/** Identifies a finding from one pass to the next. */
export function findingKey(finding: Finding): string {
  return [finding.class, finding.hash ?? finding.id ?? finding.block, finding.reason].join(' ')
}

function assetsOf(names: Names, books: Books, absent: OpenStep[]): unknown[] {
  const counted = { ...books, totals: structuredClone(books.totals) }
  for (const { bounds } of absent) tally(counted, bounds.outflows, 'authorized')
  return Object.entries(counted.totals).flatMap(([key, { authorized, actual, drawn }]) => {
    const token = key as Address
    const show = (amount: bigint): string => formatAmount(names, token, amount)
    const figures = { authorized: show(authorized), actual: show(actual), drawn: show(drawn) }
    const baseUnits = { authorized, actual, drawn }
    return authorized + actual === 0n ? [] : [{ asset: nameOf(names, token), token, ...figures, baseUnits }]
  })
}

/** Writes up a pass. `unread` are blocks that it could not reach. */
export function reportOf(
  { books, names, matched, notices }: Pass,
  viewpoint: Viewpoint,
  unread: Unchecked[],
): Report {
  const isPast = (block: bigint): boolean => block <= viewpoint.moment.affirmedBlock
  // An absent step is dated by the block that it was checked at. It was sent later, so it counts from the next.
  const findings = findingsOf(books, viewpoint).map((finding) => ({
    ...finding,
    acknowledged: isPast(finding.block + (books.findings.includes(finding) ? 0n : 1n)),
  }))
  const unchecked = [...books.unchecked, ...unread]
  const absent = books.steps.filter((step) => judgeAbsent(books, step, viewpoint))
  const isOpen = (step: OpenStep): boolean =>
    !absent.includes(step) && (!step.settled || (step.settled.block ?? 0n) > books.block)
  const status = findings.some(({ acknowledged }) => !acknowledged)
    ? 'findings'
    : unread.length > 0 || unchecked.some(({ toBlock }) => !isPast(toBlock))
      ? 'unchecked'
      : findings.length + unchecked.length > 0
        ? 'acknowledged'
        : 'clean'
  return toJson({
    status,
    fromBlock: books.start,
    toBlock: books.block,
    assets: assetsOf(names, books, absent),
    findings,
    matched,
    notices,
    inFlight: books.steps.filter(isOpen).map(({ id, position }) => ({ id, step: position })),
    unchecked,
    charges: [],
  }) as Report
}

/** How many items of each list go into the trail. */
const LISTED = 100

/** A report as the trail keeps it: matches are counted, and long lists are cut to their newest. */
export function entryOf(scope: string, report: Report): TrailPayload<'reconciliation'> {
  const { matched, findings, notices, inFlight, unchecked, charges, ...rest } = report
  const lists = Object.entries({ matched, inFlight, findings, notices, unchecked })
  return {
    scope,
    ...rest,
    findings: findings.slice(-LISTED),
    notices: notices.slice(-LISTED),
    unchecked: unchecked.slice(-LISTED),
    counts: Object.fromEntries(lists.map(([name, list]) => [name, list.length])),
    charges: charges.map((charge) => ({ ...charge, amount: BigInt(charge.amount) })),
  }
}
