import { type Address, getAddress, type Hex } from 'viem'
import { z } from 'zod'
import { lowerAddress, quote } from '../../base/index.ts'

// Schemas for the fields that people and agents write.

/** Says why a text is not an address, or nothing if it is one. */
export function addressProblem(text: string): string | undefined {
  if (!/^0x[0-9a-fA-F]{40}$/.test(text)) return `${quote(text)} is not an address: write 0x and 40 hex digits`
  const isMixedCase = /[a-f]/.test(text) && /[A-F]/.test(text)
  if (isMixedCase && getAddress(text) !== text)
    return `${text} has a bad checksum, so a digit may be mistyped: copy it again from its source`
  return undefined
}

/** An address, whose checksum must hold if it has one. */
export const addressField: z.ZodType<Address, string> = z
  .string()
  .superRefine((text, context) => {
    const message = addressProblem(text)
    if (message) context.addIssue({ code: 'custom', message })
  })
  .transform(lowerAddress)

/** An address, a name from the policy, or `"self"`. */
export const nameField: z.ZodString = z.string().min(1, 'is empty; write an address or a name').max(100)

/** An amount as written: text, or a whole number of base units. */
export type AmountInput = string | number | bigint

/** An amount, read later against the unit it must be in. */
export const amountField: z.ZodType<AmountInput, AmountInput> = z.union(
  [z.string().max(200), z.number(), z.bigint()],
  {
    error: ({ input }) =>
      `${input === undefined ? 'is missing' : `${quote(input)} is not an amount`}; write a figure and its token's name, or an integer in base units`,
  },
)

/** Whether a text is whole bytes in hex. */
export function isHexBytes(text: string): text is Hex {
  return text.length % 2 === 0 && /^0x[0-9a-fA-F]*$/.test(text)
}

/** Whole bytes in hex. */
export const bytesField: z.ZodType<Hex, string> = z
  .string()
  .refine(isHexBytes, 'expected 0x and an even number of hex digits')
  .transform((text) => text.toLowerCase() as Hex)

/** A chain id. */
export const chainIdField: z.ZodInt = z.int().positive()

const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 }

/** A length of time such as `"24h"`, kept with its spelling for messages. */
export type Duration = { text: string; seconds: number }

/** A length of time. */
export const durationField: z.ZodType<Duration, string> = z
  .string()
  .regex(/^[1-9]\d{0,7}[smhdw]$/, 'expected a whole number and one of s, m, h, d or w, such as "24h"')
  .transform((text) => ({
    text,
    seconds: Number.parseInt(text, 10) * SECONDS[text.at(-1) as keyof typeof SECONDS],
  }))
