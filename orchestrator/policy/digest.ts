import type { Hex } from 'viem'
import { canonicalJson, sha256, toJson } from '../base/index.ts'

/** The two files' content, as parsed JSON. */
export type PolicyDocuments = { policy: unknown; invariants: unknown }

/**
 * The text that is digested and stored: `{"invariants":…,"policy":…}` in RFC 8785 form, with
 * addresses in lower case and without `$schema`. No default is filled in, so no release can change it.
 */
export function policyText({ policy, invariants }: PolicyDocuments): string {
  const normalize = (document: unknown): object => ({ ...(document as object), $schema: undefined })
  const text = canonicalJson(toJson({ policy: normalize(policy), invariants: normalize(invariants) }))
  return text.replace(/"0x[0-9a-fA-F]{40}"/g, (address) => address.toLowerCase())
}

/** The digest that PolicyRegistry holds for a policy text. */
export function policyDigest(text: string): Hex {
  return sha256(text)
}
