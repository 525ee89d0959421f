import { type Address, type Hex, toFunctionSelector } from 'viem'
import { type Grant, selectorOf, wordAt } from '../model/index.ts'
import { selectorsOf } from './protocol.ts'

// A token's own signatures: ERC-2612 permits and their variants, and ERC-3009 payments.

/** The getters that say whether a signature fits a token, and whether it has been used. */
export const PERMIT_GETTERS = selectorsOf({
  domainSeparator: 'DOMAIN_SEPARATOR()',
  orderDomain: 'domainSeparator()',
  nonces: 'nonces(address)',
  unorderedNonces: 'nonces(address,uint256)',
  authorizationState: 'authorizationState(address,bytes32)',
})

/** Where contracts count an owner's permits: ERC-2612's and DAI's getter, Aave's, Morpho's, and that of meta-transactions. */
export const PERMIT_COUNTERS: readonly Hex[] = [
  PERMIT_GETTERS.nonces,
  ...['_nonces(address)', 'nonce(address)', 'getNonce(address)'].map(toFunctionSelector),
]

/** ERC-3009's `AuthorizationUsed(authorizer, nonce)`. */
export const AUTHORIZATION_USED: Hex = '0x98de503528ee59b575ef0c0a2576a82497bfc029a5685b209e9ec333479b10a5'

/** ERC-2612's `permit`, and DAI's. Both begin with the owner and the spender. */
const PERMITS: readonly Hex[] = ['0xd505accf', '0x8fcbaf0c']

/** Whether a call submits a permit for a grant of `owner`. */
export function submitsPermit(
  { to, input }: { to: Address; input: Hex },
  owner: Address,
  grant: Grant,
): boolean {
  if (to !== grant.token || !PERMITS.includes(selectorOf(input))) return false
  return [owner, grant.spender].every((party, index) => wordAt(input.slice(10), index) === BigInt(party))
}
