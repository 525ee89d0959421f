import { type Address, type Hex, pad } from 'viem'
import { type Log, type LogFilter, RpcError, scanLogs } from '../../chain/index.ts'
import { PERMIT2, type Token } from '../../model/index.ts'
import { GRANT_TOPICS, TRANSFER_TOPICS } from '../../protocols/index.ts'
import type { Gate } from '../wallet/index.ts'

/** How many log queries a verdict may wait for. */
const MOST_PAGES = 100n

/**
 * The events in which some tokens, or Permit2, name the wallet as their sender or owner. Gives nothing
 * if the node does not serve them, or only in ranges so short that a verdict would wait too long.
 */
export async function readOwnerEvents(
  { rpc, wallet }: Gate,
  tokens: readonly Pick<Token, 'address' | 'standard'>[],
  range: Pick<LogFilter, 'fromBlock' | 'toBlock'>,
): Promise<Log[] | undefined> {
  const { transfer, single, batch } = TRANSFER_TOPICS
  const addresses = (some: typeof tokens): Address[] => some.map(({ address }) => address)
  const kinds: Hex[] = [transfer, ...Object.values(GRANT_TOPICS)]
  const filters: LogFilter[] = [
    { ...range, address: [PERMIT2, ...addresses(tokens)], topics: [kinds, pad(wallet)] },
    {
      ...range,
      address: addresses(tokens.filter(({ standard }) => standard === 'erc1155')),
      topics: [[single, batch], null, pad(wallet)],
    },
  ]
  const logs: Log[] = []
  try {
    for (const filter of filters) {
      for await (const page of scanLogs(rpc, filter)) {
        const pagesLeft = (range.toBlock - page.toBlock) / (page.toBlock - page.fromBlock + 1n)
        if (pagesLeft > MOST_PAGES) return undefined
        logs.push(...page.logs)
      }
    }
  } catch (error) {
    if (error instanceof RpcError && ['unsupported', 'range', 'too-large'].includes(error.kind))
      return undefined
    throw error
  }
  return logs
}
