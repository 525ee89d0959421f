import { z } from 'zod'
import {
  addressField,
  amountField,
  chainIdField,
  durationField,
  expectListSchema,
  nameField,
  RESERVED_UNITS,
  USE_KINDS,
} from '../model/index.ts'
import { sequencerSchema } from './sequencer.ts'
import { writePolicySchema } from './write-policy-schema.ts'

const RESERVED = ['self', 'any', 'unlimited', ...RESERVED_UNITS]

const label = z
  .string()
  .regex(
    /^(?!0x)[A-Za-z0-9][\w.-]{0,63}$/,
    'a name is up to 64 letters, digits, ".", "-" or "_", not starting with 0x',
  )
  .refine((name) => !RESERVED.includes(name), `is reserved (${RESERVED.join(', ')}); choose another name`)

const header = { $schema: z.string().optional(), version: z.literal(1) }

const decimal = z.string().regex(/^\d{1,20}(\.\d{1,18})?$/, 'expected a figure in quotes, such as "1.5"')
const dollars = z.string().regex(/^\d{1,20}(\.\d{1,18})? USD$/, 'expected a sum such as "500 USD"')

const priceSchema = z.union(
  [
    z.strictObject({ usd: decimal }),
    z.strictObject({ chainlink: nameField.describe('A feed in USD.'), maxAge: durationField }),
    z.strictObject({ as: nameField.describe('A token that it is worth one for one.') }),
  ],
  { error: 'expected { "usd": "1" }, { "chainlink": "0x…", "maxAge": "20m" } or { "as": "USDC" }' },
)

const tokenSchema = z.strictObject({
  address: addressField,
  decimals: z.int().min(0).max(77).optional().describe('Required for ERC-20. Never read from the token.'),
  standard: z.enum(['erc20', 'erc721', 'erc1155']).optional().describe('erc20 unless given.'),
  underlying: nameField.optional().describe('For an ERC-4626 vault: the token that it takes deposits in.'),
  tolerance: amountField.optional().describe('How far a rebasing token may miss a declared amount.'),
  price: priceSchema.optional().describe('What one whole token is worth.'),
  debtOf: nameField.optional().describe('Its balance is what the wallet owes of this token.'),
})

const scalar = z.union([z.string(), z.number(), z.boolean()])

const conditionSchema = z.union(
  [
    z.literal('any'),
    z
      .strictObject({
        in: z.array(scalar).min(1, 'is empty, so nothing could match').optional(),
        min: amountField.optional(),
        max: amountField.optional(),
        maxLength: z.int().min(0).optional().describe('Items of a list, or bytes of text or data.'),
      })
      .refine(
        (condition) => Object.keys(condition).length > 0,
        'is empty; write "any" if any value may pass',
      ),
  ],
  { error: 'expected "any", or an object with "in", "min", "max" or "maxLength"' },
)

/** One rule. */
export const ruleSchema = z.strictObject({
  name: label,
  description: z.string().max(1000).optional(),
  to: z
    .union([z.literal('any'), z.array(nameField).min(1, 'is empty, so nothing could match')], {
      error: 'expected a list of addresses or names, such as ["treasury"], or "any"',
    })
    .optional(),
  function: z.string().max(4000).optional().describe('Without it, only empty calldata matches.'),
  args: z.record(z.string(), conditionSchema).optional(),
  maxValue: amountField.optional().describe('0 unless given.'),
  attributionTag: z
    .boolean()
    .optional()
    .describe(
      'Allow up to 256 bytes after the arguments, or a builder code on a plain transfer or a revoke.',
    ),
  expect: expectListSchema.optional().describe('Bounds on the effect, whatever the caller declares.'),
  assets: z
    .array(nameField)
    .min(1)
    .optional()
    .describe('The only tokens that a swap may sell and buy, or that an order may buy.'),
  revokes: z.literal(true).optional().describe('Allow calls that only lower an approval.'),
  sign: z
    .enum([...USE_KINDS, 'siwe', 'message'])
    .optional()
    .describe('Allow a signature of this kind, in place of a call.'),
  token: nameField
    .optional()
    .describe('With "sign": the token that it spends. "to" lists the spenders or recipients.'),
  max: amountField.optional().describe('With "sign": the most that one signature may spend.'),
  maxLifetime: durationField.optional().describe('With "sign": how long it may stay valid.'),
  hosts: z
    .array(z.string().min(1).max(260))
    .min(1)
    .max(1000)
    .optional()
    .describe(
      'With "sign": "payment", the hosts that pay_url may fetch and pay, each with an optional port.',
    ),
  domains: z
    .array(z.string().min(1).max(255))
    .min(1)
    .optional()
    .describe('With "sign": "siwe", the sites to sign in to.'),
  startsWith: z
    .string()
    .min(1)
    .max(1000)
    .optional()
    .describe('With "sign": "message", how the text must begin.'),
  approval: z
    .strictObject({
      approvers: z.array(nameField).min(1).max(50),
      required: z.int().min(1).optional().describe('How many must agree; 1 unless given.'),
      above: z
        .union([z.string(), z.array(z.string()).min(1)], {
          error: 'expected an amount such as "100 USDC", or a list of them',
        })
        .optional()
        .describe('Without it, always.'),
      window: z
        .union([z.literal('action'), durationField], { error: 'expected a time such as "24h", or "action"' })
        .optional()
        .describe(
          '"above" counts all that the rule has let go in this time; 24h unless given. "action" counts each alone.',
        ),
      expiresAfter: durationField.optional().describe('1h unless given.'),
    })
    .optional()
    .describe('Hold the action until people agree.'),
})

const useSchema = z.strictObject({
  preset: z.string().max(64).describe('With its version, such as "aave-v3@1".'),
  name: label.optional().describe("What its rules' names start with. The preset's own unless given."),
  description: z.string().max(1000).optional(),
  at: nameField,
  assets: z.array(nameField).min(1).max(64).optional(),
  markets: z
    .array(
      z.strictObject({
        loan: nameField,
        collateral: nameField,
        oracle: nameField,
        irm: nameField,
        lltv: z.string().regex(/^\d{1,18}$/, 'expected the integer that the market holds, in quotes'),
      }),
    )
    .min(1)
    .max(32)
    .optional(),
  allow: z.array(z.string().max(32)).min(1).optional().describe('All but "borrow" unless given.'),
  approval: ruleSchema.shape.approval,
})

/** `policy/policy.json`: which actions may be considered at all. */
export const policySchema = z.strictObject({
  ...header,
  chainId: chainIdField,
  tokens: z.record(label, tokenSchema).optional(),
  addresses: z.record(label, addressField).optional(),
  sequencer: sequencerSchema
    .optional()
    .describe("Chainlink's feed of the sequencer's uptime. On Base, its own unless given."),
  use: z.array(useSchema).max(100).optional().describe('Presets: the rules for a protocol, by name.'),
  agents: z
    .record(
      label,
      z.strictObject({
        description: z.string().max(1000).optional(),
        rules: z.array(z.string().max(200)).max(10_000).describe('Rules, or entries of "use", by name.'),
      }),
    )
    .optional()
    .describe('Named callers, each with the rules that it may use.'),
  rules: z.array(ruleSchema).default([]),
  writePolicy: writePolicySchema.optional(),
})

const window = durationField.optional().describe('Rolling, such as "24h". Without it, for all time.')
const word = z.string().regex(/^0x[0-9a-fA-F]{1,64}$/, 'expected 0x and up to 64 hex digits')

/** `policy/invariants.json`: what must hold whatever is allowed or declared. */
export const invariantsSchema = z.strictObject({
  ...header,
  allowances: z
    .array(
      z.strictObject({
        token: nameField,
        perSpender: amountField,
        aggregate: amountField,
        maxAge: durationField.optional().describe('The watcher revokes an allowance older than this.'),
      }),
    )
    .optional(),
  outflows: z
    .array(
      z.strictObject({
        asset: nameField,
        max: amountField,
        window,
        to: nameField.optional().describe('Count only what goes to this recipient.'),
        perRecipient: z.literal(true).optional().describe('Count each recipient apart.'),
        rule: z.string().optional().describe('Count only actions that match this rule.'),
        agent: z.string().optional().describe('Count only what this agent asks for.'),
      }),
    )
    .optional(),
  losses: z
    .strictObject({
      perAction: z
        .string()
        .regex(/^(100|\d{1,2}(\.\d{1,4})?)%$/, 'expected a share such as "1%"')
        .optional()
        .describe('The most that one exchange may lose of what goes in.'),
      windows: z.array(z.strictObject({ max: dollars, window })).optional(),
    })
    .optional(),
  debts: z
    .strictObject({
      max: dollars.optional().describe('Without it, no debt may rise.'),
      minHealth: decimal.optional().describe('1.25 unless given.'),
    })
    .optional(),
  minBalances: z.array(z.strictObject({ asset: nameField, min: amountField })).optional(),
  fees: z
    .strictObject({
      perAction: amountField.optional(),
      windows: z.array(z.strictObject({ max: amountField, window })).optional(),
    })
    .optional(),
  actions: z.array(z.strictObject({ max: z.int().min(0), window })).optional(),
  storage: z.array(z.strictObject({ address: nameField, slot: word, equals: word.optional() })).optional(),
})

/** `policy.json` with its shape checked. */
export type PolicyFile = z.output<typeof policySchema>
/** `invariants.json` with its shape checked. */
export type InvariantsFile = z.output<typeof invariantsSchema>
/** One rule as written. */
export type RuleInput = z.output<typeof ruleSchema>
/** One argument's condition as written. */
export type ConditionInput = z.output<typeof conditionSchema>
/** One entry of `use` as written. */
export type UseInput = z.output<typeof useSchema>
