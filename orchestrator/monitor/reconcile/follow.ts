import { pad, zeroAddress } from 'viem'
import type { Lens } from '../../accounts/index.ts'
import { min } from '../../base/index.ts'
import {
  type Block,
  type Change,
  findActivity,
  ifServed,
  type Log,
  type LogFilter,
  type Rpc,
  readBlock,
  readHeader,
  readNonce,
  type Snapshot,
  scanLogs,
  walkNonces,
} from '../../chain/index.ts'
import type { Gate } from '../../gate/index.ts'
import { type Grant, NATIVE, PERMIT2, Refusal } from '../../model/index.ts'
import {
  AUTHORIZATION_USED,
  GRANT_TOPICS,
  grantIn,
  TRANSFER_TOPICS,
  transfersIn,
} from '../../protocols/index.ts'
import { addBreach, addUnchecked, type Books } from './books.ts'
import { classifyActs, classifyDelegations, closeSteps, type Pass } from './classify.ts'
import { examineBlock } from './examine.ts'
import { classifyOutside } from './outside.ts'
import { authoritiesIn, type RegistryEvent, registryEventIn } from './registry-events.ts'

/** The most blocks in one stretch, after which the caller can save its place. */
const SEARCHED_BLOCKS = 20_000n
/** The same where the node has no state to search, and every block is read. */
const READ_BLOCKS = 500n
const BLOCKS_AT_ONCE = 10

/** What a pass works from. `grants` are all that the ledger has ever known to stand. */
export type Sight = { gate: Gate; lens: Lens; snapshot: Snapshot; grants: readonly Grant[] }

type Range = Pick<LogFilter, 'fromBlock' | 'toBlock'>

async function readLogs(rpc: Rpc, filter: LogFilter): Promise<Log[]> {
  const pages: Log[][] = []
  for await (const { logs } of scanLogs(rpc, filter)) pages.push(logs)
  return pages.flat()
}

/** The events in which a token that matters names the wallet as owner, by block. */
async function readOwnerLogs(
  { lens, grants }: Sight,
  { names }: Pass,
  range: Range,
): Promise<Map<bigint, Log[]>> {
  const { rpc, wallet } = lens
  const { transfer, single, batch } = TRANSFER_TOPICS
  const address = [...new Set([PERMIT2, ...names.tokens.keys(), ...grants.map(({ token }) => token)])].filter(
    (token) => token !== NATIVE,
  )
  const multi = [...names.tokens.values()].filter(({ standard }) => standard === 'erc1155')
  const kinds = [transfer, AUTHORIZATION_USED, ...Object.values(GRANT_TOPICS)]
  const logs = [
    ...(await readLogs(rpc, { ...range, address, topics: [kinds, pad(wallet)] })),
    ...(await readLogs(rpc, {
      ...range,
      address: multi.map((token) => token.address),
      topics: [[single, batch], null, pad(wallet)],
    })),
  ]
  // Anyone can make a real token announce that the wallet sent nothing.
  const isTelling = (log: Log): boolean =>
    log.topics[0] === AUTHORIZATION_USED ||
    grantIn(log, wallet)?.stands === true ||
    transfersIn(log).some(({ amount }) => amount > 0n)
  const byBlock = new Map(logs.filter(isTelling).map(({ blockNumber }): [bigint, Log[]] => [blockNumber, []]))
  for (const log of logs) byBlock.get(log.blockNumber)?.push(log)
  return byBlock
}

function accountForNonces(books: Books, block: bigint, explained: number | undefined, actual: number): void {
  books.nonce = actual
  if (explained === undefined || actual <= explained) return
  const reason = `the wallet's nonce rose to ${actual}, and its transactions and delegations explain only ${explained}`
  addBreach(books, { class: 'unauthorized', block, reason, losses: [] })
}

type Stretch = {
  changes: Map<bigint, Change>
  logs: Map<bigint, Log[]>
  events: RegistryEvent[]
  /** Whether the wallet may have code, as far as the blocks have been read. */
  isDelegated: boolean
}

async function readBlocks(sight: Sight, pass: Pass, stretch: Stretch, numbers: bigint[]): Promise<void> {
  const { lens } = sight
  const { books } = pass
  const walk = async (block: Block) => {
    const change = stretch.changes.get(block.number)
    const opening = change?.before.nonce ?? books.nonce
    const { nonce, used, delegations } = await walkNonces(lens, block, opening)
    books.nonce = nonce
    const explained = opening === undefined ? undefined : opening + used
    const closing = change?.after.nonce ?? nonce
    if (closing !== undefined) accountForNonces(books, block.number, explained, closing)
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
    affirmUpTo(books, stretch.events, one.number)
    classifyActs(pass, one)
    classifyDelegations(pass, walked[index]?.delegations ?? [], one.number)
    classifyOutside(pass, one, sight.grants)
  }
}

function affirmUpTo(books: Books, events: RegistryEvent[], block: bigint): void {
  const last = events.findLast((event) => event.block <= block && authoritiesIn(event))
  books.authorities = (last && authoritiesIn(last)) ?? books.authorities
}

/**
 * Reads the next stretch of blocks into the books, and gives the registries' events in it.
 * If it throws, the books are half written and must be dropped.
 */
export async function readStretch(sight: Sight, pass: Pass): Promise<RegistryEvent[]> {
  const { gate, lens, snapshot } = sight
  const { rpc, wallet } = lens
  const { books } = pass
  const [after, head] = [books.block, snapshot.head.number]
  const widest = await readHeader(rpc, min(head, after + SEARCHED_BLOCKS))
  const query = { account: wallet, slot: lens.history.relaySlot, after, last: widest.number }
  const activity = await findActivity(rpc, query)
  const end = activity ? widest : await readHeader(rpc, min(head, after + READ_BLOCKS))
  const range = { fromBlock: after + 1n, toBlock: end.number }
  const logs = await readOwnerLogs(sight, pass, range)
  const registryLogs = await readLogs(rpc, { ...range, address: Object.values(gate.registries), topics: [] })
  const events = registryLogs.flatMap((log) => registryEventIn(gate, snapshot.guardians, log))
  const changes = new Map(activity?.changes.map((change) => [change.after.block, change]))
  const possible = [
    snapshot.authority,
    ...books.authorities,
    ...events.flatMap((event) => authoritiesIn(event) ?? []),
  ]
  const isDelegated = activity?.opening.hasCode ?? possible.some((authority) => authority !== zeroAddress)
  const stretch = { changes, logs, events, isDelegated }
  books.nonce = activity?.opening.nonce ?? books.nonce

  // A sponsored call that reverts changes nothing, so the blocks that the ledger names are read too.
  const pointedAt = books.steps.flatMap(({ settled, landed }) => (landed ? [] : (settled?.block ?? [])))
  const numbers = activity
    ? [...new Set([...changes.keys(), ...logs.keys(), ...pointedAt])]
        .filter((number) => number > after && number <= end.number)
        .sort((a, b) => Number(a - b))
    : Array.from({ length: Number(end.number - after) }, (_, index) => after + 1n + BigInt(index))
  for (let at = 0; at < numbers.length; at += BLOCKS_AT_ONCE) {
    const some = numbers.slice(at, at + BLOCKS_AT_ONCE)
    await readBlocks(sight, pass, stretch, some)
    const done = (some.at(-1) ?? after) - books.start + 1n
    if (!activity) gate.onProgress?.({ task: 'Reading every block', done, total: head - books.start + 1n })
  }
  if (!activity) await closeBlindStretch(sight, books, range, stretch.isDelegated)

  const [first, last] = await Promise.all([readHeader(rpc, after), readHeader(rpc, end.number)])
  if ((books.hash ?? first.hash) !== first.hash || last.hash !== end.hash)
    throw new Refusal('REORG', `a reorg replaced blocks while ${after + 1n} to ${end.number} were read`, {
      retryable: true,
    })
  affirmUpTo(books, events, end.number)
  closeSteps(pass)
  books.uses = books.uses.filter(({ deadline }) => deadline >= end.timestamp)
  Object.assign(books, { block: end.number, hash: end.hash })
  return events
}

async function closeBlindStretch({ lens }: Sight, books: Books, range: Range, isDelegated: boolean) {
  const nonce = await ifServed(readNonce(lens.rpc, lens.wallet, range.toBlock))
  if (nonce !== undefined) accountForNonces(books, range.toBlock, books.nonce, nonce)
  const reason =
    'the node keeps no state for them, so ether that the delegate moved for a contract would not show'
  if (isDelegated) addUnchecked(books, { ...range, reason })
}
