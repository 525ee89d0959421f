import { max } from '../../base/index.ts'
import type { Bound, DecodedCall, Names } from '../../model/index.ts'
import { MULTICALLS } from '../multicall.ts'
import { gains, type Protocol } from '../protocol.ts'
import { ROUTER_FUNCTIONS } from './router-steps.ts'
import { readSwap } from './swaps.ts'

function declareSwap({ call }: DecodedCall, names: Names): Bound[] | undefined {
  const swap = readSwap(names, call)?.swap
  if (!swap) return undefined
  const { tokenIn, tokenOut, maxIn, minOut } = swap
  return [{ kind: 'send', token: tokenIn, least: 0n, most: maxIn }, gains(tokenOut, max(minOut, 1n))]
}

/** Uniswap's SwapRouter02 and v2 router. A `multicall` declares the one trade that its calls add up to. */
export const uniswapProtocol: Protocol = {
  functions: [...ROUTER_FUNCTIONS.values(), ...MULTICALLS].map((fn) => ({ ...fn, declare: declareSwap })),
}
