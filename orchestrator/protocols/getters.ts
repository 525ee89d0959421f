import { type Address, maxUint160 } from 'viem'
import { type Allowance, type Getter, type Grant, PERMIT2, UNLIMITED, type Use } from '../model/index.ts'
import { AAVE_GETTERS } from './aave.ts'
import { filledGetter } from './cow.ts'
import { MORPHO_GETTERS } from './morpho.ts'
import { PERMIT2_GETTERS } from './permit2.ts'
import { PERMIT_GETTERS } from './permits.ts'
import { TOKEN_GETTERS } from './tokens.ts'

// How to ask a contract what is left of an allowance or a signature.

/** The getter that says how large a grant of `owner` is. */
export function allowanceGetter({ via, token, spender, id }: Grant, owner: Address): Getter {
  if (via === 'permit2') return [PERMIT2, PERMIT2_GETTERS.allowance, owner, token, spender]
  if (via === 'delegation') return [token, AAVE_GETTERS.borrowAllowance, owner, spender]
  if (via === 'authorization') return [token, MORPHO_GETTERS.isAuthorized, owner, spender]
  if (via === 'operator') return [token, TOKEN_GETTERS.isApprovedForAll, owner, spender]
  return id === undefined
    ? [token, TOKEN_GETTERS.allowance, owner, spender]
    : [token, TOKEN_GETTERS.getApproved, id]
}

/** Reads the first two words of the answer to `allowanceGetter`, for a grant that is not of one NFT. */
export function allowanceOfWords(grant: Grant, size: bigint, expiresAt: bigint | undefined): Allowance {
  if (grant.via === 'operator' || grant.via === 'authorization')
    return { grant, amount: size === 0n ? 0n : UNLIMITED }
  if (grant.via !== 'permit2') return { grant, amount: size }
  return { grant, amount: size === maxUint160 ? UNLIMITED : size, expiresAt }
}

/** Where to see whether a signature's nonce is spent: a getter, a word of its answer, and how to read that. */
export type NonceCheck = { getter: Getter; word: number; isSpent(word: bigint): boolean }

/** How to check the nonce of one use of `owner`'s signature. */
export function nonceCheck(use: Use, owner: Address): NonceCheck {
  const { kind, token, party, nonce, order } = use
  const isPassed = (next: bigint): boolean => next > nonce
  switch (use.permit2 ? 'permit2-transfer' : kind) {
    case 'permit':
      return { getter: [token, PERMIT_GETTERS.nonces, owner], word: 0, isSpent: isPassed }
    case 'order':
      return {
        getter: filledGetter(use, owner),
        word: 0,
        isSpent: (filled) => filled >= (order?.filledAt ?? 0n),
      }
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
