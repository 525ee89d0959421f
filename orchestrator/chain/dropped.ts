import type { Hex } from 'viem'
import { bisectBlocks } from './bisect.ts'
import { blocksIn } from './block-time.ts'
import { type Header, readHead, readHeader } from './head.ts'
import { readLogs } from './logs.ts'
import { READER } from './reader.ts'
import { RpcError } from './rpc/error.ts'
import { isPruned } from './rpc/faults.ts'
import type { RequestOptions, Rpc } from './rpc/rpc.ts'
import { readBlock } from './transactions.ts'

// Many nodes word what they have dropped just like what they have yet to see. Only the block's age tells which.

/** What a node lacks of a block that is this far behind its own head, it has dropped. */
const LAG_SECONDS = 30
/** Enough for another backend to answer, and short enough to read a long history that is gone. */
const BRIEFLY: RequestOptions = { lagTries: 3 }

/** Gives nothing where the node says that it has dropped what was asked for. Any other failure is thrown. */
export function unlessPruned<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error) => {
    if (error instanceof RpcError && isPruned(error)) return undefined
    throw error
  })
}

/** Asks for something of a block. Gives nothing if the node has dropped it. Lag is waited for. */
export async function ifKept<T>(
  rpc: Rpc,
  block: bigint,
  ask: (options?: RequestOptions) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await unlessPruned(ask(BRIEFLY))
  } catch (error) {
    if (!(error instanceof RpcError) || error.kind !== 'lagging') throw error
  }
  const age = (await readHead(rpc)).number - block
  return age > (await blocksIn(rpc, LAG_SECONDS)) ? undefined : unlessPruned(ask())
}

/** Whether no reorg has replaced a block. One that the node has dropped is too old for that. */
export async function stillStands(rpc: Rpc, block: bigint, hash: Hex | undefined): Promise<boolean> {
  const header = await ifKept(rpc, block, (options) => readHeader(rpc, block, options))
  return !header || header.hash === hash
}

/** If the node has dropped the transactions or logs of `first`, the oldest block up to `last` that it keeps whole. */
export async function findOldestKept(rpc: Rpc, first: bigint, last: bigint): Promise<Header | undefined> {
  async function probe(block: bigint) {
    const header = await ifKept(rpc, block, (options) => readBlock(rpc, block, options))
    const filter = { address: [READER], topics: [], fromBlock: block, toBlock: block }
    return {
      block,
      header,
      fingerprint: header && (await unlessPruned(readLogs(rpc, filter))) ? 'kept' : 'gone',
    }
  }
  const oldest = await probe(first)
  if (oldest.fingerprint === 'kept') return undefined
  const [edge] = await bisectBlocks(oldest, await probe(last), probe)
  return edge?.after.header
}
