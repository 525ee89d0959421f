import { type Address, getAddress } from 'viem'
import { lowerAddress, quote } from '../../base/index.ts'
import { InputError } from '../errors.ts'
import { type Asset, NATIVE, PERMIT2 } from './assets.ts'
import { addressProblem } from './fields.ts'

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
}

/** Builds the vocabulary. `self` and `Permit2` are always in it. */
export function createNames(
  wallet: Address,
  tokens: Token[] = [],
  addresses: [string, Address][] = [],
  unnamed: Address[] = [],
): Names {
  const ether: Token = { name: 'ETH', address: NATIVE, standard: 'native', decimals: 18, tolerance: 0n }
  const entries: [string, Address][] = [
    ['Permit2', PERMIT2],
    ...addresses,
    ...tokens.map(({ name, address }): [string, Address] => [name, address]),
    ['self', wallet],
  ]
  return {
    wallet,
    tokens: new Map([ether, ...tokens].map((token) => [token.address, token])),
    addresses: new Map(entries),
    labels: new Map(entries.map(([name, address]) => [address, name])),
    mentioned: new Set([...entries.map(([, address]) => address), ...unnamed]),
  }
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

/** Reads `"ETH"`, a token's name or a token's address. */
export function resolveToken(names: Names, text: string, where: string): Address {
  return text === 'ETH' ? NATIVE : resolveAddress(names, text, where)
}

/** The policy's name for an address, or else the whole address, so that a look-alike shows. */
export function nameOf(names: Names, address: Address): string {
  return address === NATIVE ? 'ETH' : (names.labels.get(address) ?? getAddress(address))
}
