import type { Address, Hex } from 'viem'
import type { Getter, KnownFunction } from '../model/index.ts'

/** A lending market as a policy writes it. */
export type Market = { loan: string; collateral: string; oracle: string; irm: string; lltv: string }

/** An entry of a policy's `use`, with its defaults. Addresses are as written, so they may be names. */
export type PresetTerms = {
  at: string
  address: Address
  assets: string[]
  markets: Market[]
  allow: string[]
}

/** A rule as a policy would write it. Its name follows that of its entry. */
export type PresetRule = { name: string } & Record<string, unknown>

/** How `policy add` looks at the chain and adds to the draft. Each adder gives the name to use. */
export type Surveyor = {
  /** The words of a getter's answer, or nothing if it fails. */
  read(getter: Getter): Promise<bigint[] | undefined>
  addToken(address: Address, fields?: Record<string, unknown>, name?: string): Promise<string>
  addAddress(address: Address, name: string): string
  /** Ends the command: the chain does not bear out one of its options. */
  fail(option: string, problem: string): never
}

/** What `policy add` was told. `assets` are tokens of the draft by now. */
export type PresetRequest = { at: Address; assets: { name: string; address: Address }[]; markets: Hex[] }

/** Rules for one protocol under a name. What a version expands to never changes, since a digest covers only the name. */
export type Preset = {
  /** With its version, such as `aave-v3@1`. */
  name: string
  /** What an entry lists. */
  takes: 'assets' | 'markets'
  /** What may be allowed, each with the words that lead up to the assets. */
  actions: Record<string, string>
  /** What holds whatever is allowed, in words. */
  promise: string
  rules(terms: PresetTerms): PresetRule[]
  /** Reads from the chain what an entry needs. `actions` are those that the contract has, if not all. */
  survey(
    request: PresetRequest,
    chain: Surveyor,
  ): Promise<{ at: string; assets?: string[]; markets?: Market[]; actions?: string[] }>
}

/** The condition that an address is the wallet. */
export const SELF = { in: ['self'] }

/** A rule for one function of a contract. */
export function callRule(
  name: string,
  to: string,
  { signature }: KnownFunction,
  args: Record<string, unknown>,
  more: Record<string, unknown> = {},
): PresetRule {
  return { name, to: [to], function: signature, args, ...more }
}

/** The rules that let some spenders be approved for some tokens, and any approval be taken back. */
export function approvalRules(tokens: readonly string[], spenders: string[]): PresetRule[] {
  const to = [...new Set(tokens)].filter((token) => token !== 'ETH')
  const approve = 'approve(address spender, uint256 amount)'
  return [
    ...(to.length > 0
      ? [{ name: 'approve', to, function: approve, args: { spender: { in: spenders } } }]
      : []),
    { name: 'revoke', revokes: true },
  ]
}

/** The address in a word of an answer. */
export function addressOf(word: bigint): Address {
  return `0x${BigInt.asUintN(160, word).toString(16).padStart(40, '0')}`
}
