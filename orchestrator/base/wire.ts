import type { Address, Hex } from 'viem'
import { z } from 'zod'

// Schemas for what nodes and services answer. Inside Interlock all hex is lower case, so `===` compares it.

const lower = (text: string): Hex => text.toLowerCase() as Hex

/** Whole bytes in hex. */
export const wireBytes: z.ZodType<Hex> = z
  .string()
  .refine((text) => text.length % 2 === 0 && /^0x[0-9a-fA-F]*$/.test(text), 'expected hex bytes')
  .transform(lower)

/** A 32-byte hash or word. */
export const wireWord: z.ZodType<Hex> = z
  .string()
  .regex(/^0x[0-9a-fA-F]{64}$/)
  .transform(lower)

/** An address in any case. */
export const wireAddress: z.ZodType<Address> = z
  .string()
  .regex(/^0x[0-9a-fA-F]{40}$/)
  .transform(lower)

/** A JSON-RPC quantity. */
export const wireQuantity: z.ZodType<bigint> = z
  .string()
  .regex(/^0x[0-9a-fA-F]{1,64}$/)
  .transform(BigInt)

/** A bigint that was stored as a decimal string. */
export const storedBigint: z.ZodType<bigint> = z
  .string()
  .regex(/^-?\d+$/)
  .transform(BigInt)

/** An address in Interlock's inner, lower-case spelling. */
export function lowerAddress(address: string): Address {
  return lower(address)
}
