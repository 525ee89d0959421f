import { type Hex, zeroHash } from 'viem'
import { findPolicyText, recordPolicy } from '../../ledger/index.ts'
import { InputError, Refusal } from '../../model/index.ts'
import { type Policy, policyDigest, readPolicyText } from '../../policy/index.ts'
import { type Gate, perGate } from './gate.ts'

/** The draft on disk, or why it cannot be read. A broken draft changes nothing about the policy in force. */
export function tryDraft(gate: Gate): Policy | InputError {
  try {
    return gate.draft()
  } catch (error) {
    if (error instanceof InputError) return error
    throw error
  }
}

/** The policies that have been compiled, by digest. */
export const compiledPolicies: (gate: Gate) => Map<Hex, Policy> = perGate(() => new Map())

/** The policy with a digest, from the store, or from the draft if that is its text. */
export async function findPolicy(gate: Gate, digest: Hex): Promise<Policy | undefined> {
  const cached = compiledPolicies(gate).get(digest)
  if (cached || digest === zeroHash) return cached
  let text = await gate.ledger.read((db) => findPolicyText(db, digest))
  if (text === undefined || policyDigest(text) !== digest) {
    const draft = tryDraft(gate)
    if (draft instanceof InputError || draft.digest !== digest) return undefined
    await gate.ledger.write((tx) => recordPolicy(tx, draft))
    text = draft.text
  }
  // Of many who ask at once, only the first compiles it.
  const policy = compiledPolicies(gate).get(digest) ?? readPolicyText(text, gate.wallet)
  compiledPolicies(gate).set(digest, policy)
  return policy
}

/** The policy whose digest the registry holds. Refuses if there is none, or its text is unknown. */
export async function policyInForce(gate: Gate, digest: Hex): Promise<Policy> {
  const policy = await findPolicy(gate, digest)
  if (policy) return policy
  if (digest === zeroHash)
    throw new Refusal('NO_POLICY', 'no policy is anchored for this wallet', {
      hint: 'The owner runs `interlock policy anchor`.',
    })
  throw new Refusal(
    'UNKNOWN_POLICY',
    `PolicyRegistry holds the digest ${digest}, which matches no policy text that is known here`,
    {
      hint: 'Put the files with that digest in policy/, or have the owner run `interlock policy anchor`.',
    },
  )
}

/** A warning if the files on disk are not the policy in force. */
export function draftWarning(gate: Gate, inForce: Policy): string | undefined {
  const draft = tryDraft(gate)
  if (draft instanceof InputError)
    return `the policy files cannot be read, and the anchored policy stays in force (${draft.message})`
  if (draft.digest === inForce.digest) return undefined
  return 'the policy files differ from the policy in force, and change nothing until the owner runs `interlock policy anchor`'
}
