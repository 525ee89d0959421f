import type { AbiParameter } from 'viem'
import { canonicalJson, toJson } from '../base/index.ts'
import { describeBounds, worstBounds } from '../effects/index.ts'
import { type Gate, policyInForce } from '../gate/index.ts'
import type { ActionRow } from '../ledger/index.ts'
import { type ApprovalRequest, componentsOf } from '../model/index.ts'
import { type Match, matchCall, policyFor } from '../policy/index.ts'

/** An action that waits for approval. */
export type Held = ActionRow & { held: NonNullable<ActionRow['detail']['held']> }

/** What a held action's approvers are asked. */
export async function requestOf(gate: Gate, { decision, detail, held }: Held): Promise<ApprovalRequest> {
  const { intent, digest: policyDigest, epoch, expiresAt } = held
  const policy = await policyInForce(gate, policyDigest)
  const { binding } = policyFor(policy, decision.agent)
  const matches = intent.calls.map((call) => matchCall(binding, call))
  // A hold from before decisions carried their worst case has none.
  const worstCase =
    decision.approval?.worstCase ??
    (matches.length === 0
      ? decision.effect
      : describeBounds(policy.names, worstBounds(policy.names, matches, detail.declared)))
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

function signaturesOf({ abi, rules }: Match): string[] {
  const list = (parameters: readonly AbiParameter[]): string =>
    `(${parameters.map((one) => `${one.type.replace('tuple', () => list(componentsOf(one)))} ${one.name ?? ''}`.trim()).join(', ')})`
  const all = [abi, ...rules.map(({ fn }) => fn?.abi)]
  return [...new Set(all.flatMap((fn) => (fn ? `${fn.name}${list(fn.inputs)}` : [])))]
}
