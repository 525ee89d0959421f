import { type Address, type Hex, toHex } from 'viem'
import { z } from 'zod'
import { max, min, wireQuantity, wireWord } from '../../base/index.ts'
import { bisectBlocks, type Rpc, RpcError, readBlock, type Transaction } from '../../chain/index.ts'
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
  const earlyEnd = min(max(order.block + EARLY_BLOCKS, start), head)
  try {
    const active = await activeBlocks(rpc, order.from, earlyEnd, head)
    return { numbers: [...after(start, earlyEnd), ...active], end: head }
  } catch (error) {
    if (!(error instanceof RpcError)) throw error
    const end = min(start + BLOCKS_PER_LOOK, head)
    return { numbers: after(start, end), end }
  }
}

/** Bisects for the blocks after `start`, up to `end`, in which a nonce of the wallet moved. */
async function activeBlocks(rpc: Rpc, wallet: Address, start: bigint, end: bigint): Promise<bigint[]> {
  if (start === end) return []
  const probe = async (block: bigint) => ({ block, fingerprint: await readActivity(rpc, wallet, block) })
  const [first, last] = await Promise.all([probe(start), probe(end)])
  return (await bisectBlocks(first, last, probe)).map(({ after }) => after.block)
}

function after(start: bigint, end: bigint): bigint[] {
  return Array.from({ length: Number(end - start) }, (_, index) => start + 1n + BigInt(index))
}
