import {
  type Address,
  decodeFunctionData,
  type Hex,
  hexToBigInt,
  hexToNumber,
  parseAbi,
  size,
  slice,
  type TypedDataDefinition,
  verifyTypedData,
} from 'viem'
import { lowerAddress } from '../../base/index.ts'
import type { Transaction } from '../../chain/index.ts'
import type { Call } from '../../model/index.ts'

const STATION_ABI = parseAbi(['function execute(address wallet, address to, uint256 value, bytes payload)'])
// The payload is packed: signature, nonce, deadline, then the calldata.
const NONCE_AT = 65
const DEADLINE_AT = 81
const DATA_AT = 85

/** What a wallet signs for its sponsor. `nonce` is the sponsor's count, not the account's. */
export type Execution = { wallet: Address; call: Call; nonce: bigint; deadline: number }

/**
 * The call inside a transaction to the gas station, or nothing if it is no such transaction.
 * Anyone can write one for any wallet: only a successful receipt shows that the wallet signed it.
 */
export function unwrapSponsored(
  transaction: Pick<Transaction, 'to' | 'input'>,
  { station }: { station: Address },
): (Execution & { signature: Hex }) | undefined {
  const args = transaction.to === station ? decodeExecute(transaction.input) : undefined
  if (!args || size(args[3]) < DATA_AT) return undefined
  const [wallet, to, value, payload] = args
  return {
    wallet: lowerAddress(wallet),
    call: { to: lowerAddress(to), value, data: `0x${payload.slice(2 + 2 * DATA_AT)}` },
    signature: slice(payload, 0, NONCE_AT),
    nonce: hexToBigInt(slice(payload, NONCE_AT, DEADLINE_AT)),
    deadline: hexToNumber(slice(payload, DEADLINE_AT, DATA_AT)),
  }
}

/** The EIP-712 message behind a sponsored call. */
export function executionTypedData(execution: Execution, chainId: number): TypedDataDefinition {
  const { wallet, call, nonce, deadline } = execution
  return {
    domain: { name: 'TKGasDelegate', version: '1.1', chainId, verifyingContract: wallet },
    types: {
      Execution: [
        { name: 'nonce', type: 'uint128' },
        { name: 'deadline', type: 'uint32' },
        { name: 'to', type: 'address' },
        { name: 'value', type: 'uint256' },
        { name: 'data', type: 'bytes' },
      ],
    },
    primaryType: 'Execution',
    message: { nonce, deadline, ...call },
  }
}

/** Whether a wallet signed a sponsored call. Anyone can write one with any bytes as its signature, and viem throws on malformed ones. */
export function isSignedBy(
  address: Address,
  execution: Execution & { signature: Hex },
  chainId: number,
): Promise<boolean> {
  const { signature } = execution
  return verifyTypedData({ ...executionTypedData(execution, chainId), address, signature }).catch(() => false)
}

function decodeExecute(data: Hex): readonly [Address, Address, bigint, Hex] | undefined {
  try {
    return decodeFunctionData({ abi: STATION_ABI, data }).args
  } catch {
    return undefined
  }
}
