import type { Address, Hex } from 'viem'
import type { Venue } from '../venue.ts'
import type { Right } from './assets.ts'
import type { Call } from './call.ts'
import type { Bound } from './declaration.ts'
import type { Fn } from './functions.ts'
import type { Names } from './names.ts'

/** An event, from a receipt, a trace or a log query. */
export type EventLog = { address: Address; topics: readonly Hex[]; data: Hex }

/** What a call does to the wallet's own loan. `debtToken` shows that debt, if a token does. */
export type Lending = {
  kind: 'borrow' | 'repay' | 'pledge'
  token: Address
  amount?: bigint
  debtToken?: Address
}

/** A call with its arguments decoded. `address` and `amount` give one argument by its index. */
export type DecodedCall = {
  call: Call
  args: readonly unknown[]
  address(index: number): Address
  amount(index: number): bigint
}

/** All that Interlock knows of one function of a protocol. The entries are in `protocols/`. */
export type KnownFunction = Fn & {
  signature: string
  /** The one contract at which it has this meaning. Any contract, if unset. */
  at?: Address
  /** What a call says it does. `logs` are its trace's, for figures that calldata leaves open. Nothing if it does not say. */
  declare?(decoded: DecodedCall, names: Names, logs: readonly EventLog[]): Bound[] | undefined
  /** Why a call is refused under any rule, if it is. */
  objection?(decoded: DecodedCall, names: Names): string | undefined
  /** Where calls to a contract keep positions. `valuesAt` gives what an argument, or a member of one, can be. */
  venues?(at: Address, valuesAt: (...place: number[]) => readonly unknown[]): Venue[]
  lending?(decoded: DecodedCall, names: Names, logs: readonly EventLog[]): Lending | undefined
  /** The kind of right that the contract called can give. */
  right?: Right
  /** The signed order that a call confirms or cancels, by its hash. */
  order?(
    decoded: DecodedCall,
    names: Names,
  ): { hash: bigint; deadline: bigint; confirms: boolean } | undefined
  /** Whether a call has the form of a revoke. */
  revokes?(decoded: DecodedCall): boolean
  /** Which arguments say who is paid or allowed how much. With no `token`, it is the contract called. */
  gives?: { kind: 'send' | 'approve'; party: number; amount?: number; token?: number }
  /** The argument that is an amount of the contract called. */
  ownAmount?: number
  /** It may fail by returning false. */
  mayReturnFalse?: boolean
  /** A router's swap, a function that empties the router afterwards, or one that changes a position's liquidity. */
  role?: 'swap' | 'clearing' | 'liquidity'
}
