import { Refusal } from '../base/errors.ts'
import type { Gate } from '../gate/gate.ts'
import { observe } from '../gate/observe.ts'
import { findPolicy, policyInForce } from '../gate/policies.ts'
import type { Policy } from '../policy/policy.ts'
import { findWalletState } from '../store/wallet-state.ts'

/** The policy that was in force when the chain was last read. It needs no node. */
export async function lastSeenPolicy(gate: Gate): Promise<Policy | undefined> {
  const seen = (await gate.store.read(findWalletState))?.seen
  return seen && findPolicy(gate, seen.digest)
}

/** The policy to read a caller's words by. With the node down it is the last one seen, and the gate gives the refusal. */
export async function currentPolicy(gate: Gate): Promise<Policy> {
  const standing = await observe(gate).catch(async (error) => {
    const policy = error instanceof Refusal && (await lastSeenPolicy(gate))
    if (!policy) throw error
    return { snapshot: { digest: policy.digest } }
  })
  return policyInForce(gate, standing.snapshot.digest)
}
