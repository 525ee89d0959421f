import { setTimeout as sleep } from 'node:timers/promises'
import { toHex } from 'viem'
import { z } from 'zod'
import { min, wireAddress, wireBytes, wireQuantity, wireWord } from '../base/index.ts'
import type { LogPattern } from '../protocols/index.ts'
import { blocksIn } from './block-time.ts'
import { RpcError } from './rpc/error.ts'
import { isPruned, statedRangeOf } from './rpc/faults.ts'
import { backoffMs, type RequestOptions, type Rpc } from './rpc/rpc.ts'
import { wireCount } from './wire-fields.ts'

/** How far the nodes behind one URL are taken to lag each other, at most. */
const LAG_MARGIN_SECONDS = 30
/** Four ranges of one pattern fit a batch with their headers. */
const RANGES_AT_ONCE = 4
/** The range to fall back on when a wider one makes the node fail without saying why. */
const MODEST_RANGE = 500n
/** A node that asks for a longer wait than this fails the scan. */
const LONGEST_RETRY_AFTER_MS = 5_000
const NO_HEALTHY_BACKEND = -32011

/** Both ends are included. */
type Range = { fromBlock: bigint; toBlock: bigint }

/** What to scan for. Events that one pattern cannot cover go in `also`, at one more query for each page. */
export type LogFilter = Range & LogPattern & { also?: LogPattern }

/** All matching logs of a range of blocks, in the chain's order. */
export type LogPage = Range & { logs: Log[] }

const logSchema = z.object({
  address: wireAddress,
  topics: z.array(wireWord),
  data: wireBytes,
  blockNumber: wireQuantity,
  blockHash: wireWord,
  transactionHash: wireWord,
  logIndex: wireCount,
  removed: z.boolean().nullish(),
})

/** An event in a sealed block. */
export type Log = Omit<z.output<typeof logSchema>, 'removed'>

const rangeLimits = new WeakMap<Rpc, bigint>()

/**
 * Reads logs in pages that follow each other with no gap, so a caller can save its place after each.
 * The provider's limit on ranges is learned from its refusals and remembered for this client.
 * It stops short as soon as that limit shows that the rest would take more than `mostPages`.
 */
export async function* scanLogs(
  rpc: Rpc,
  filter: LogFilter,
  mostPages = Number.POSITIVE_INFINITY,
): AsyncGenerator<LogPage> {
  const end = filter.toBlock
  let next = filter.fromBlock
  let span = end - next + 1n
  let atOnce = 1
  if (patternsOf(filter).length === 0) {
    if (next <= end) yield { fromBlock: next, toBlock: end, logs: [] }
    return
  }
  while (next <= end) {
    if (pagesOf(rpc, end - next + 1n) > mostPages) return
    span = min(span, rangeLimits.get(rpc) ?? span)
    const margin = next + span > end ? 1n : await blocksIn(rpc, LAG_MARGIN_SECONDS)
    const reads = cut(next, end, span, atOnce).map((range) => {
      // A lagging node answers with no logs. So the first page asks for the last block's header,
      // and the pages near the end ask for their own.
      const nearEnd = range.toBlock + margin > end
      const witness = range.fromBlock === filter.fromBlock ? end : nearEnd ? range.toBlock : undefined
      return readPage(rpc, { ...filter, ...range }, witness).catch((error: unknown) => ({ ...range, error }))
    })
    const pages = await Promise.all(reads)
    const refused = pages.find((page) => 'error' in page)
    for (const page of pages) {
      if ('error' in page) break
      yield page
      next = page.toBlock + 1n
    }
    if (refused) span = narrow(rpc, refused.error, refused.toBlock - refused.fromBlock + 1n)
    // A crowded stretch of blocks says little about the rest.
    else if (atOnce > 1) span *= 2n
    atOnce = refused ? 1 : RANGES_AT_ONCE
  }
}

/** All the logs of a range, unless that would take more than `mostPages`. */
export async function readLogs(rpc: Rpc, filter: LogFilter, mostPages?: number): Promise<Log[] | undefined> {
  const pages: LogPage[] = []
  for await (const page of scanLogs(rpc, filter, mostPages)) pages.push(page)
  const reached = pages.at(-1)?.toBlock ?? filter.fromBlock - 1n
  return reached < filter.toBlock ? undefined : pages.flatMap(({ logs }) => logs)
}

/** How many queries the logs of some blocks take, as far as the node has shown its limit. */
export function pagesOf(rpc: Rpc, blocks: bigint): number {
  return Math.ceil(Number(blocks) / Number(rangeLimits.get(rpc) ?? blocks))
}

function cut(start: bigint, end: bigint, span: bigint, most: number): Range[] {
  const ranges: Range[] = []
  for (let fromBlock = start; fromBlock <= end && ranges.length < most; fromBlock += span) {
    ranges.push({ fromBlock, toBlock: min(fromBlock + span - 1n, end) })
  }
  return ranges
}

/** The span to try after this one failed. Throws the error if a smaller one cannot help. */
function narrow(rpc: Rpc, error: unknown, span: bigint): bigint {
  if (!(error instanceof RpcError) || span === 1n) throw error
  if (error.kind === 'too-large') return span / 2n
  if (error.kind === 'range') {
    const stated = statedRangeOf(error.nodeMessage)
    const limit = stated && stated < span ? stated : span / 2n
    rangeLimits.set(rpc, limit)
    return limit
  }
  const overwhelmed = error.kind === 'timeout' || error.rpcCode === NO_HEALTHY_BACKEND
  if (!overwhelmed || span <= MODEST_RANGE) throw error
  rangeLimits.set(rpc, MODEST_RANGE)
  return MODEST_RANGE
}

/** Some nodes answer for blocks they lack, so the `witness` block's header must come with the logs. */
async function readPage(rpc: Rpc, filter: LogFilter, witness: bigint | undefined): Promise<LogPage> {
  if (witness === undefined) return askLogs(rpc, filter)
  const headerSchema = z.object({ number: wireQuantity.refine((number) => number === witness) })
  let pruned = 0
  let busy: RpcError | undefined
  // The pair is retried as one: a header that comes later does not vouch for logs that came earlier.
  for (let failures = 1; ; failures++) {
    const once = { retry: false, group: {} }
    try {
      const [, page] = await Promise.all([
        rpc.request('eth_getBlockByNumber', [toHex(witness), false], headerSchema, once),
        askLogs(rpc, filter, once),
      ])
      return page
    } catch (error) {
      if (!(error instanceof RpcError)) throw error
      if (isPruned(error)) {
        // Another URL may keep them, even one that was too busy to say.
        if (++pruned < rpc.origins.length) continue
        throw busy ?? error
      }
      if (pruned > 0 && error.kind === 'rate-limited') busy = error
      if (failures >= error.tries) throw error
      if (error.retryAfterMs > LONGEST_RETRY_AFTER_MS) throw error
      await sleep(backoffMs(error, failures))
    }
  }
}

/** The patterns to ask a node for. It would read an empty list as "any address". */
function patternsOf({ address, topics, also }: LogFilter): LogPattern[] {
  return [{ address, topics }, ...(also ? [also] : [])].filter((pattern) => pattern.address?.length !== 0)
}

async function askLogs(rpc: Rpc, filter: LogFilter, options?: RequestOptions): Promise<LogPage> {
  const { fromBlock, toBlock } = filter
  const inRange = logSchema.refine(
    (log) => log.blockNumber >= fromBlock && log.blockNumber <= toBlock,
    'is outside the range asked for',
  )
  const range = { fromBlock: toHex(fromBlock), toBlock: toHex(toBlock) }
  const [first = [], second = []] = await Promise.all(
    patternsOf(filter).map((pattern) =>
      rpc.request('eth_getLogs', [{ ...pattern, ...range }], z.array(inRange), options),
    ),
  )
  const isNew = (log: Log): boolean =>
    !first.some(({ blockHash, logIndex }) => blockHash === log.blockHash && logIndex === log.logIndex)
  const logs = [...first, ...second.filter(isNew)]
    .flatMap(({ removed, ...log }) => (removed ? [] : [log]))
    .sort((a, b) => Number(a.blockNumber - b.blockNumber) || a.logIndex - b.logIndex)
  return { fromBlock, toBlock, logs }
}
