import type { Address, Hex } from 'viem'
import { authorityOf, type Block } from './transactions.ts'

/** An EIP-7702 authorization of the wallet that the chain applied. */
export type Delegation = { hash: Hex; delegate: Address; nonce: number }

/**
 * Follows a wallet's nonce through a block's transactions, from `opening` if that is known. The chain skips a
 * stale EIP-7702 authorization in silence, so only this tells which ones counted.
 */
export async function walkNonces(
  { wallet, chainId }: { wallet: Address; chainId: number },
  block: Pick<Block, 'transactions'>,
  opening: number | undefined,
): Promise<{ nonce: number | undefined; used: number; delegations: Delegation[] }> {
  const delegations: Delegation[] = []
  let [nonce, sent] = [opening, 0]
  for (const transaction of block.transactions) {
    if (transaction.from === wallet) {
      // A deposit from L1 raises the nonce, and may not show it.
      nonce = Math.max(transaction.nonce, nonce ?? 0) + 1
      sent++
    }
    for (const tuple of transaction.authorizations) {
      const isDue = (nonce ?? tuple.nonce) === tuple.nonce && [0, chainId].includes(tuple.chainId)
      if (!isDue || (await authorityOf(tuple)) !== wallet) continue
      delegations.push({ hash: transaction.hash, delegate: tuple.address, nonce: tuple.nonce })
      nonce = tuple.nonce + 1
    }
  }
  return { nonce, used: sent + delegations.length, delegations }
}
