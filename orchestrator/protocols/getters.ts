import { type Address, type Hex, maxUint160 } from 'viem'
import { type Allowance, type Grant, PERMIT2, UNLIMITED, type Use } from '../model/index.ts'
import { PERMIT2_GETTERS } from './permit2.ts'
import { PERMIT_GETTERS } from './permits.ts'
import { TOKEN_GETTERS } from './tokens.ts'

// How to ask a contract what is left of an allowance or a signature.

/** A getter's contract, its selector, and its arguments of one word each. */
export type Getter = [target: Address, selector: Hex, ...args: (Address | bigint)[]]

/** The getter that says how large a grant of `owner` is. */
export function allowanceGetter({ via, token, spender, id }: Grant, owner: Address): Getter {
  if (via === 'permit2') return [PERMIT2, PERMIT2_GETTERS.allowance, owner, token, spender]
  if (via === 'operator') return [token, TOKEN_GETTERS.isApprovedForAll, owner, spender]
  return id === undefined
    ? [token, TOKEN_GETTERS.allowance, owner, spender]
    : [token, TOKEN_GETTERS.getApproved, id]
}

/** Reads the first two words of the answer to `allowanceGetter`, for a grant that is not of one NFT. */
export function allowanceOfWords(grant: Grant, size: bigint, expiresAt: bigint | undefined): Allowance {
  if (grant.via === 'operator') return { grant, amount: size === 0n ? 0n : UNLIMITED }
  if (grant.via === 'token') return { grant, amount: size }
  return { grant, amount: size === maxUint160 ? UNLIMITED : size, expiresAt }
}

/** Where to see whether a signature's nonce is spent: a getter, a word of its answer, and how to read that. */
export type NonceCheck = { getter: Getter; word: number; isSpent(word: bigint): boolean }

/** How to check the nonce of one use of `owner`'s signature. */
export function nonceCheck({ kind, token, party, nonce }: Use, owner: Address): NonceCheck {
  const isPassed = (next: bigint): boolean => next > nonce
  switch (kind) {
    case 'permit':
      return { getter: [token, PERMIT_GETTERS.nonces, owner], word: 0, isSpent: isPassed }
    case 'payment':
      return { getter: [token, PERMIT_GETTERS.authorizationState, owner, nonce], word: 0, isSpent: Boolean }
    case 'permit2-allowance':
      return { getter: [PERMIT2, PERMIT2_GETTERS.allowance, owner, token, party], word: 2, isSpent: isPassed }
    case 'permit2-transfer': {
      const isSpent = (bitmap: bigint): boolean => ((bitmap >> (nonce & 255n)) & 1n) === 1n
      return { getter: [PERMIT2, PERMIT2_GETTERS.nonceBitmap, owner, nonce >> 8n], word: 0, isSpent }
    }
  }
}
