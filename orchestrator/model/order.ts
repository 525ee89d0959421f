import type { AbiFunction, Address } from 'viem'
import type { Json } from '../base/index.ts'
import type { Call, Terms } from './intent/call.ts'

/** One call that the gate has checked, as an executor receives it. */
export type Order = {
  chainId: number
  from: Address
  call: Call
  /** The function that the matching rule decoded the calldata with, if it named one. */
  abi?: AbiFunction
  terms: Terms
  /** The block it was checked at. It cannot have landed at or before this block. */
  block: bigint
  /** With it, the transaction also points the wallet at this EIP-7702 delegate. */
  delegate?: Address
}

/** What is stored before anything is sent, so that a retry sends the same thing and nothing new. */
export type Attempt = {
  /** The transaction hash, or a remote executor's idempotency key. */
  id: string
  /** The signed bytes, or a remote executor's exact arguments. */
  payload: string
  /** Milliseconds since 1970. */
  createdAt: number
  /** What the executor has learned about it, as last saved through `Journal.remember`. */
  memo?: Json
}
