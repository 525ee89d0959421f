import type { Address } from 'viem'
import { max } from '../base/index.ts'
import { bisectBlocks } from './bisect.ts'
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
  const isUsed = async (block: bigint): Promise<boolean> => (await readNonce(rpc, account, block)) > nonce
  const probe = async (block: bigint) => ({ block, fingerprint: (await isUsed(block)) ? 'used' : 'free' })
  try {
    // A reorg can put the use before the block at which the nonce was seen free.
    for (let stride = 1n; after > 0n && (await isUsed(after)); stride *= 2n) {
      last = after
      after = max(0n, after - stride)
    }
    const [found] = await bisectBlocks(
      { block: after, fingerprint: 'free' },
      { block: last, fingerprint: 'used' },
      probe,
    )
    last = found?.after.block ?? last
    return (await isUsed(last - 1n)) ? undefined : await readBlock(rpc, last)
  } catch (error) {
    if (!(error instanceof RpcError) || error.kind !== 'unsupported') throw error
  }
  for (let number = after + 1n; number <= last && number <= after + MAX_BLOCKS_READ; number++) {
    const block = await readBlock(rpc, number)
    if (block.transactions.some((sent) => sent.from === account && sent.nonce === nonce)) return block
  }
  return undefined
}
