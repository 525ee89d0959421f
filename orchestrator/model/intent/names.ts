import { type Address, getAddress, type Hex } from 'viem'
import { lowerAddress, quote } from '../../base/index.ts'
import { InputError } from '../errors.ts'
import { type Asset, NATIVE, type Right } from './assets.ts'
import { addressProblem } from './fields.ts'

/** What one whole token is worth: a fixed sum, a feed's answer, one whole of another token, or what its vault says. */
export type Price =
  | { kind: 'fixed'; usd: bigint }
  | { kind: 'feed'; feed: Address; maxAge: number }
  | { kind: 'as' | 'vault'; token: Address }

/** A token as the policy pins it. Nothing here is ever read from the token itself. */
export type Token = {
  name: string
  address: Address
  standard: Asset['standard']
  decimals: number
  /** For an ERC-4626 vault, the token that it takes deposits in. */
  underlying?: Address
  /** How many base units a balance change may miss a declared amount by. */
  tolerance: bigint
  price?: Price
  /** Its balance is what the wallet owes of this token. */
  debtOf?: Address
}

/** The policy's vocabulary for one wallet. */
export type Names = {
  wallet: Address
  /** By address, the chain's own coin included. */
  tokens: ReadonlyMap<Address, Token>
  addresses: ReadonlyMap<string, Address>
  labels: ReadonlyMap<Address, string>
  /** Every address that the policy holds, with a name or without. */
  mentioned: ReadonlySet<Address>
  /** The protocols' functions, by selector. */
  // The two types name each other, so an import would be a cycle.
  functions: ReadonlyMap<Hex, import('./known-function.ts').KnownFunction>
  /** The contracts at which the wallet may have given a right. */
  rights: ReadonlyMap<Address, Right>
}

/** The token that another stands for unit for unit, as a deposit or a debt does. Otherwise the token itself. */
export function pegOf({ tokens }: Names, token: Address): Address {
  const own = tokens.get(token)
  const peg = token !== NATIVE && own?.price?.kind === 'as' ? tokens.get(own.price.token) : undefined
  return peg && peg.decimals === own?.decimals ? peg.address : token
}

/** Reads an address, a name from the policy or `"self"`. */
export function resolveAddress(names: Names, text: string, where: string): Address {
  const named = names.addresses.get(text)
  if (named) return named
  if (/^\s*0x/i.test(text)) {
    const problem = addressProblem(text)
    if (problem) throw new InputError(where, problem)
    return lowerAddress(text)
  }
  const known = [...names.addresses.keys()]
  const near = known.find((name) => name.toLowerCase() === text.trim().toLowerCase())
  throw new InputError(
    where,
    `${quote(text)} is not an address or a name in the policy`,
    near ? `Did you mean "${near}"?` : `Use an address, or one of: ${known.slice(0, 12).join(', ')}.`,
  )
}

/** Reads a list of addresses or names. Anything else, such as `"any"`, gives nothing. */
export function resolveAddresses(
  names: Names,
  list: string[] | string | undefined,
  where: string,
): Set<Address> | undefined {
  if (!Array.isArray(list)) return undefined
  return new Set(list.map((text, index) => resolveAddress(names, text, `${where}[${index}]`)))
}

/** Reads `"ETH"`, a token's name or a token's address. */
export function resolveToken(names: Names, text: string, where: string): Address {
  return text === 'ETH' ? NATIVE : resolveAddress(names, text, where)
}

/** The policy's name for an address, or else the whole address, so that a look-alike shows. */
export function nameOf(names: Names, address: Address): string {
  return address === NATIVE ? 'ETH' : (names.labels.get(address) ?? getAddress(address))
}

/** The policy's tokens of which the wallet has one balance. An ERC-1155 collection has one for each id. */
export function tokensWithBalance({ tokens }: Pick<Names, 'tokens'>): Token[] {
  return [...tokens.values()].filter(({ standard }) => standard !== 'erc1155')
}
