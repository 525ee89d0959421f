import { type Hex, zeroHash } from 'viem'
import { findPolicy, type Gate, observeCurrent } from '../gate/index.ts'
import { compilePolicy, diffPolicies, type PolicyChange } from '../policy/index.ts'

/** How the draft differs from the policy in force. `inForceDigest` is unset if none is anchored. */
export type PolicyDiff = { draftDigest: Hex; inForceDigest?: Hex; changes: PolicyChange[] }

/** Compares the draft with the policy in force, or with one that allows nothing if there is none to compare with. */
export async function diffPolicy(gate: Gate): Promise<PolicyDiff> {
  const draft = gate.draft()
  const { digest } = (await observeCurrent(gate)).snapshot
  const inForce = await findPolicy(gate, digest)
  const nothing = { policy: { version: 1, chainId: gate.chainId, rules: [] }, invariants: { version: 1 } }
  const changes = diffPolicies(inForce ?? compilePolicy(nothing, gate.wallet), draft)
  if (digest === zeroHash) return { draftDigest: draft.digest, changes }
  if (!inForce)
    changes.unshift({
      direction: 'changes',
      text: 'the text of the policy in force is not known here, so the draft is compared with one that allows nothing',
    })
  return { draftDigest: draft.digest, inForceDigest: digest, changes }
}
