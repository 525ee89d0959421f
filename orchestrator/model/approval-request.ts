import { z } from 'zod'
import { wireWord } from '../base/index.ts'
import { Refusal } from './errors.ts'
import { addressField } from './intent/fields.ts'
import { hashOf } from './intent/intent.ts'
import { intentRecord } from './records.ts'

const TYPES = {
  Approval: [
    { name: 'decision', type: 'string' },
    { name: 'wallet', type: 'address' },
    { name: 'action', type: 'string' },
    { name: 'effect', type: 'string' },
    { name: 'worstCase', type: 'string' },
    { name: 'intentHash', type: 'bytes32' },
    { name: 'policyDigest', type: 'bytes32' },
    { name: 'epoch', type: 'uint32' },
    { name: 'expiresAt', type: 'uint48' },
  ],
} as const

/** The EIP-712 typed data that an approver signs, with the intent behind its hash, so that any machine can show it. */
export const approvalRequestSchema = z.object({
  domain: z.strictObject({
    name: z.literal('Interlock'),
    version: z.literal('1'),
    chainId: z.int(),
    verifyingContract: addressField,
  }),
  primaryType: z.literal('Approval'),
  message: z.strictObject({
    decision: z.string(),
    wallet: addressField,
    action: z.string(),
    effect: z.string(),
    worstCase: z.string(),
    intentHash: wireWord,
    policyDigest: wireWord,
    epoch: z.int(),
    expiresAt: z.int(),
  }),
  intent: intentRecord,
  /** For each call, the policy's signatures of it and of the calls inside it. */
  functions: z.array(z.array(z.string())),
})

/** What an approver is asked. */
export type ApprovalRequest = z.output<typeof approvalRequestSchema>

/** The part of a request that is signed, as wallets take it. */
export type SignedPart = Omit<ApprovalRequest, 'intent' | 'functions'> & { types: typeof TYPES }

/** The typed data of a request. Throws a `Refusal` unless the intent beside it is the one that it would approve. */
export function toTypedData({ domain, primaryType, message, intent }: ApprovalRequest): SignedPart {
  if (
    hashOf(intent) !== message.intentHash ||
    intent.from !== message.wallet ||
    intent.chainId !== domain.chainId
  )
    throw new Refusal(
      'INTENT_CHANGED',
      'the request shows one action, and asks for the approval of another',
      {
        hint: 'Do not sign it. Get the request from the workspace again.',
      },
    )
  return { domain, primaryType, message, types: TYPES }
}
