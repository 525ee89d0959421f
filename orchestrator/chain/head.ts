import { type Address, toHex } from 'viem'
import { z } from 'zod'
import { max, wireAddress, wireQuantity, wireWord } from '../base/index.ts'
import { RpcError } from './rpc/error.ts'
import type { RequestOptions, Rpc } from './rpc/rpc.ts'

/** A head further than this from the clock may be that of a chain which mines only on demand. */
const IDLE_SECONDS = 5
/** How much later than the newest block the present can be on a healthy chain. */
const BLOCK_GAP_SECONDS = 15
const TIMESTAMPS_KEPT = 10_000

const HEADS_KEPT = 64

/** The last heads that were read, with their own timestamps. */
const lastHeads = new WeakMap<Rpc, Head[]>()
const devNodes = new WeakMap<Rpc, boolean>()
/** When each timestamp was last read as the newest, by a timer that no setting of the clock moves. */
const readAt = new Map<bigint, number>()

/** A header as a node gives it. */
export const headerSchema = z.object({
  number: wireQuantity,
  hash: wireWord,
  parentHash: wireWord,
  timestamp: wireQuantity,
})

/** What names a sealed block and places it on its branch. */
export type Header = z.output<typeof headerSchema>

const headSchema = headerSchema.extend({
  baseFeePerGas: wireQuantity,
  gasLimit: wireQuantity,
  miner: wireAddress,
  mixHash: wireWord,
})

/** The newest sealed block. On a development chain that has been idle, its time is what the next block would get. */
export type Head = z.output<typeof headSchema>

/** Reads the newest sealed block's header. */
export async function readHead(rpc: Rpc): Promise<Head> {
  const sealed = await rpc.request('eth_getBlockByNumber', ['latest', false], headSchema)
  const head = { ...sealed, timestamp: await presentOf(rpc, sealed) }
  lastHeads.set(rpc, [sealed, ...(lastHeads.get(rpc) ?? []).slice(0, HEADS_KEPT - 1)])
  if (readAt.size >= TIMESTAMPS_KEPT) readAt.delete(readAt.keys().next().value as bigint)
  readAt.set(head.timestamp, performance.now())
  return head
}

/** A development chain's time runs on between blocks, and shows in its pending one. */
async function presentOf(rpc: Rpc, { timestamp }: Head): Promise<bigint> {
  if (Math.abs(Date.now() / 1000 - Number(timestamp)) <= IDLE_SECONDS) return timestamp
  if (!(devNodes.get(rpc) ?? (await isDevNode(rpc)))) return timestamp
  const schema = z.object({ timestamp: wireQuantity }).nullable()
  const pending = await rpc.request('eth_getBlockByNumber', ['pending', false], schema)
  return max(timestamp, pending?.timestamp ?? 0n)
}

/** The head that was last read from a node, or the last one with some number. */
export function lastHead(rpc: Rpc, number?: bigint): Head | undefined {
  return lastHeads.get(rpc)?.find((head) => head.number === (number ?? head.number))
}

/** The block that the node has at a height. A node that lacks it is lagging, and is asked again. */
export function readHeader(rpc: Rpc, number: bigint, options?: RequestOptions): Promise<Header> {
  const schema = headerSchema.refine((header) => header.number === number, 'is another block')
  return rpc.request('eth_getBlockByNumber', [toHex(number), false], schema, options)
}

/** Whether a reorg has put another block in a head's place. */
export async function wasReplaced(rpc: Rpc, head: Head): Promise<boolean> {
  const now = await rpc.request('eth_getBlockByNumber', [toHex(head.number), false], headSchema.nullable())
  return now?.hash !== head.hash
}

/** An account's nonce at the end of a block. */
export async function readNonce(
  rpc: Rpc,
  address: Address,
  block: bigint | 'latest' | 'pending',
): Promise<number> {
  const tag = typeof block === 'bigint' ? toHex(block) : block
  return Number(await rpc.request('eth_getTransactionCount', [address, tag], wireQuantity))
}

/** Whether the node is a development chain, which mines on demand and holds nothing of value. */
export async function isDevNode(rpc: Rpc): Promise<boolean> {
  try {
    const isDev = /^(anvil|hardhat)/i.test(await rpc.request('web3_clientVersion', [], z.string()))
    devNodes.set(rpc, isDev)
    return isDev
  } catch (error) {
    if (!(error instanceof RpcError)) throw error
    if (!error.retryable) devNodes.set(rpc, false)
    return false
  }
}

/**
 * The chain's time in seconds, by which budgets and expiries go: a head's timestamp, and what has passed since
 * that head was read. The machine's clock stands in only where no head has been read yet.
 */
export function timeAt(blockTimestamp = 0n): number {
  if (blockTimestamp === 0n) return Math.floor(Date.now() / 1000)
  const now = performance.now()
  return Number(blockTimestamp) + Math.floor((now - (readAt.get(blockTimestamp) ?? now)) / 1000)
}

/** The present, to compare with a caller's deadline: the clock's time, as far as the chain bears it out. */
export function clockNear(blockTimestamp: bigint): number {
  const chainTime = timeAt(blockTimestamp)
  return Math.min(Math.max(Math.floor(Date.now() / 1000), chainTime), chainTime + BLOCK_GAP_SECONDS)
}
