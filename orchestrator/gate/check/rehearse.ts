import { describeEffects } from '../../effects/index.ts'
import { type Proposal, resolveBounds } from '../../model/index.ts'
import type { Policy } from '../../policy/index.ts'
import { type Gate, observe } from '../wallet/index.ts'
import type { Context } from './context.ts'
import { checkEffect, traceCalls } from './effect.ts'
import { judge } from './invariants.ts'
import { lookAhead } from './lookahead.ts'
import { checkPolicy } from './policy.ts'
import { checkSignatureEffect } from './signature-effect.ts'
import { explainFailure } from './simulate.ts'

/**
 * Puts an action through stages 1 to 3 as if a policy were in force, and throws its first refusal. It clears nothing
 * and records nothing. With `declaresTrace`, the action is taken to declare what it is seen to do.
 */
export async function rehearse(
  gate: Gate,
  policy: Policy,
  { agent, ...proposal }: Proposal & { agent?: string },
  declaresTrace = false,
): Promise<void> {
  const request = { propose: () => proposal, hash: proposal.intent.hash, agent }
  const ruling = checkPolicy(gate, policy, proposal, request)
  const reads = await lookAhead(gate, request)
  const seen = await observe(gate, reads.head)
  const context: Context = {
    gate,
    id: '',
    request,
    ruling,
    lookahead: { ...reads, scan: async () => undefined, preflight: () => undefined },
    standing: { ...seen, snapshot: { ...seen.snapshot, caps: new Map(policy.limits.allowances) } },
  }
  const traced = proposal.intent.calls.length > 0 ? await traceCalls(context) : undefined
  if (traced && !('measured' in traced)) throw await explainFailure(context, traced.forecast)
  if (traced && declaresTrace) {
    const declared = resolveBounds(
      policy.names,
      describeEffects(policy.names, traced.whole.effects),
      'effect',
    )
    return rehearse(gate, policy, { ...proposal, agent, declared })
  }
  const examined = await (traced ? checkEffect(context, traced) : checkSignatureEffect(context))
  examined.appraisal.check()
  await gate.ledger.read((db) => judge(db, context, examined))
}
