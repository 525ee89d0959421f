import type { Address, Hex } from 'viem'
import { printable, quote } from '../base/index.ts'
import { messageOf, PAYLOADS } from '../model/index.ts'
import { type Policy, policyDigest, readPolicyText, reverifyRecord, reverifyResult } from '../policy/index.ts'
import type { TrailProblem } from './report.ts'

/** Checks a trail's `policy` entries, and its `evidence` entries by the policies that came before them. */
export type EvidenceCheck = {
  policy(payload: unknown): TrailProblem | undefined
  evidence(payload: unknown, wallet: Address): Promise<TrailProblem | undefined>
  /** How many results have been verified. */
  checked(): number
}

/** Needs no network. It keeps each policy's text, and only the last one used in compiled form. */
export function createEvidenceCheck(): EvidenceCheck {
  const texts = new Map<Hex, string>()
  let compiled: Policy | undefined
  let checked = 0

  async function findFault(payload: unknown, wallet: Address): Promise<string | undefined> {
    const evidence = PAYLOADS.evidence.safeParse(payload).data
    if (!evidence) return 'its payload is malformed'
    const text = texts.get(evidence.digest)
    if (text === undefined) return `no earlier entry holds the text of the policy ${evidence.digest}`
    if (compiled?.digest !== evidence.digest) compiled = readPolicyText(text, wallet)
    if (evidence.phase === 'after') {
      checked++
      return reverifyRecord(compiled, evidence.record)
    }
    for (const result of evidence.review.results) {
      checked++
      const fault = await reverifyResult(compiled, result, result.checkedAt)
      if (fault) return `write policy ${quote(result.policy)}: ${fault}`
    }
    return undefined
  }

  return {
    checked: () => checked,
    policy(payload) {
      const policy = PAYLOADS.policy.safeParse(payload).data
      if (!policy || policyDigest(policy.text) !== policy.digest)
        return { code: 'POLICY_MISMATCH', reason: "the policy's text does not match its digest" }
      texts.set(policy.digest, policy.text)
      return undefined
    },
    async evidence(payload, wallet) {
      const fault = await findFault(payload, wallet).catch(messageOf)
      if (fault === undefined) return undefined
      return { code: 'EVIDENCE_INVALID', reason: `the evidence does not verify: ${printable(fault, 500)}` }
    },
  }
}
