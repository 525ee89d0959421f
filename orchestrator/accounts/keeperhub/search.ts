import { type Address, toHex } from 'viem'
import { z } from 'zod'
import { min, wireQuantity, wireWord } from '../../base/index.ts'
import {
  type Block,
  bisectBlocks,
  ifServed,
  type Rpc,
  readBlock,
  type Transaction,
} from '../../chain/index.ts'
import type { Order } from '../../model/index.ts'
import { readActivity } from './nonces.ts'

/** A sponsored call that reverts moves no nonce, so all blocks are read for as long as a send usually takes to land. */
const EARLY_SECONDS = 64n
/** A look that has read blocks for this long leaves the rest to the next. */
const LOOK_MS = 3_000
/** One batch, on most nodes. */
const BLOCKS_AT_ONCE = 10n

const headerSchema = z.object({ number: wireQuantity, hash: wireWord, timestamp: wireQuantity })

type Header = z.output<typeof headerSchema>

/** The transactions since an order's block that look like it. `head` is given if the search reached it. */
export type Findings = { transactions: Transaction[]; head?: Header }

/** How far a search has come. Blocks are read one by one until one is later than `earlyUntil`. */
type Place = { reached: Header; transactions: Transaction[]; earlyUntil: bigint }

/** A search that goes on from where its last look ended, and starts over after a reorg. */
export function createSearch(
  rpc: Rpc,
  order: Order,
  matches: (transaction: Transaction) => boolean,
): () => Promise<Findings> {
  let saved: Place | undefined
  const readHeader = (tag: string) => rpc.request('eth_getBlockByNumber', [tag, false], headerSchema)

  async function resume(kept: Place | undefined): Promise<Place> {
    if (kept && (await readHeader(toHex(kept.reached.number))).hash === kept.reached.hash) return kept
    const reached = await readHeader(toHex(order.block))
    return { reached, transactions: [], earlyUntil: reached.timestamp + EARLY_SECONDS }
  }

  function advance(place: Place, blocks: readonly Block[], { number, hash, timestamp }: Header): Place {
    const found = blocks.flatMap(({ transactions }) => transactions.filter(matches))
    return { ...place, reached: { number, hash, timestamp }, transactions: [...place.transactions, ...found] }
  }

  const readBlocks = (numbers: bigint[]) => Promise.all(numbers.map((number) => readBlock(rpc, number)))

  /** Gives nothing if the node has dropped the state to bisect. */
  async function leap(place: Place, head: Header): Promise<Place | undefined> {
    const active = await ifServed(activeBlocks(rpc, order.from, place.reached.number, head.number))
    return active && advance(place, await readBlocks(active), head)
  }

  /** Gives nothing if the next blocks do not follow from the last, as after a reorg. */
  async function step(place: Place, head: Header): Promise<Place | undefined> {
    const { number, hash } = place.reached
    const blocks = await readBlocks(after(number, min(number + BLOCKS_AT_ONCE, head.number)))
    const isLinked = blocks.every(({ parentHash }, index) => parentHash === (blocks[index - 1]?.hash ?? hash))
    return isLinked ? advance(place, blocks, blocks.at(-1) as Block) : undefined
  }

  return async () => {
    const deadline = Date.now() + LOOK_MS
    const head = await readHeader('latest')
    // A backend that lags undoes nothing of what another has shown.
    if (head.number < (saved?.reached.number ?? order.block))
      return { transactions: saved?.transactions ?? [] }
    let place = await resume(saved)
    for (let mayLeap = true; place.reached.number < head.number; ) {
      const isLeaping: boolean = mayLeap && place.reached.timestamp > place.earlyUntil
      if (isLeaping) mayLeap = false
      saved = (isLeaping ? await leap(place, head) : undefined) ?? (await step(place, head))
      if (!saved) return { transactions: [] }
      place = saved
      if (Date.now() >= deadline) break
    }
    const { reached, transactions } = place
    return { transactions, head: reached.number >= head.number ? reached : undefined }
  }
}

/** Bisects for the blocks after `start`, up to `end`, in which a nonce of the wallet moved. */
async function activeBlocks(rpc: Rpc, wallet: Address, start: bigint, end: bigint): Promise<bigint[]> {
  const probe = async (block: bigint) => ({ block, fingerprint: await readActivity(rpc, wallet, block) })
  const [first, last] = await Promise.all([probe(start), probe(end)])
  return (await bisectBlocks(first, last, probe)).map(({ after }) => after.block)
}

function after(start: bigint, end: bigint): bigint[] {
  return Array.from({ length: Number(end - start) }, (_, index) => start + 1n + BigInt(index))
}
