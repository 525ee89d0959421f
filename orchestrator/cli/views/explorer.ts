import type { Hex } from 'viem'
import type { Gate } from '../../gate/gate.ts'

const EXPLORERS: Record<number, string> = {
  8453: 'https://basescan.org',
  84532: 'https://sepolia.basescan.org',
  560048: 'https://hoodi.etherscan.io',
  11155111: 'https://sepolia.etherscan.io',
  11155420: 'https://sepolia-optimism.etherscan.io',
}

/** Shows a transaction. */
export type Link = (hash: Hex) => string

/** An explorer's link where there is one, or else the hash. A local node may only borrow its chain's id. */
export function linkFor({ chainId, rpc }: Pick<Gate, 'chainId'> & { rpc: { origin: string } }): Link {
  const isLocal = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/.test(new URL(rpc.origin).hostname)
  const explorer = isLocal ? undefined : EXPLORERS[chainId]
  return (hash) => (explorer ? `${explorer}/tx/${hash}` : hash)
}
