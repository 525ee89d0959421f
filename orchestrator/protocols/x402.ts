import { type Address, type Hex, toFunctionSelector } from 'viem'
import { selectorOf, wordAt, X402_SPENDERS } from '../model/index.ts'

const PERMIT = '((address,uint256),uint256,uint256)'
const REST = 'uint256,address,(address,address,uint256),bytes'

/** The word at which the signed transfer starts, in each function that settles an `upto` payment. */
const STARTS: Record<Hex, number> = {
  [toFunctionSelector(`settle(${PERMIT},${REST})`)]: 0,
  [toFunctionSelector(`settleWithPermit((uint256,uint256,bytes32,bytes32,uint8),${PERMIT},${REST})`)]: 5,
}

/** The nonce and the amount, if a call settles an `upto` payment of `owner`. */
export function uptoSettlement(
  to: Address | undefined,
  input: Hex,
  owner: Address,
): { nonce: bigint; amount: bigint } | undefined {
  const start = STARTS[selectorOf(input)]
  if (to !== X402_SPENDERS.upto || start === undefined) return undefined
  const word = (index: number): bigint => wordAt(input.slice(10), start + index)
  return word(5) === BigInt(owner) ? { nonce: word(2), amount: word(4) } : undefined
}
