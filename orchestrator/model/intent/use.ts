import { z } from 'zod'
import { storedBigint, wireAddress } from '../../base/index.ts'

/** The ways in which a signature can spend. */
export const USE_KINDS = ['permit', 'permit2-allowance', 'permit2-transfer', 'payment', 'order'] as const

/** A use of a signature. */
export const useRecord = z.object({
  kind: z.enum(USE_KINDS),
  token: wireAddress,
  /** The spender, a payment's recipient or an order's exchange. */
  party: wireAddress,
  amount: storedBigint,
  nonce: storedBigint,
  /** The last second at which the signature can be submitted. */
  deadline: storedBigint,
  /** A payment through Permit2, in place of ERC-3009. With `upto`, less than `amount` may be taken. */
  permit2: z.enum(['exact', 'upto']).optional(),
  /** When the Permit2 allowance that it sets runs out. */
  expiresAt: storedBigint.optional(),
  /** What an order must buy, and for whom. Its `nonce` is its hash, and it is done once `filledAt` is filled. */
  order: z
    .object({
      buys: wireAddress,
      least: storedBigint,
      receiver: wireAddress,
      filledAt: storedBigint,
      isPartial: z.boolean(),
    })
    .optional(),
})

/** What a signature lets someone do with one token. */
export type Use = z.output<typeof useRecord>
