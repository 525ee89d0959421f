import { min } from '../../base/index.ts'
import {
  type Activity,
  bisectBlocks,
  ifServed,
  type Log,
  pagesOf,
  readAnchorHistory,
  readLogs,
  readPermitCounts,
  secondsPerBlock,
  viewAt,
} from '../../chain/index.ts'
import { NATIVE, type Names } from '../../model/index.ts'
import type { Books } from './books.ts'
import type { Pass } from './classify.ts'
import { readHoldings } from './examine.ts'
import { type Range, readOwnerLogs } from './owner-logs.ts'
import { type RegistryEvent, registryEventIn } from './registry-events.ts'
import type { Sight } from './sight.ts'

// Chooses the blocks worth reading, so that the cost follows the wallet's activity and not the chain's height.

/** The most blocks in one stretch, after which the caller can save its place. */
const SEARCHED_BLOCKS = 20_000n
/** The most blocks with the wallet's own steps in one stretch, when the other blocks' logs go unread. */
const OWN_BLOCKS = 200
/** Logs are worth following if one query covers this much time, or if they take no more queries than these. */
const WORTHWHILE = { secondsPerPage: 20, pages: 30, pagesForAFall: 2_000 }
/** A step that was checked this recently may still be landing. */
const LANDING_BLOCKS = 600n

/** The blocks of a stretch in which something points to the wallet, in order, and their events. */
export type Leads = {
  numbers: bigint[]
  logs: Map<bigint, Log[]>
  events: RegistryEvent[]
  /** False if only those blocks' logs were read. */
  hasAllLogs: boolean
  /** Set if a balance fell, and neither logs nor state showed where. */
  hidesAFall?: boolean
}

const ascending = (numbers: Iterable<bigint>): bigint[] => [...new Set(numbers)].sort((a, b) => Number(a - b))

/** The blocks that the ledger names. A sponsored call that reverts shows in no state and no log. */
function ownBlocks({ steps, block: after }: Books): bigint[] {
  const named = steps.flatMap(({ settled, landed }) => (landed ? [] : (settled?.block ?? [])))
  return ascending(named.filter((block) => block > after))
}

/** Whether the wallet has lost something, by no step of the gate's, in the blocks that the books have yet to read. */
function hasFallen({ isShort }: Sight, { drawnAt = 0n, block }: Books): boolean {
  return isShort || drawnAt > block
}

/** The log queries that some blocks are worth for their time alone, and no fewer than `least`. */
export async function pagesWorth({ lens }: Sight, blocks: bigint, least: number): Promise<number> {
  if (blocks <= BigInt(least)) return least
  const seconds = Number(blocks) * (await secondsPerBlock(lens.rpc))
  return Math.max(least, Math.ceil(seconds / WORTHWHILE.secondsPerPage))
}

async function mostPagesFor(sight: Sight, books: Books, blocks: bigint): Promise<number> {
  if (sight.isFull) return Number.POSITIVE_INFINITY
  return pagesWorth(sight, blocks, hasFallen(sight, books) ? WORTHWHILE.pagesForAFall : WORTHWHILE.pages)
}

/** The last block of the next stretch. */
export async function endOfStretch(sight: Sight, books: Books): Promise<bigint> {
  const [after, head] = [books.block, sight.snapshot.head.number]
  const followsLogs =
    pagesOf(sight.lens.rpc, head - after) <= (await mostPagesFor(sight, books, head - after))
  const end = min(head, followsLogs ? after + SEARCHED_BLOCKS : (ownBlocks(books)[OWN_BLOCKS] ?? head))
  // The ledger cannot name the block of a step that has yet to settle, so a long stretch stops short of it.
  const landing = books.steps.filter(({ settled, block }) => !settled && block > after + LANDING_BLOCKS)
  return min(end, ...landing.map(({ block }) => block))
}

/** The blocks in which a token's balance fell, or a permit or a signed right was used, as far as later income leaves that to be seen. */
async function findFalls({ lens }: Sight, names: Names, { fromBlock, toBlock }: Range): Promise<bigint[]> {
  const probe = async (block: bigint) => {
    const [held, signed] = await Promise.all([
      readHoldings(lens, names, block),
      readPermitCounts(viewAt(lens.rpc, block), [...names.rights.keys()], lens.wallet),
    ])
    return { block, fingerprint: JSON.stringify(signed), held }
  }
  const [first, last] = await Promise.all([probe(fromBlock - 1n), probe(toBlock)])
  const falls = await bisectBlocks(
    first,
    last,
    probe,
    (before, after) =>
      before.fingerprint !== after.fingerprint ||
      [...after.held].some(([token, { balance = 0n, permitNonce }]) => {
        const was = before.held.get(token)
        return token !== NATIVE && (balance < (was?.balance ?? 0n) || permitNonce !== was?.permitNonce)
      }),
  )
  return falls.map(({ after }) => after.block)
}

async function readRegistryEvents({ gate, snapshot }: Sight, range: Range): Promise<RegistryEvent[]> {
  const logs = await readLogs(gate.rpc, { ...range, address: Object.values(gate.registries), topics: [] })
  return (logs ?? []).flatMap((log) => registryEventIn(gate, snapshot.guardians, log))
}

/** Finds a stretch's leads. `activity` is what the node's state shows of it, if it keeps that. */
export async function findLeads(
  sight: Sight,
  { books, names }: Pass,
  range: Range,
  activity: Activity | undefined,
): Promise<Leads> {
  const isWithin = (block: bigint): boolean => block >= range.fromBlock && block <= range.toBlock
  const known = [
    ...ownBlocks(books).filter(isWithin),
    ...(activity?.changes.map(({ after }) => after.block) ?? []),
  ]
  const mostPages = await mostPagesFor(sight, books, range.toBlock - range.fromBlock + 1n)
  const all = await readOwnerLogs(sight, names, range, mostPages)
  if (all) {
    const events = await readRegistryEvents(sight, range)
    return { numbers: ascending([...known, ...all.keys()]), logs: all, events, hasAllLogs: true }
  }

  const { gate, snapshot } = sight
  const falls = activity && (await ifServed(findFalls(sight, names, range)))
  const leads: Leads = {
    numbers: ascending([...known, ...(falls ?? [])]),
    logs: new Map(),
    events: [],
    hasAllLogs: false,
    hidesAFall: !falls && hasFallen(sight, books),
  }
  const alone = (block: bigint): Range => ({ fromBlock: block, toBlock: block })
  const found = await Promise.all(leads.numbers.map((block) => readOwnerLogs(sight, names, alone(block))))
  leads.logs = new Map(found.flatMap((logs) => [...(logs ?? [])]))
  if (snapshot.affirmedBlock < range.fromBlock) return leads
  const where = { ...gate.registries, wallet: gate.sender, block: snapshot.head.number }
  const { affirmations } = await readAnchorHistory(gate.rpc, where)
  for (const block of ascending(affirmations.map((one) => one.block)).filter(isWithin))
    leads.events.push(...(await readRegistryEvents(sight, alone(block))))
  return leads
}
