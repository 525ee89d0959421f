import { countOwnersActs } from '../../accounts/index.ts'
import { min } from '../../base/index.ts'
import {
  type Granting,
  type GrantTraces,
  ifServed,
  keepsReceipts,
  type Log,
  type LogFilter,
  type LogPage,
  type Rpc,
  RpcError,
  readGrantTraces,
  scanLogs,
  viewAt,
} from '../../chain/index.ts'
import {
  ownsNoncesBelow,
  ownsPermits,
  type Past,
  type Stretch,
  trailEvents,
  type WalletMark,
} from '../../ledger/index.ts'
import { PAYLOADS, Refusal } from '../../model/index.ts'
import type { grantEvents } from '../../protocols/index.ts'
import type { Gate } from '../wallet/index.ts'

/** The most node calls that a past from before this store is worth: under three minutes of a free plan. */
export const MAX_PAST_CALLS = 2_000
const CALLS_PER_PROBE = 3
/** The pages of logs that one step reads. */
const PAGES_PER_STEP = 9n

const UNUSED: WalletMark = { acts: 0, isOpen: false }

/** A search of the blocks up to `last`, in a node that serves the logs of `span` blocks at a time. */
export type PastSearch = {
  gate: Gate
  events: ReturnType<typeof grantEvents>
  tokens: readonly Granting[]
  last: bigint
  span: bigint
}

/** The first page of a scan. Nothing if the node will not serve it, or has dropped its logs and would not say so. */
export async function firstPage(rpc: Rpc, filter: LogFilter): Promise<LogPage | undefined> {
  try {
    const { value: page } = await scanLogs(rpc, filter).next()
    // The chain's first block has no receipts to drop.
    return (await keepsReceipts(rpc, min(filter.fromBlock || 1n, filter.toBlock))) ? page : undefined
  } catch (error) {
    if (error instanceof RpcError && !error.retryable) return undefined
    throw error
  }
}

/** A wallet with owners grants by their transactions, as a key does by its nonces. */
async function readTraces(
  { rpc, wallet, account }: Gate,
  tokens: readonly Granting[],
  block: bigint,
): Promise<GrantTraces> {
  const [traces, made] = await Promise.all([
    readGrantTraces(rpc, wallet, tokens, block),
    countOwnersActs(account.history, viewAt(rpc, block)),
  ])
  return made === undefined ? traces : { ...traces, nonce: traces.nonce + made, hasCode: false }
}

/** Where an unknown grant could lie, by the wallet's state at the head and by what the ledger explains of it. */
export async function planPast(gate: Gate, tokens: readonly Granting[], head: bigint): Promise<Past> {
  const traces = await readTraces(gate, tokens, head)
  // The ledger explains none of the owners' acts, so a grant may lie in any block.
  if (gate.account.history.allowsOutsideActs)
    return { stretches: [{ fromBlock: 0n, toBlock: head, ends: [UNUSED, markOf(traces)] }], isOwn: false }
  const [hasOwnPermits, hasOwnNonces] = await gate.ledger.read(async (db) => {
    for (const { address, permits, hasUncountedPermits } of traces.tokens)
      if (hasUncountedPermits || !(await ownsPermits(db, address, permits))) return [false, false]
    return [true, await ownsNoncesBelow(db, traces.nonce)]
  })
  if (hasOwnNonces) return { stretches: [], isOwn: true }
  const unusedAt = hasOwnPermits ? await lastSeenUnused(gate) : undefined
  return {
    stretches: [{ fromBlock: (unusedAt ?? -1n) + 1n, toBlock: head, ends: [UNUSED, markOf(traces)] }],
    isOwn: unusedAt !== undefined,
  }
}

/** The last affirmation at which the trail saw the wallet's nonce at zero. It outlasts the node's state. */
async function lastSeenUnused({ ledger }: Gate): Promise<bigint | undefined> {
  let block: bigint | undefined
  const registry = PAYLOADS.registry.pick({ epoch: true, affirmedBlock: true, nextNonce: true })
  for await (const { payload } of trailEvents(ledger, { registry })) {
    if (payload.nextNonce > 0) return block
    if (payload.epoch > 0) block = payload.affirmedBlock
  }
  return block
}

function markOf({ nonce, hasCode, tokens }: GrantTraces): WalletMark {
  return {
    acts: tokens.reduce((acts, { permits }) => acts + permits, nonce),
    isOpen: hasCode || tokens.some((token) => token.isOpenToPermit2 || token.hasUncountedPermits),
  }
}

function pagesIn({ last, span }: PastSearch, { fromBlock, toBlock }: Stretch): number {
  return Math.max(0, Math.ceil(Number(min(toBlock, last) - fromBlock + 1n) / Number(span)))
}

/** About how many calls it takes to halve a stretch down to the pages in which the wallet acted. */
function callsToHalve(search: PastSearch, stretch: Stretch): number {
  if (!stretch.ends) return Number.POSITIVE_INFINITY
  const [before, after] = stretch.ends
  const acts = Math.abs(after.acts - before.acts) || Number(before.isOpen !== after.isOpen)
  if (acts === 0) return after.isOpen ? Number.POSITIVE_INFINITY : 0
  return acts * (1 + CALLS_PER_PROBE * Math.log2(1 + pagesIn(search, stretch) / acts))
}

function callsFor(search: PastSearch, stretch: Stretch): number {
  return Math.min(pagesIn(search, stretch), callsToHalve(search, stretch))
}

function callsLeft(search: PastSearch, { stretches }: Past): number {
  return stretches.reduce((calls, stretch) => calls + callsFor(search, stretch), 0)
}

/** Halves one stretch, or else reads some logs. It refuses a past that is out of the node's reach. */
export async function stepThrough(search: PastSearch, past: Past): Promise<{ past: Past; logs: Log[] }> {
  assertInReach(search, past)
  const stretches = past.stretches.filter((stretch) => callsFor(search, stretch) > 0)
  // All halving comes first, since it is what shows the true cost.
  const long = stretches.find((stretch) => callsToHalve(search, stretch) < pagesIn(search, stretch))
  if (long) {
    const halves = await halve(search, long)
    const next = { ...past, stretches: stretches.flatMap((stretch) => (stretch === long ? halves : stretch)) }
    assertInReach(search, next)
    return { past: next, logs: [] }
  }
  const [first, ...rest] = stretches
  if (!first) return { past: { ...past, stretches }, logs: [] }
  const toBlock = min(first.toBlock, search.last, first.fromBlock + PAGES_PER_STEP * search.span - 1n)
  const logs: Log[] = []
  try {
    for await (const page of scanLogs(search.gate.rpc, {
      ...search.events,
      fromBlock: first.fromBlock,
      toBlock,
    }))
      logs.push(...page.logs)
  } catch (error) {
    if (error instanceof RpcError && !error.retryable) throw pastUnknown(error.message)
    throw error
  }
  const unread = { fromBlock: toBlock + 1n, toBlock: first.toBlock }
  return { past: { ...past, stretches: pagesIn(search, unread) > 0 ? [unread, ...rest] : rest }, logs }
}

async function halve(
  { gate, tokens }: PastSearch,
  { fromBlock, toBlock, ends }: Stretch,
): Promise<Stretch[]> {
  const middle = (fromBlock + toBlock) / 2n
  const traces = await ifServed(readTraces(gate, tokens, middle))
  if (!traces || !ends) return [{ fromBlock, toBlock }]
  return [
    { fromBlock, toBlock: middle, ends: [ends[0], markOf(traces)] },
    { fromBlock: middle + 1n, toBlock, ends: [markOf(traces), ends[1]] },
  ]
}

function assertInReach(search: PastSearch, past: Past): void {
  const calls = Math.ceil(callsLeft(search, past))
  if (!past.isOwn && calls > MAX_PAST_CALLS)
    throw pastUnknown(`this node would need about ${calls} calls to show it`)
}

/** The refusal of a wallet whose old allowances cannot be found. */
export function pastUnknown(why: string): Refusal {
  return new Refusal(
    'PAST_UNKNOWN',
    `the wallet has a past that may hold approvals, and "scanFromBlock" does not say where it starts: ${why}`,
    {
      hint: 'Run `interlock status` once with a node that serves logs over wide ranges. Or the owner sets "scanFromBlock" in interlock.json, to a block before which no approval that still stands was given.',
    },
  )
}
