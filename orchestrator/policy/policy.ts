import type { Address, Hex } from 'viem'
import { lowerAddress } from '../base/index.ts'
import {
  type Fn,
  InputError,
  NATIVE,
  type Names,
  parseAmount,
  parseInput,
  resolveAddress,
  type Token,
} from '../model/index.ts'
import { createNames, type Protocol } from '../protocols/index.ts'
import { type PolicyDocuments, policyDigest, policyText } from './digest.ts'
import { compileLimits, type Limits } from './limits.ts'
import { compileRule, type Rule } from './rules.ts'
import { invariantsSchema, type PolicyFile, policySchema } from './schema.ts'
import { compileWritePolicy, type WriteSettings } from './write-policy.ts'

/** Where a workspace keeps its draft of the rules. */
export const POLICY_FILE = 'policy/policy.json'
/** Where a workspace keeps its draft of the invariants. */
export const INVARIANTS_FILE = 'policy/invariants.json'

/** Both policy files, checked and resolved for one wallet. */
export type Policy = {
  digest: Hex
  /** What was digested. `readPolicyText` turns it back into this policy. */
  text: string
  chainId: number
  names: Names
  rules: Rule[]
  /** Plain transfers are under `0x`. */
  rulesBySelector: ReadonlyMap<Hex, Rule[]>
  /** The names of what may be called on each target that a rule lists, for a refusal's words. */
  functionsByTarget: ReadonlyMap<Address, Set<string>>
  revokeRules: Rule[]
  limits: Limits
  writePolicy: WriteSettings
}

/** Checks and resolves both files. Throws an `InputError` that names the file and field at fault. */
export function compilePolicy(
  documents: PolicyDocuments,
  wallet: Address,
  protocols?: readonly Protocol[],
): Policy {
  const file = parseInput(policySchema, documents.policy, POLICY_FILE)
  const invariants = parseInput(invariantsSchema, documents.invariants, INVARIANTS_FILE)
  const names = compileNames(file, wallet, protocols)
  const functions = new Map<string, Fn>()
  const ruleNames = new Set<string>()
  const rulesBySelector = new Map<Hex, Rule[]>()
  const functionsByTarget = new Map<Address, Set<string>>()
  const rules = file.rules.map((input, index) => {
    const where = `${POLICY_FILE}: rules[${index}]`
    if (ruleNames.has(input.name))
      throw new InputError(`${where}.name`, `"${input.name}" is used twice`, 'Rename one.')
    ruleNames.add(input.name)
    return compileRule(names, input, where, functions)
  })
  for (const rule of rules.filter(({ revokes, sign }) => !revokes && !sign)) {
    const selector = rule.fn?.selector ?? '0x'
    rulesBySelector.get(selector)?.push(rule) ?? rulesBySelector.set(selector, [rule])
    const name = rule.fn?.abi.name ?? 'plain transfers'
    for (const target of rule.targets ?? [])
      functionsByTarget.set(target, (functionsByTarget.get(target) ?? new Set<string>()).add(name))
  }
  const text = policyText(documents)
  return {
    digest: policyDigest(text),
    text,
    chainId: file.chainId,
    names,
    rules,
    rulesBySelector,
    functionsByTarget,
    revokeRules: rules.filter(({ revokes }) => revokes),
    limits: compileLimits(names, ruleNames, invariants, INVARIANTS_FILE),
    writePolicy: compileWritePolicy(
      names,
      file.chainId,
      file.writePolicy ?? {},
      `${POLICY_FILE}: writePolicy`,
    ),
  }
}

/** Compiles a policy from its stored text. */
export function readPolicyText(text: string, wallet: Address): Policy {
  return compilePolicy(JSON.parse(text), wallet)
}

function compileNames(file: PolicyFile, wallet: Address, protocols?: readonly Protocol[]): Names {
  const addresses = Object.entries(file.addresses ?? {})
  const written = Object.entries(file.tokens ?? {})
  const seen = new Map<Address, string>([[NATIVE, 'ETH']])
  const tokens = written.map(([name, { address, decimals, standard = 'erc20' }]): Token => {
    const where = `${POLICY_FILE}: tokens.${name}`
    if (file.addresses?.[name]) throw new InputError(where, 'is also a name under "addresses"', 'Rename one.')
    if (seen.has(address))
      throw new InputError(where, `has the same address as ${seen.get(address)}`, 'Keep one.')
    seen.set(address, name)
    if (standard === 'erc20' && decimals === undefined)
      throw new InputError(`${where}.decimals`, 'is missing', 'Add the number that its decimals() returns.')
    return { name, address, standard, decimals: decimals ?? 0, tolerance: 0n }
  })
  const plain = createNames(wallet, tokens, addresses, [], protocols)
  const detailed = tokens.map((token): Token => {
    const { underlying, tolerance = 0 } = file.tokens?.[token.name] ?? {}
    const where = `${POLICY_FILE}: tokens.${token.name}`
    return {
      ...token,
      underlying:
        underlying === undefined ? undefined : resolveAddress(plain, underlying, `${where}.underlying`),
      tolerance: parseAmount(plain, tolerance, `${where}.tolerance`, token.address),
    }
  })
  const unnamed = JSON.stringify(file.rules).match(/(?<=")0x[0-9a-f]{40}(?=")/gi) ?? []
  return createNames(wallet, detailed, addresses, unnamed.map(lowerAddress), protocols)
}
