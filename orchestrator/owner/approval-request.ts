import type { AbiParameter } from 'viem'
import { z } from 'zod'
import { canonicalJson, toJson, wireWord } from '../base/index.ts'
import { declarationsFor, describeBounds } from '../effects/index.ts'
import { type Gate, policyInForce } from '../gate/index.ts'
import type { ActionRow } from '../ledger/index.ts'
import {
  addressField,
  type Bound,
  componentsOf,
  hashOf,
  intentRecord,
  type Names,
  Refusal,
} from '../model/index.ts'
import { type Match, matchCall, policyFor } from '../policy/index.ts'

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

/** An action that waits for approval. */
export type Held = ActionRow & { held: NonNullable<ActionRow['detail']['held']> }

/** What a held action's approvers are asked. */
export async function requestOf(gate: Gate, { decision, detail, held }: Held): Promise<ApprovalRequest> {
  const { intent, digest: policyDigest, epoch, expiresAt } = held
  const policy = await policyInForce(gate, policyDigest)
  const { binding } = policyFor(policy, decision.agent)
  const matches = intent.calls.map((call) => matchCall(binding, call))
  // A signature can do exactly what it says, whatever was declared.
  const worstCase =
    matches.length === 0
      ? decision.effect
      : describeBounds(
          policy.names,
          detail.declared ?? matches.flatMap((one) => ownBounds(policy.names, one)),
        )
  return {
    domain: {
      name: 'Interlock',
      version: '1',
      chainId: gate.chainId,
      verifyingContract: gate.registries.policyRegistry,
    },
    primaryType: 'Approval',
    message: {
      decision: decision.id,
      wallet: gate.wallet,
      action: [
        decision.summary,
        decision.url && `at ${decision.url}`,
        decision.agent && `for agent ${decision.agent}`,
      ]
        .filter(Boolean)
        .join(', '),
      effect: canonicalJson(toJson(decision.effect)),
      worstCase: canonicalJson(toJson(worstCase)),
      intentHash: intent.hash,
      policyDigest,
      epoch,
      expiresAt,
    },
    intent,
    functions: matches.map(signaturesOf),
  }
}

/** What the effect stage holds a call to when there is no `expect`. Any one closed declaration bounds all of it. */
function ownBounds(names: Names, match: Match): readonly Bound[] {
  return declarationsFor(names, match, false).findLast(({ closed }) => closed)?.bounds ?? []
}

function signaturesOf({ abi, rules }: Match): string[] {
  const list = (parameters: readonly AbiParameter[]): string =>
    `(${parameters.map((one) => `${one.type.replace('tuple', () => list(componentsOf(one)))} ${one.name ?? ''}`.trim()).join(', ')})`
  const all = [abi, ...rules.map(({ fn }) => fn?.abi)]
  return [...new Set(all.flatMap((fn) => (fn ? `${fn.name}${list(fn.inputs)}` : [])))]
}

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
