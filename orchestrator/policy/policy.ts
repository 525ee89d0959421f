import { type Address, type Hex, zeroAddress } from 'viem'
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
import { createNames, type Protocol, SEQUENCER_FEEDS } from '../protocols/index.ts'
import { type Agents, compileAgents, indexRules, type RuleBook } from './agents.ts'
import { type PolicyDocuments, policyDigest, policyText } from './digest.ts'
import { compileLimits, type Limits } from './limits.ts'
import { type Expansion, expandUse } from './presets.ts'
import { assertNoCircle, compilePrice } from './prices.ts'
import { compileRule, type Rule } from './rules.ts'
import { invariantsSchema, type PolicyFile, policySchema, type RuleInput } from './schema.ts'
import { DEFAULT_GRACE_PERIOD, resolveSequencer, type Sequencer } from './sequencer.ts'
import { type Places, placesOf, rightsIn } from './venues.ts'
import { compileWritePolicy, type WriteSettings } from './write-policy.ts'

/** Where a workspace keeps its draft of the rules. */
export const POLICY_FILE = 'policy/policy.json'
/** Where a workspace keeps its draft of the invariants. */
export const INVARIANTS_FILE = 'policy/invariants.json'

/** Both policy files, checked and resolved for one wallet. */
export type Policy = RuleBook & {
  digest: Hex
  /** What was digested. `readPolicyText` turns it back into this policy. */
  text: string
  chainId: number
  names: Names
  agents: Agents
  uses: Expansion[]
  places: Places
  sequencer?: Sequencer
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
  const written = compileNames(file, wallet, protocols)
  const uses = (file.use ?? []).map((input, index) =>
    expandUse(written, input, `${POLICY_FILE}: use[${index}]`),
  )
  const functions = new Map<string, Fn>()
  const ruleNames = new Set<string>()
  const compile = (input: RuleInput, where: string, use?: string): Rule => {
    if (ruleNames.has(input.name))
      throw new InputError(
        `${where}.name`,
        `"${input.name}" is used twice`,
        use ? 'Give this entry a "name" of its own.' : 'Rename one.',
      )
    ruleNames.add(input.name)
    return { ...compileRule(written, input, where, functions), use }
  }
  const rules = [
    ...file.rules.map((input, index) => compile(input, `${POLICY_FILE}: rules[${index}]`)),
    ...uses.flatMap((use, index) =>
      use.rules.map((input) => compile(input, `${POLICY_FILE}: use[${index}]`, use.name)),
    ),
  ]
  const names: Names = {
    ...written,
    rights: new Map([...rightsIn(rules), ...written.rights]),
    mentioned: new Set([
      ...written.mentioned,
      ...addressesIn(uses.map((use) => use.rules)).filter((address) => address !== zeroAddress),
    ]),
  }
  const agents = compileAgents(file.agents, rules, `${POLICY_FILE}: agents`)
  const text = policyText(documents)
  const writePolicy = compileWritePolicy(
    names,
    file.chainId,
    file.writePolicy ?? {},
    `${POLICY_FILE}: writePolicy`,
  )
  return {
    digest: policyDigest(text),
    text,
    chainId: file.chainId,
    names,
    ...indexRules(rules),
    agents,
    limits: compileLimits(names, { rules: ruleNames, agents }, invariants, INVARIANTS_FILE),
    writePolicy,
    uses,
    places: placesOf(rules),
    sequencer: sequencerOf(names, file, writePolicy),
  }
}

/** The policy's own feed, or else that of a price policy, or else the chain's. */
function sequencerOf(
  names: Names,
  { sequencer, chainId }: PolicyFile,
  { hooks }: WriteSettings,
): Sequencer | undefined {
  if (sequencer) return resolveSequencer(names, sequencer, `${POLICY_FILE}: sequencer`)
  const [ofHook] = [...hooks.values()].flatMap(
    (hook) => (hook.kind === 'price-safety' && hook.chainlink?.sequencer) || [],
  )
  const address = SEQUENCER_FEEDS[chainId]
  return ofHook ?? (address && { address, gracePeriod: DEFAULT_GRACE_PERIOD })
}

/** Refuses a draft that leaves a `bytes32` argument with no condition. A policy in force may. */
export function assertNoOpenWords({ rules }: Policy): void {
  for (const [index, { openWord }] of rules.entries()) {
    if (openWord === undefined) continue
    throw new InputError(
      `${POLICY_FILE}: rules[${index}].args`,
      `the bytes32 argument "${openWord}" has no condition, and could name a recipient`,
      `Add "${openWord}": { "in": [...] } with values or the names of addresses, or "${openWord}": "any" if every value may pass.`,
    )
  }
}

function addressesIn(rules: object): Address[] {
  return (JSON.stringify(rules).match(/(?<=")0x[0-9a-f]{40}(?=")/gi) ?? []).map(lowerAddress)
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
    const input = file.tokens?.[token.name] ?? { address: token.address }
    const { underlying, tolerance = 0 } = input
    const where = `${POLICY_FILE}: tokens.${token.name}`
    return {
      ...token,
      underlying:
        underlying === undefined ? undefined : resolveAddress(plain, underlying, `${where}.underlying`),
      tolerance: parseAmount(plain, tolerance, `${where}.tolerance`, token.address),
      ...compilePrice(plain, input, where),
    }
  })
  const names = createNames(wallet, detailed, addresses, addressesIn(file.rules), protocols)
  assertNoCircle(names, POLICY_FILE)
  return names
}
