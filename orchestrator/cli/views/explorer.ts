import type { Hex } from 'viem'
import { KNOWN_CHAINS } from '../../base/index.ts'
import type { Gate } from '../../gate/index.ts'

/** Shows a transaction. */
export type Link = (hash: Hex) => string

/** An explorer's link where there is one, or else the hash. A local node may only borrow its chain's id. */
export function linkFor({ chainId, rpc }: Pick<Gate, 'chainId'> & { rpc: { origin: string } }): Link {
  const isLocal = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/.test(new URL(rpc.origin).hostname)
  const explorer = isLocal ? undefined : KNOWN_CHAINS.get(chainId)?.explorer
  return (hash) => (explorer ? `${explorer}/tx/${hash}` : hash)
}
