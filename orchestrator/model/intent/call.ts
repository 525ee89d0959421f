import type { Address, Hex } from 'viem'

/** One call from the wallet. Addresses and data are lower case. */
export type Call = { readonly to: Address; readonly value: bigint; readonly data: Hex }

/** The gas and fee fields that are traced and then signed. The gate sets them; a caller cannot. */
export type Terms = {
  readonly gas: bigint
  readonly maxFeePerGas: bigint
  readonly maxPriorityFeePerGas: bigint
}
