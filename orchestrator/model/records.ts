import type { AbiFunction } from 'viem'
import { z } from 'zod'
import { storedBigint, wireAddress, wireBytes, wireWord } from '../base/index.ts'
import type { AllowanceChange } from './claim.ts'
import type { Intent } from './intent/intent.ts'
import { typedDataSchema, USE_KINDS } from './intent/typed-data.ts'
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

const amountOfToken = z.object({ token: wireAddress, amount: storedBigint })

const partRecord = z.object({
  outflows: z.array(chargeRecord),
  approvals: z.array(
    z.object({
      grant: grantRecord,
      before: storedBigint,
      after: storedBigint,
      rules: z.array(z.string()).optional(),
    }),
  ),
  fee: storedBigint,
  rules: z.array(z.string()),
  isRevoke: z.boolean(),
  submits: z.array(z.string()).optional(),
})

/** A claim. */
export const claimRecord = partRecord.extend({
  parts: z.array(partRecord).optional(),
  netLosses: z.array(amountOfToken).optional(),
  worth: z
    .object({
      loss: storedBigint,
      base: storedBigint,
      rates: z.array(z.object({ token: wireAddress, rate: storedBigint })),
      stakes: z.array(chargeRecord),
      isOrder: z.boolean().optional(),
      risks: z.enum(['loan', 'collateral']).optional(),
      spared: z.enum(['all', 'spending']).optional(),
    })
    .optional(),
})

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

/** What a signature allows of one token. */
export const useRecord = z.object({
  kind: z.enum(USE_KINDS),
  token: wireAddress,
  party: wireAddress,
  amount: storedBigint,
  nonce: storedBigint,
  deadline: storedBigint,
  permit2: z.enum(['exact', 'upto']).optional(),
  expiresAt: storedBigint.optional(),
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
