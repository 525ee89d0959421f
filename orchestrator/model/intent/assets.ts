import type { Address } from 'viem'

/** The address that stands for the chain's own coin, as in `eth_simulateV1`'s transfer logs. */
export const NATIVE: Address = '0xeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee'

/** Permit2, at the same address on every chain. */
export const PERMIT2: Address = '0x000000000022d473030f116ddee9f6b43ac78ba3'

/** What `"unlimited"` stands for. */
export const UNLIMITED = 2n ** 256n - 1n

/** Some tokens store "unlimited" in 96 bits, and never lower it. */
export const NEVER_FALLS: bigint = 2n ** 96n - 1n

/** Something a wallet can hold. An ERC-721 asset with no `id` is the count of the whole collection. */
export type Asset = { standard: 'native' | 'erc20' | 'erc721' | 'erc1155'; address: Address; id?: bigint }

/** The chain's own coin. */
export const ETHER: Asset = { standard: 'native', address: NATIVE }

/**
 * One spender's right over one of the wallet's tokens: the token's own allowance (with `id`, the
 * right to one NFT), an operator's right to a collection, Permit2's second layer, or a `Right`.
 */
export type Grant = {
  via: 'token' | 'operator' | 'permit2' | Right
  token: Address
  spender: Address
  id?: bigint
  /** Set while it is only a signature, which has not been submitted. */
  signature?: string
}

/**
 * A grant over the wallet's positions: a `delegation` lets its spender run up a debt token's debt, and an
 * `authorization` lets it act for the wallet at a lender, which stands as the grant's token.
 */
export type Right = 'delegation' | 'authorization'

/** Whether a grant is a `Right`. */
export function isRight({ via }: Pick<Grant, 'via'>): boolean {
  return via === 'delegation' || via === 'authorization'
}

// Permit2 has two layers. The token lets Permit2 draw, and Permit2 lets its own spenders draw through it. A draw
// lowers both by one payment, and Permit2 draws for nobody else. So no sum may count both layers.

/** Whether a grant is the first layer: a token's allowance to Permit2 itself. */
export function isToPermit2({ spender }: Grant): boolean {
  return spender === PERMIT2
}

/** Whether a grant is the second layer: one that Permit2 keeps for a spender. */
export function isViaPermit2({ via }: Grant): boolean {
  return via === 'permit2'
}

/** Whether a grant is one of the second layer that draws on `first`, an allowance to Permit2. */
export function isSecondLayerOf(first: Grant, grant: Grant): boolean {
  return isToPermit2(first) && isViaPermit2(grant) && grant.token === first.token
}

/** Which grants count in each of a token's two totals. Each leaves out one layer, and the aggregate cap bounds both. */
export const CAPPED_TOTALS: readonly ((grant: Grant) => boolean)[] = [
  (grant) => !isViaPermit2(grant),
  (grant) => !isToPermit2(grant),
]

/** A grant's size as read from the chain. An operator's is `UNLIMITED`, and one NFT's is 1. */
export type Allowance = { grant: Grant; amount: bigint; expiresAt?: bigint }

/** Identifies an asset in a map. */
export function assetKey({ address, id }: Asset): string {
  return id === undefined ? address : `${address}#${id}`
}

/** Identifies a grant in a map or a table. */
export function grantKey({ via, token, spender, id, signature }: Grant): string {
  return `${via}:${token}:${spender}${id === undefined ? '' : `#${id}`}${signature ? `~${signature}` : ''}`
}

/** What the spender could draw at `time`, in seconds. */
export function usableAmount(allowance: Allowance | undefined, time: bigint): bigint {
  if (!allowance || (allowance.expiresAt !== undefined && allowance.expiresAt < time)) return 0n
  return allowance.amount
}
