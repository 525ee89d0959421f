import type { Address, Hex } from 'viem'

/** One call from the wallet. Addresses and data are lower case. */
export type Call = { readonly to: Address; readonly value: bigint; readonly data: Hex }

/** The gas and fee fields that are traced and then signed. The gate sets them; a caller cannot. */
export type Terms = {
  readonly gas: bigint
  readonly maxFeePerGas: bigint
  readonly maxPriorityFeePerGas: bigint
}

/** An ERC-8021 builder code: its codes as plain text, their length, schema 0 and the marker. */
export function isBuilderCode(data: string): boolean {
  const [, codes = '', length = ''] =
    /^0x((?:[2-7][0-9a-f]){1,238})([0-9a-f]{2})00(?:8021){8}$/.exec(data) ?? []
  return codes !== '' && codes.length === 2 * Number.parseInt(length, 16)
}

/** Whether a call only sends ETH: it has no calldata, or just a builder code. */
export function isPlainTransfer({ data }: Pick<Call, 'data'>): boolean {
  return data === '0x' || isBuilderCode(data)
}
