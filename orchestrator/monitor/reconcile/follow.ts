import { zeroAddress } from 'viem'
import { min } from '../../base/index.ts'
import {
  type Activity,
  type Block,
  type Change,
  findActivity,
  findLastDropped,
  ifServed,
  type Log,
  REORG_SECONDS,
  RpcError,
  readBlock,
  readHeader,
  readNonce,
  walkNonces,
} from '../../chain/index.ts'
import { recordSearch } from '../../ledger/index.ts'
import { grantKey, Refusal } from '../../model/index.ts'
import { grantIn } from '../../protocols/index.ts'
import { addBreach, addUnchecked, type Books, HISTORY_GONE, LOGS_UNREAD } from './books.ts'
import { classifyActs, classifyDelegations, closeSteps, type Pass } from './classify.ts'
import { examineBlock } from './examine.ts'
import { endOfStretch, findLeads, type Leads } from './leads.ts'
import { classifyOutside } from './outside.ts'
import { passOverDropped } from './pass-over.ts'
import { authoritiesIn, type RegistryEvent } from './registry-events.ts'
import type { Sight } from './sight.ts'

/** The most blocks that are read one by one, where the node has no state to search. */
const READ_BLOCKS = 600n
const BLOCKS_AT_ONCE = 10
const FALL_UNREAD =
  'a balance fell by more than the gate sent, and this node would take too long to show who took it. `interlock reconcile --full` finds out'

/** How a stretch's blocks are chosen: by the node's state, by their leads alone, or every one. */
type Reading = Activity | 'leads' | 'all'

type Stretch = Leads & {
  changes: Map<bigint, Change>
  /** Whether the wallet may have code, as far as the blocks have been read. */
  isDelegated: boolean
}

/** Holds the wallet's nonce at the end of a block against what its transactions and delegations explain. */
function accountForNonces(
  { isBehind, snapshot }: Sight,
  books: Books,
  block: bigint,
  explained: number | undefined,
  actual: number,
): void {
  const { nonceSeenAt } = books
  Object.assign(books, { nonce: actual, nonceSeenAt: undefined })
  if (explained === undefined || actual <= explained) return
  const reason = `the wallet's nonce rose to ${actual}, and its transactions and delegations explain only ${explained}`
  // It may lie in a block that was passed over, and which the owner has affirmed since.
  if (nonceSeenAt !== undefined) {
    const unread = `${reason}; \`interlock reconcile --full\` finds the others`
    addUnchecked(books, { fromBlock: nonceSeenAt + 1n, toBlock: block, reason: unread })
  }
  if (nonceSeenAt === undefined || (isBehind && block > snapshot.affirmedBlock))
    addBreach(books, { class: 'unauthorized', block, reason, losses: [] })
}

async function readBlocks(
  sight: Sight,
  pass: Pass,
  stretch: Stretch,
  numbers: bigint[],
  skips: boolean,
): Promise<void> {
  const { lens } = sight
  const { books } = pass
  const walk = async (block: Block) => {
    const change = stretch.changes.get(block.number)
    const opening = change?.before.nonce ?? books.nonce
    const { nonce, used, delegations } = await walkNonces({ ...lens, wallet: lens.sender }, block, opening)
    books.nonce = nonce
    const explained = opening === undefined ? undefined : opening + used
    const closing = change?.after.nonce ?? nonce
    if (closing !== undefined && (used > 0 || change))
      accountForNonces(sight, books, block.number, explained, closing)
    if (skips) books.nonceSeenAt ??= block.number
    const isDelegated = stretch.isDelegated || delegations.length > 0 || change?.after.hasCode === true
    stretch.isDelegated = change ? change.after.hasCode : isDelegated
    const logs = stretch.logs.get(block.number) ?? []
    return { block, logs, isDelegated, hasChanged: change !== undefined, delegations }
  }
  const walked = []
  for (const block of await Promise.all(numbers.map((number) => readBlock(lens.rpc, number))))
    walked.push(await walk(block))
  const examined = await Promise.all(
    walked.map((found) => examineBlock(lens, pass.names, found, sight.grants)),
  )
  for (const [index, one] of examined.entries()) {
    affirmUpTo(sight, books, stretch.events, one.number)
    classifyActs(pass, one)
    classifyDelegations(pass, walked[index]?.delegations ?? [], one.number)
    classifyOutside(pass, one, sight.grants)
  }
}

function affirmUpTo({ snapshot }: Sight, books: Books, events: RegistryEvent[], block: bigint): void {
  const last = events.findLast((event) => event.block <= block && authoritiesIn(event))
  // The node may have dropped the event of the affirmation in force.
  const inForce = snapshot.affirmedBlock <= block ? snapshot.authorities : undefined
  books.authorities = inForce ?? (last && authoritiesIn(last)) ?? books.authorities
}

/** Reads the next stretch of blocks into the books, and gives the registries' events in it. If it throws, they are as they were. */
export async function readStretch(sight: Sight, pass: Pass): Promise<RegistryEvent[]> {
  const next = copyOf(pass)
  try {
    const events = await readCheapest(sight, next)
    Object.assign(pass, next)
    return events
  } catch (error) {
    const mayBeDropped = error instanceof RpcError && ['unsupported', 'lagging'].includes(error.kind)
    if (!mayBeDropped || !(await passOverDropped(sight, pass.books))) throw error
    closeSteps(pass)
    return []
  }
}

async function readCheapest(sight: Sight, pass: Pass): Promise<RegistryEvent[]> {
  const { lens, snapshot, isFull } = sight
  const after = pass.books.block
  const last = await endOfStretch(sight, pass.books)
  const activity = await findActivity(lens.rpc, {
    account: lens.sender,
    slot: lens.history.relaySlot,
    after,
    last,
  })
  if (activity) return readThrough(sight, pass, last, activity)
  const readAll = (): Promise<RegistryEvent[]> =>
    readThrough(sight, pass, min(last, after + READ_BLOCKS), 'all')
  if (isFull) return readAll()
  if (snapshot.head.number - after > READ_BLOCKS) return readThrough(sight, pass, last, 'leads')
  // A wallet with no code acts only by its nonce. If the leads explain that, the other blocks hold nothing.
  if (mayBeDelegated(sight, pass.books, []) || pass.books.nonce === undefined) return readAll()
  const trial = copyOf(pass)
  const events = await readThrough(sight, trial, last, 'leads')
  const doubts = ({ unchecked }: Books): number =>
    unchecked.filter(({ reason }) => reason !== LOGS_UNREAD).length
  if (trial.books.nonceSeenAt !== undefined || doubts(trial.books) > doubts(pass.books)) return readAll()
  Object.assign(pass, trial)
  return events
}

/** A copy of a pass, which can be changed and then thrown away. */
function copyOf({ names, ...rest }: Pass): Pass {
  return { ...structuredClone(rest), names }
}

function mayBeDelegated({ snapshot }: Sight, books: Books, events: RegistryEvent[]): boolean {
  const affirmed = events.flatMap((event) => authoritiesIn(event) ?? [])
  return [snapshot.authority, ...books.authorities, ...affirmed].some(
    (authority) => authority !== zeroAddress,
  )
}

async function readThrough(
  sight: Sight,
  pass: Pass,
  toBlock: bigint,
  reading: Reading,
): Promise<RegistryEvent[]> {
  const { gate, lens, snapshot } = sight
  const { books } = pass
  const after = books.block
  const range = { fromBlock: after + 1n, toBlock }
  const activity = typeof reading === 'object' ? reading : undefined
  const end = await readHeader(lens.rpc, toBlock)
  // This comes early, since the node may drop the block while the rest are read.
  const first = await readHeader(lens.rpc, after)
  const leads = await findLeads(sight, pass, range, activity)
  const changes = new Map(activity?.changes.map((change) => [change.after.block, change]))
  const isDelegated = activity?.opening.hasCode ?? mayBeDelegated(sight, books, leads.events)
  const stretch = { ...leads, changes, isDelegated }
  if (activity) accountForNonces(sight, books, after, books.nonce, activity.opening.nonce)
  if (reading === 'leads') books.nonceSeenAt ??= after
  const numbers =
    reading === 'all'
      ? Array.from({ length: Number(toBlock - after) }, (_, index) => after + 1n + BigInt(index))
      : leads.numbers
  for (let at = 0; at < numbers.length; at += BLOCKS_AT_ONCE) {
    const some = numbers.slice(at, at + BLOCKS_AT_ONCE)
    await readBlocks(sight, pass, stretch, some, reading === 'leads')
    const done = (some.at(-1) ?? after) - books.start + 1n
    if (reading === 'all')
      gate.onProgress?.({ task: 'Reading every block', done, total: snapshot.head.number - books.start + 1n })
  }
  if (!activity) {
    const nonce =
      toBlock === snapshot.head.number
        ? snapshot.nonce
        : await ifServed(readNonce(lens.rpc, lens.sender, toBlock))
    if (nonce !== undefined) accountForNonces(sight, books, toBlock, books.nonce, nonce)
    const reason =
      'the node keeps no state for them, so ether that the delegate moved for a contract would not show'
    if (stretch.isDelegated) addUnchecked(books, { ...range, reason })
  }
  if (leads.hidesAFall) addUnchecked(books, { ...range, reason: FALL_UNREAD })
  if (!leads.hasAllLogs) addUnchecked(books, { ...range, reason: LOGS_UNREAD })
  else if (snapshot.head.timestamp - first.timestamp > REORG_SECONDS) {
    const dropped = await findLastDropped(lens.rpc, range.fromBlock, toBlock)
    if (dropped !== undefined) addUnchecked(books, { ...range, toBlock: dropped, reason: HISTORY_GONE })
  }
  const last = await readHeader(lens.rpc, toBlock)
  if ((books.hash ?? first.hash) !== first.hash || last.hash !== end.hash)
    throw new Refusal('REORG', `a reorg replaced blocks while ${after + 1n} to ${toBlock} were read`, {
      retryable: true,
    })
  await markUnknownGrants(sight, [...leads.logs.values()].flat())
  affirmUpTo(sight, books, leads.events, toBlock)
  closeSteps(pass)
  books.uses = books.uses.filter(({ deadline }) => deadline >= end.timestamp)
  Object.assign(books, { block: toBlock, hash: end.hash })
  return leads.events
}

/** The gate does not search the logs for a grant that was made around it, so it is told of each one. */
async function markUnknownGrants({ gate, grants }: Sight, logs: Log[]): Promise<void> {
  const known = new Set(grants.map(grantKey))
  const unknown = logs.filter((log) => {
    const announced = grantIn(log, gate.wallet)
    return announced?.stands && !known.has(grantKey(announced.grant))
  })
  if (unknown.length === 0) return
  await gate.ledger.write((tx) => recordSearch(tx, gate.wallet, unknown))
}
