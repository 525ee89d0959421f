import { type Address, type Hex, toHex } from 'viem'
import { z } from 'zod'
import { wireQuantity, wireWord } from '../../base/index.ts'
import { type Rpc, readBlock, type Transaction } from '../../chain/index.ts'
import type { Order } from '../../model/index.ts'
import { readActivity } from './nonces.ts'

/** A sponsored call that reverts moves no nonce, so the blocks in which a send usually lands are all read. */
const EARLY_BLOCKS = 32n
/** The most blocks one look reads in full, on a node that has dropped the state to bisect. */
const BLOCKS_PER_LOOK = 128n

const headerSchema = z.object({ number: wireQuantity, hash: wireWord, timestamp: wireQuantity })

/** The transactions since an order's block that look like it. `head` is given if the search reached it. */
export type Findings = { transactions: Transaction[]; head?: z.output<typeof headerSchema> }

/** A search that goes on from where its last look ended, and starts over after a reorg. */
export function createSearch(
  rpc: Rpc,
  order: Order,
  matches: (transaction: Transaction) => boolean,
): () => Promise<Findings> {
  let last: { number: bigint; hash: Hex; transactions: Transaction[] } | undefined
  const readHeader = (tag: string) => rpc.request('eth_getBlockByNumber', [tag, false], headerSchema)

  return async () => {
    const head = await readHeader('latest')
    let kept = last
    if (kept && (kept.number > head.number || (await readHeader(toHex(kept.number))).hash !== kept.hash)) {
      kept = undefined
    }
    const start = kept?.number ?? order.block
    if (head.number < start) return { transactions: [] }

    const { numbers, end } = await blocksToRead(rpc, order, start, head.number)
    const reached = end === head.number ? head : await readHeader(toHex(end))
    const found = await Promise.all(
      numbers.map(async (number) => (await readBlock(rpc, number)).transactions.filter(matches)),
    )
    const transactions = [...(kept?.transactions ?? []), ...found.flat()]
    last = { ...reached, transactions }
    return { transactions, head: end === head.number ? head : undefined }
  }
}

async function blocksToRead(rpc: Rpc, order: Order, start: bigint, head: bigint) {
  const earlyEnd = clamp(order.block + EARLY_BLOCKS, start, head)
  try {
    const active = await activeBlocks(rpc, order.from, earlyEnd, head)
    return { numbers: [...after(start, earlyEnd), ...active], end: head }
  } catch {
    const end = clamp(start + BLOCKS_PER_LOOK, start, head)
    return { numbers: after(start, end), end }
  }
}

/** Bisects for the blocks after `start`, up to `end`, in which a nonce of the wallet moved. */
async function activeBlocks(rpc: Rpc, wallet: Address, start: bigint, end: bigint): Promise<bigint[]> {
  type Probe = { number: bigint; activity: string }
  const probe = async (number: bigint): Promise<Probe> => ({
    number,
    activity: await readActivity(rpc, wallet, number),
  })
  async function between(low: Probe, high: Probe): Promise<bigint[]> {
    if (low.activity === high.activity) return []
    if (high.number - low.number === 1n) return [high.number]
    const middle = await probe((low.number + high.number) / 2n)
    return (await Promise.all([between(low, middle), between(middle, high)])).flat()
  }
  return start === end ? [] : between(...(await Promise.all([probe(start), probe(end)])))
}

function after(start: bigint, end: bigint): bigint[] {
  return Array.from({ length: Number(end - start) }, (_, index) => start + 1n + BigInt(index))
}

function clamp(value: bigint, low: bigint, high: bigint): bigint {
  if (value < low) return low
  return value > high ? high : value
}
