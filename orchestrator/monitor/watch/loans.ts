import type { Address } from 'viem'
import { z } from 'zod'
import { max, storedBigint, stringify, sum } from '../../base/index.ts'
import { type Answer, type LogFilter, readLogs, timeAt, venueWords, viewAt } from '../../chain/index.ts'
import { isIndebted, readPositions } from '../../effects/index.ts'
import { bookLoss, type Db, defineNote, openSteps, stepsSettledAfter } from '../../ledger/index.ts'
import {
  formatHealth,
  formatUsd,
  type Holdings,
  ONE,
  UNLIMITED,
  type Venue,
  type Words,
  worthOf,
} from '../../model/index.ts'
import { NO_PRICES, type Policy, type Prices } from '../../policy/index.ts'
import type { Session } from '../reconcile/session.ts'
import { recordEvents, type WatchEvent } from './events.ts'

/** Below its bound, a health factor is reported again each time that it has fallen by this much more. */
const HEALTH_STEP = ONE / 10n
/** The log queries that the search for a liquidation is worth: once a loan has shrunk, and otherwise. */
const PAGES = { shrunk: 200, otherwise: 1 }

const markRecord = z.object({
  block: storedBigint,
  /** By how many steps its health is below the bound; 0 if it is not. */
  depth: z.int(),
  isIndebted: z.boolean(),
  debtUsd: storedBigint,
  shares: z.array(storedBigint),
  amounts: z.array(storedBigint),
})
type Mark = z.output<typeof markRecord>

/** Each venue as the last inspection saw it. */
const marksNote = defineNote('loans', z.record(z.string(), markRecord))

function depthOf({ limits }: Policy, holdings: Holdings | undefined): number {
  const gap = limits.minHealth - (holdings?.health ?? UNLIMITED)
  return gap > 0n ? Number(gap / HEALTH_STEP) + 1 : 0
}

/** Interest and prices move a pool's figure for a debt too, but a liquidation takes far more than a hundredth. */
function hasShrunk(before: bigint, after: bigint): boolean {
  return after < before - before / 100n
}

/** Whether the answers of two pulses show a change in a loan that calls for an inspection. */
export function haveLoansStirred(
  policy: Policy | undefined,
  last: readonly Answer[],
  now: readonly Answer[],
): boolean {
  if (!policy) return false
  const { names, places } = policy
  const [was, is] = [last, now].map((answers) =>
    venueWords(places.venues, names.wallet, answers).map(
      (words: Words, index) => places.venues[index]?.read([words], names, NO_PRICES.rateOf)[0],
    ),
  ) as [(Holdings | undefined)[], (Holdings | undefined)[]]
  return is.some((after, index) => {
    const before = was[index]
    return (
      depthOf(policy, after) !== depthOf(policy, before) ||
      String(after?.shares) !== String(before?.shares) ||
      hasShrunk(before?.debtUsd ?? 0n, after?.debtUsd ?? 0n)
    )
  })
}

/** What a venue's positions lost since a mark, in dollars, by the shares that changed. Nothing if none was taken or borrowed. */
function lossSince(mark: Mark, { positions, shares = [] }: Holdings, prices: Prices): bigint | undefined {
  const changes = positions.flatMap(({ kind, token, amount }, index) => {
    const change = shares[index] === mark.shares[index] ? 0n : amount - (mark.amounts[index] ?? 0n)
    return { token, gain: kind === 'debt' ? -change : change }
  })
  if (!changes.some(({ gain }) => gain < 0n)) return undefined
  return max(0n, -sum(changes.map(({ token, gain }) => soundWorth(prices, token, gain))))
}

function soundWorth(prices: Prices, token: Address, amount: bigint): bigint {
  return prices.faultOf(token) ? 0n : worthOf(amount, prices.rateOf(token) ?? 0n)
}

async function gateTargets(db: Db, after: bigint): Promise<Address[]> {
  const steps = [...(await openSteps(db)), ...(await stepsSettledAfter(db, after))]
  return steps.flatMap(({ plan }) => plan.calls.map(({ to }) => to))
}

/** What was taken from a venue outside the gate since a mark, in dollars. Nothing if none was. */
async function takenSince(
  gate: Session['gate'],
  { at, takings }: Venue,
  { mark, holdings, prices }: { mark: Mark; holdings: Holdings; prices: Prices },
  filter: Omit<LogFilter, 'topics'>,
): Promise<bigint | undefined> {
  if (!takings) return undefined
  const targets = await gate.ledger.read((db) => gateTargets(db, mark.block))
  if (!targets.includes(at)) return lossSince(mark, holdings, prices)
  // The gate's own calls moved the figures too, so only events tell the two apart.
  const logs = await readLogs(gate.rpc, { ...filter, topics: takings.topics(gate.wallet) }, PAGES.shrunk)
  const taken = (logs ?? [])
    .map(takings.read)
    .filter(({ caller }) => ![gate.wallet, ...targets].includes(caller))
  return taken.length > 0
    ? sum(taken.map(({ token, amount }) => soundWorth(prices, token, amount)))
    : undefined
}

/** Alerts when a loan's health is below its bound, when it is liquidated, and when a position is taken outside the gate. */
export async function reviewLoans({ gate, policy, snapshot: { head } }: Session): Promise<WatchEvent[]> {
  if (!policy?.places.venues.length) return []
  const { names, places, limits } = policy
  const now = timeAt(head.timestamp)
  const { venues, prices } = await readPositions(policy, [viewAt(gate.rpc, head)], places.venues, now)
  const earlier = (await gate.ledger.read(marksNote.read)) ?? {}
  const [marks, events, losses] = [{ ...earlier }, [] as WatchEvent[], [] as bigint[]]
  for (const {
    venue,
    states: [holdings],
  } of venues) {
    const mark = earlier[venue.key]
    if (!holdings || (mark && mark.block > head.number)) continue
    const { health, debtUsd = 0n, shares = [], positions } = holdings
    const [where, depth] = [venue.describe(names), depthOf(policy, holdings)]
    const details = {
      at: venue.at,
      health: health === undefined || health === UNLIMITED ? undefined : formatHealth(health),
    }
    const tell = (event: string, level: WatchEvent['level'], message: string, more = {}): void =>
      void events.push({ event, level, message, details: { ...details, ...more } })
    if (mark && mark.block < head.number) {
      const filter = { address: [venue.at], fromBlock: mark.block + 1n, toBlock: head.number }
      const loss = await takenSince(gate, venue, { mark, holdings, prices }, filter)
      const isOutside = loss !== undefined
      const pages = isOutside || hasShrunk(mark.debtUsd, debtUsd) ? PAGES.shrunk : PAGES.otherwise
      const topics = mark.isIndebted && venue.liquidation?.(names.wallet)
      const liquidations = (topics && (await readLogs(gate.rpc, { ...filter, topics }, pages))) || []
      for (const { transactionHash: hash, blockNumber } of liquidations)
        tell('liquidated', 'alert', `the wallet's loan at ${where} was liquidated in block ${blockNumber}`, {
          hash,
        })
      if (isOutside) losses.push(loss)
      if (isOutside && liquidations.length === 0)
        tell(
          'position-taken',
          'alert',
          `the wallet's position at ${where} was withdrawn or borrowed against outside the gate${loss > 0n ? `, for ${formatUsd(loss)}` : ''}`,
        )
    }
    if (depth > (mark?.depth ?? 0))
      tell(
        'health-low',
        'alert',
        `the health factor at ${where} is ${details.health}, below the least of ${formatHealth(limits.minHealth)}`,
      )
    if (depth === 0 && mark?.depth && health !== undefined)
      tell('health-restored', 'info', `the loan at ${where} is healthy again`)
    const amounts = positions.map(({ amount }) => amount)
    marks[venue.key] = {
      block: head.number,
      depth,
      isIndebted: isIndebted(holdings),
      debtUsd,
      shares,
      amounts,
    }
  }
  return gate.ledger.write(async (tx) => {
    // Another watcher may have reviewed the loans meanwhile, and raised these alerts.
    if (stringify((await marksNote.read(tx)) ?? {}) !== stringify(earlier)) return []
    await marksNote.save(tx, marks)
    await bookLoss(tx, sum(losses), now)
    await recordEvents(tx, events)
    return events
  })
}
