import type { Address } from 'viem'
import type { Call } from './call.ts'
import type { Bound } from './declaration.ts'
import type { Fn } from './functions.ts'
import type { Names } from './names.ts'

/** A call with its arguments decoded. `address` and `amount` give one argument by its index. */
export type DecodedCall = {
  call: Call
  args: readonly unknown[]
  address(index: number): Address
  amount(index: number): bigint
}

/** All that Interlock knows of one function of a protocol. The entries are in `protocols/`. */
export type KnownFunction = Fn & {
  /** The one contract at which it has this meaning. Any contract, if unset. */
  at?: Address
  /** What a call says it does, from its calldata alone. Nothing if the calldata does not say. */
  declare?(decoded: DecodedCall, names: Names): Bound[] | undefined
  /** Whether a call has the form of a revoke. */
  revokes?(decoded: DecodedCall): boolean
  /** Which arguments say who is paid or allowed how much. With no `token`, it is the contract called. */
  gives?: { kind: 'send' | 'approve'; party: number; amount?: number; token?: number }
  /** The argument that is an amount of the contract called. */
  ownAmount?: number
  /** It may fail by returning false. */
  mayReturnFalse?: boolean
  /** A router's swap, or a function that empties the router afterwards. */
  role?: 'swap' | 'clearing'
}
