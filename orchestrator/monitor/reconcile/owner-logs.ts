import { pad } from 'viem'
import { type Log, type LogFilter, readLogs } from '../../chain/index.ts'
import { contractsOf } from '../../gate/index.ts'
import type { Names } from '../../model/index.ts'
import {
  AUTHORIZATION_USED,
  grantEvents,
  grantIn,
  TRANSFER_TOPICS,
  transfersIn,
} from '../../protocols/index.ts'
import type { Sight } from './sight.ts'

/** Some blocks, ends included. */
export type Range = Pick<LogFilter, 'fromBlock' | 'toBlock'>

/**
 * The events in which a token that matters names the wallet as owner, by block; for a wallet with owners, those of
 * the sender's acts. Nothing if they take more than `mostPages`.
 */
export async function readOwnerLogs(
  { lens: { rpc, wallet, history }, grants }: Sight,
  names: Names,
  range: Range,
  mostPages?: number,
): Promise<Map<bigint, Log[]> | undefined> {
  if (history.senderEvents) {
    const logs = await readLogs(rpc, { ...range, ...history.senderEvents }, mostPages)
    return logs && byBlockOf(logs, logs)
  }
  const { transfer, single, batch } = TRANSFER_TOPICS
  const multi = [...names.tokens.values()].filter(({ standard }) => standard === 'erc1155')
  const events = grantEvents(names, contractsOf(names), [transfer, AUTHORIZATION_USED])
  // A token outside the policy is followed while the wallet has granted it.
  const address = [...new Set([...contractsOf(names), ...grants.map(({ token }) => token)])]
  const plain = await readLogs(rpc, { ...range, ...events, address }, mostPages)
  if (!plain) return undefined
  const filter = {
    address: multi.map((token) => token.address),
    topics: [[single, batch], null, pad(wallet)],
  }
  const logs = [...plain, ...((await readLogs(rpc, { ...range, ...filter })) ?? [])]
  // Anyone can make a real token announce that the wallet sent nothing.
  const isTelling = (log: Log): boolean =>
    log.topics[0] === AUTHORIZATION_USED ||
    grantIn(log, wallet)?.stands === true ||
    transfersIn(log).some(({ amount }) => amount > 0n)
  return byBlockOf(logs.filter(isTelling), logs)
}

function byBlockOf(telling: readonly Log[], all: readonly Log[]): Map<bigint, Log[]> {
  const byBlock = new Map(telling.map(({ blockNumber }): [bigint, Log[]] => [blockNumber, []]))
  for (const log of all) byBlock.get(log.blockNumber)?.push(log)
  return byBlock
}
