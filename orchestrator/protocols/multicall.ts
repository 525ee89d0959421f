import type { Address, Hex } from 'viem'
import { decodeCanonical, type Fn, type KnownFunction } from '../model/index.ts'
import { defineFunction } from './protocol.ts'

/** Multicall3, which makes any call for anyone. It has the same address on every chain. */
export const MULTICALL3: Address = '0xca11bde05977b3631167028862be2a173976ca11'

/** The most calls that one `multicall` may hold, nested ones included. */
export const MAX_INNER_CALLS = 32
/** The most `multicall`s that may stand inside one another. */
export const MAX_MULTICALL_DEPTH = 3

/** The forms in which a router calls itself several times. */
export const MULTICALLS: readonly KnownFunction[] = [
  defineFunction('multicall(bytes[] data)'),
  defineFunction('multicall(uint256 deadline, bytes[] data)'),
  defineFunction('multicall(bytes32 previousBlockhash, bytes[] data)'),
]

const multicallFunction = (data: Hex): Fn | undefined =>
  MULTICALLS.find(({ selector }) => data.startsWith(selector))

/** Whether calldata is one of `MULTICALLS`. */
export function isMulticall(data: Hex): boolean {
  return multicallFunction(data) !== undefined
}

/**
 * The calls inside a `multicall` in the order they run, each nested `multicall` before its own.
 * Other calldata holds none. Gives `undefined` if an encoding is not canonical or a limit is passed.
 */
export function innerCalls(data: Hex): Hex[] | undefined {
  const found: Hex[] = []
  const open = (outer: Hex, depth: number): boolean => {
    const fn = multicallFunction(outer)
    if (!fn) return true
    if (depth > MAX_MULTICALL_DEPTH) return false
    const calls = decodeCanonical(fn, outer)?.args.at(-1) as Hex[] | undefined
    return calls?.every((inner) => found.push(inner) <= MAX_INNER_CALLS && open(inner, depth + 1)) ?? false
  }
  return open(data, 1) ? found : undefined
}
