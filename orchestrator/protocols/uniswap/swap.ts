import type { Address } from 'viem'

/** The worst trade that a call's data allows. ETH is `NATIVE`, and is never confused with WETH. */
export type Swap = {
  tokenIn: Address
  tokenOut: Address
  maxIn: bigint
  minOut: bigint
  /** Set if a token outside the policy could take the ETH from the router, which would then draw this token instead. */
  mayDrawInstead?: Address
}

/**
 * What a call that trades comes to. `stray` says how funds would miss the wallet. `unclear` says why
 * the calldata, though it pays the wallet, does not amount to one trade with known bounds.
 * `trades` are those that pay the wallet even so.
 */
export type SwapReading = {
  swap?: Swap
  trades?: Swap[]
  stray?: string
  unclear?: string
  /** Why nothing about the call can be relied on. */
  unknown?: string
  /** Part of the output goes to a third party. `minOut` is net of that. */
  hasFee?: boolean
  /** The allowances in Permit2 that it sets for the router. */
  permits?: { token: Address; amount: bigint }[]
  /** A router of another version could read the calldata otherwise, so the trace must bear the reading out. */
  isByVersion?: boolean
}
