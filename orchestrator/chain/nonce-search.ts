import type { Address } from 'viem'
import { max } from '../base/index.ts'
import { readNonce } from './head.ts'
import { RpcError } from './rpc/error.ts'
import type { Rpc } from './rpc/rpc.ts'
import { type Block, readBlock } from './transactions.ts'

/** How many blocks are read one by one where the node keeps no old state. */
const MAX_BLOCKS_READ = 2_000n

/**
 * Finds the block in which an account used a nonce, which was free at `after` and must be used by `last`.
 * Gives nothing if the node cannot show it.
 */
export async function findNonceUse(
  rpc: Rpc,
  options: { account: Address; nonce: number; after: bigint; last: bigint },
): Promise<Block | undefined> {
  const { account, nonce } = options
  let { after, last } = options
  try {
    // A reorg can put the use before the block at which the nonce was seen free.
    for (let stride = 1n; after > 0n && (await readNonce(rpc, account, after)) > nonce; stride *= 2n) {
      last = after
      after = max(0n, after - stride)
    }
    while (last - after > 1n) {
      const middle = (after + last) / 2n
      if ((await readNonce(rpc, account, middle)) > nonce) last = middle
      else after = middle
    }
    return (await readNonce(rpc, account, last - 1n)) > nonce ? undefined : await readBlock(rpc, last)
  } catch (error) {
    if (!(error instanceof RpcError) || error.kind !== 'unsupported') throw error
  }
  for (let number = after + 1n; number <= last && number <= after + MAX_BLOCKS_READ; number++) {
    const block = await readBlock(rpc, number)
    if (block.transactions.some((sent) => sent.from === account && sent.nonce === nonce)) return block
  }
  return undefined
}
