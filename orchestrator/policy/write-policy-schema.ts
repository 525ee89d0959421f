import { z } from 'zod'
import { addressField, amountField, chainIdField, durationField, nameField } from '../model/index.ts'
import { sequencerSchema } from './sequencer.ts'

/** The fewest providers that a receipt may rest on. A policy can only ask for more. */
export const MIN_PROVIDERS = 3
/** The fewest independent groups of providers that a receipt may rest on. */
export const MIN_GROUPS = 2

const policyName = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'a name is up to 64 letters, digits, ".", "-" or "_"')
const date = z.union([z.iso.date(), z.iso.datetime({ offset: true })], {
  error: 'expected a date such as "2026-08-26" or "2026-08-26T17:35:36Z"',
})
const timeoutMs = z.int().min(1).max(30_000).optional().describe('5000 unless given.')

const insightSchema = z.strictObject({
  url: z.string().max(300).describe("The service's origin. https, except on loopback."),
  keys: z
    .array(
      z.strictObject({
        address: addressField,
        validFrom: date.optional(),
        validUntil: date.optional(),
        revoked: z.boolean().optional(),
        role: z.enum(['attester', 'sample']).optional(),
      }),
    )
    .min(1, 'is empty, so no receipt could be trusted'),
  symbols: z
    .record(nameField, z.string().regex(/^[\w.-]{1,32}$/))
    .optional()
    .describe("Insight's symbol for a token, where it differs from the policy's name."),
  maxReceiptAge: durationField.optional().describe('10m unless given.'),
  maxDataAge: durationField.optional().describe('25h unless given.'),
  maxDeviationBps: z.int().min(0).max(10_000).optional().describe('300 unless given.'),
  minProviders: z.int().min(MIN_PROVIDERS).optional(),
  minGroups: z.int().min(MIN_GROUPS).optional(),
  executionReceipts: z.boolean().optional().describe('Ask for a receipt of the fill after each swap.'),
})

const chainlinkSchema = z.strictObject({
  feeds: z.record(nameField, z.strictObject({ address: nameField, maxAge: durationField })),
  sequencer: sequencerSchema.optional(),
})

const priceSafetySchema = z.strictObject({
  kind: z.literal('price-safety'),
  toleranceBps: z
    .int()
    .min(0)
    .max(9_999)
    .describe('How far the worst rate may fall short, pool fees included.'),
  timeoutMs,
  insight: insightSchema.optional(),
  chainlink: chainlinkSchema.optional(),
  exits: z
    .array(
      z.strictObject({
        sell: nameField,
        buy: nameField,
        floor: amountField.describe('The least of "buy" for one whole "sell".'),
      }),
    )
    .optional(),
})

const moduleSchema = z.strictObject({
  kind: z.literal('module'),
  path: z.string().min(1).max(300).describe('An ES module, relative to the workspace.'),
  sha256: z.string().regex(/^(0x)?[0-9a-f]{64}$/, "expected the file's SHA-256 in 64 lower-case hex digits"),
  timeoutMs,
})

/** `writePolicy` in `policy.json`: the hooks that run before signing, and what they trust. */
export const writePolicySchema = z.strictObject({
  mode: z.enum(['off', 'warn', 'enforce']).optional().describe('off unless given.'),
  targets: z
    .array(
      z.strictObject({
        chainId: chainIdField,
        contract: nameField,
        selectors: z.array(z.string().max(4000)).min(1, 'is empty, so nothing would be checked'),
        policy: policyName,
      }),
    )
    .optional(),
  policies: z
    .record(
      policyName,
      z.discriminatedUnion('kind', [
        priceSafetySchema,
        moduleSchema,
        z.strictObject({ kind: z.literal('registered'), timeoutMs }),
      ]),
    )
    .refine((policies) => Object.keys(policies).length <= 16, 'has more than 16 policies')
    .optional(),
})

/** `writePolicy` as written. */
export type WritePolicyInput = z.output<typeof writePolicySchema>
/** A `price-safety` policy as written. */
export type PriceSafetyInput = z.output<typeof priceSafetySchema>
