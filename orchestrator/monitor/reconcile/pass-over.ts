import { min } from '../../base/index.ts'
import { blocksIn, findOldestKept, readHeader } from '../../chain/index.ts'
import { addUnchecked, type Books, HISTORY_GONE, isGone } from './books.ts'
import type { Sight } from './sight.ts'

/** The head start on a node that drops blocks as fast as they come. */
const HEAD_START_SECONDS = 30

/** Moves the books past the blocks that the node has dropped, if their next ones are such. They stay unchecked. */
export async function passOverDropped({ lens: { rpc }, snapshot }: Sight, books: Books): Promise<boolean> {
  const [after, head] = [books.block, snapshot.head.number]
  const oldest = await findOldestKept(rpc, after, head)
  if (!oldest) return false
  const { number, hash } = isGone(books, after)
    ? await readHeader(rpc, min(head, oldest.number + (await blocksIn(rpc, HEAD_START_SECONDS))))
    : oldest
  addUnchecked(books, { fromBlock: after + 1n, toBlock: number, reason: HISTORY_GONE })
  // The gate's own transactions explain their nonces, so that any other use of the key still shows.
  const own = books.steps.filter(
    ({ landed, settled, attempts }) =>
      !landed &&
      settled?.block &&
      settled.block <= number &&
      attempts.some((one) => one.hash === settled.hash),
  )
  if (books.nonce !== undefined) books.nonce += own.length
  books.nonceSeenAt ??= after
  // An affirmation may lie in those blocks.
  Object.assign(books, { block: number, hash, authorities: snapshot.authorities })
  return true
}
