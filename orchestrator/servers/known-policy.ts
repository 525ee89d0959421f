import { findPolicy, type Gate, observe, policyInForce } from '../gate/index.ts'
import { findWalletState } from '../ledger/index.ts'
import { Refusal } from '../model/index.ts'
import type { Policy } from '../policy/index.ts'

/** The policy that was in force when the chain was last read. It needs no node. */
export async function lastSeenPolicy(gate: Gate): Promise<Policy | undefined> {
  const seen = (await gate.ledger.read(findWalletState))?.seen
  return seen && findPolicy(gate, seen.digest)
}

/** The policy that gives a caller's names their meaning. With the node down it is the last one seen, so that the gate can refuse. */
export async function currentPolicy(gate: Gate): Promise<Policy> {
  const standing = await observe(gate).catch(async (error) => {
    const policy = error instanceof Refusal && (await lastSeenPolicy(gate))
    if (!policy) throw error
    return { snapshot: { digest: policy.digest } }
  })
  return policyInForce(gate, standing.snapshot.digest)
}
