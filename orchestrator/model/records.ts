import type { AbiFunction } from 'viem'
import { z } from 'zod'
import { storedBigint, wireAddress, wireBytes, wireWord } from '../base/index.ts'
import type { Intent } from './intent/intent.ts'
import { typedDataSchema } from './intent/typed-data.ts'
import { useRecord } from './intent/use.ts'
import { writeReviewSchema } from './review.ts'

// Schemas of what the ledger and the trail both keep as JSON.

/** An asset. */
const assetRecord = z.object({
  standard: z.enum(['native', 'erc20', 'erc721', 'erc1155']),
  address: wireAddress,
  id: storedBigint.optional(),
})

/** A grant. */
export const grantRecord = z.object({
  via: z.enum(['token', 'operator', 'permit2', 'delegation', 'authorization']),
  token: wireAddress,
  spender: wireAddress,
  id: storedBigint.optional(),
  signature: z.string().optional(),
})

/** A call. */
export const callRecord = z.object({ to: wireAddress, value: storedBigint, data: wireBytes })

/** An outflow. */
export const chargeRecord = z.object({
  token: wireAddress,
  amount: storedBigint,
  to: wireAddress,
  rules: z.array(z.string()),
})

/** An amount that leaves the wallet, with the recipient and the rules that it counts under. */
export type Charge = z.output<typeof chargeRecord>

const amountOfToken = z.object({ token: wireAddress, amount: storedBigint })

const changeRecord = z.object({
  grant: grantRecord,
  before: storedBigint,
  after: storedBigint,
  rules: z.array(z.string()).optional(),
})

/** A change in what a spender can draw. It counts under `rules`, or else under all of its claim's. */
export type AllowanceChange = z.output<typeof changeRecord>

const partRecord = z.object({
  outflows: z.array(chargeRecord),
  approvals: z.array(changeRecord),
  fee: storedBigint,
  rules: z.array(z.string()),
  /** Its observed effect lowers an allowance and does nothing else. */
  isRevoke: z.boolean(),
  /** The decisions whose live signatures it submits. */
  submits: z.array(z.string()).optional(),
})

/** The adverse side of some calls at its worst. */
export type Part = z.output<typeof partRecord>

const worthRecord = z.object({
  /** At its worst. */
  loss: storedBigint,
  /** Its real loss is `base`, less what the wallet's changes in the tokens of `rates` prove to be worth. */
  base: storedBigint,
  rates: z.array(z.object({ token: wireAddress, rate: storedBigint })),
  /** What it borrows or puts up for sale, which counts toward approval thresholds. */
  stakes: z.array(chargeRecord),
  /** Its stakes are what a signed order sells. */
  isOrder: z.boolean().optional(),
  /** It weakens a `loan`, or takes away `collateral` that a loan on its way may count on. */
  risks: z.enum(['loan', 'collateral']).optional(),
  /** It mends a loan, and is spared the budgets: all of them, or those on what leaves. */
  spared: z.enum(['all', 'spending']).optional(),
})

/** What a step or a signature does to the wallet's value and debt. Sums are in dollars. */
export type Worth = z.output<typeof worthRecord>

/** A claim. */
export const claimRecord = partRecord.extend({
  /** Each call's own figures. An atomic bundle's are net, which hides an allowance that it uses up. */
  parts: z.array(partRecord).optional(),
  /** The most that the chain lets the wallet lose of some tokens, net of what comes in. */
  netLosses: z.array(amountOfToken).optional(),
  worth: worthRecord.optional(),
})

/** What the ledger reserves for one step until the chain has spoken. */
export type Claim = z.output<typeof claimRecord>

const effectRecord = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('send'), asset: assetRecord, amount: storedBigint, to: wireAddress.optional() }),
  z.object({ kind: z.literal('receive'), asset: assetRecord, amount: storedBigint }),
  z.object({
    kind: z.literal('approve'),
    grant: grantRecord,
    before: storedBigint,
    after: storedBigint,
    isNew: z.boolean(),
  }),
  z.object({ kind: z.enum(['walletStorage', 'walletCode']) }),
])

const range = { least: storedBigint, most: storedBigint }
const which = { token: wireAddress, id: storedBigint.optional() }

/** One resolved line of a declaration. */
export const boundRecord = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('send'),
    ...which,
    ...range,
    to: wireAddress.optional(),
    arrives: storedBigint.optional(),
  }),
  z.object({ kind: z.literal('receive'), ...which, ...range }),
  z.object({ kind: z.literal('approve'), grant: grantRecord, ...range }),
  z.object({ kind: z.literal('walletStorage') }),
])

/** All that was checked and authorized for one transaction. */
export const planRecord = z.object({
  /** The intent's calls that it carries: one, unless the wallet is guarded. */
  calls: z.array(callRecord),
  order: z.object({
    chainId: z.int(),
    from: wireAddress,
    call: callRecord,
    abi: z.custom<AbiFunction>((abi) => typeof abi === 'object').optional(),
    terms: z.object({ gas: storedBigint, maxFeePerGas: storedBigint, maxPriorityFeePerGas: storedBigint }),
    block: storedBigint,
    delegate: wireAddress.optional(),
  }),
  claim: claimRecord,
  /** As traced. */
  effects: z.array(effectRecord),
  /** What the caller's declared recipients gained in the trace. */
  arrivals: z.array(z.object({ ...which, to: wireAddress, amount: storedBigint })),
  /** What the step's own rules and decoder demand of it; the caller's `expect` is the action's. */
  bounds: z.array(boundRecord),
  /** Losses that the getters showed beyond the events, by token. */
  unlogged: z.array(amountOfToken),
  /** Whether the trace paid native coin to the wallet, which a receipt cannot show. */
  getsEther: z.boolean(),
  epoch: z.int(),
  digest: wireWord,
  /** The rules whose demands for approval were met, in that epoch and under that policy. */
  agreed: z.array(z.string()).optional(),
  /** What it adds to each of the meters that a Safe's module keeps. */
  metered: z.array(z.object({ meter: z.string(), amount: storedBigint })).optional(),
  /** What the write policies said of its calls. */
  review: writeReviewSchema.optional(),
})

/** All that was checked and authorized for one transaction. */
export type Plan = z.output<typeof planRecord>

/** How a step ended. */
export const resultRecord = z.object({
  hash: wireWord.optional(),
  blockHash: wireWord.optional(),
  outflows: z.array(chargeRecord),
  gains: z.array(amountOfToken),
  /** What each recipient got, whatever came in from others. */
  paid: z.array(chargeRecord).default([]),
  /** The nonces that a remote executor's transaction added to those the ledger explains. */
  noncesCounted: z.int().optional(),
  fee: storedBigint,
  /** Why it did not succeed. */
  failure: z
    .object({
      code: z.string(),
      reason: z.string(),
      hint: z.string().optional(),
      retryable: z.boolean().optional(),
      frozen: z.boolean().optional(),
      /** Something outside the gate may have made its payment. */
      mayHavePaid: z.boolean().optional(),
      /** Set only if it stopped before anything was signed for it. */
      stage: z.string().optional(),
    })
    .optional(),
})

/** How a step ended. */
export type StepResult = z.output<typeof resultRecord>

const signer = { chainId: z.int(), from: wireAddress, hash: wireWord }
const noCalls = z.tuple([])

/** An intent. */
export const intentRecord: z.ZodType<Intent> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('calls'), ...signer, calls: z.array(callRecord) }),
  z.object({ kind: z.literal('delegation'), ...signer, calls: z.array(callRecord), delegate: wireAddress }),
  z.object({
    kind: z.literal('typedData'),
    ...signer,
    calls: noCalls,
    typedData: typedDataSchema,
    uses: z.array(useRecord).optional(),
    owner: wireAddress.optional(),
  }),
  z.object({ kind: z.literal('message'), ...signer, calls: noCalls, message: wireBytes }),
])

/** Whether an allowance fell because the step's spender drew on it, rather than being set. No declaration decides that. */
export function isConsumed({ effects }: Plan, { grant, before, after }: AllowanceChange): boolean {
  return (
    after < before && effects.some((effect) => effect.kind === 'send' && effect.asset.address === grant.token)
  )
}
