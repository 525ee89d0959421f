import type { Hex } from 'viem'
import { decodeCanonical, type Fn, parseFunction, selectorOf } from '../model/index.ts'

/** The most calls that one `multicall` may hold, nested ones included. */
export const MAX_INNER_CALLS = 32
/** The most `multicall`s that may stand inside one another. */
export const MAX_MULTICALL_DEPTH = 3

const SIGNATURES = new Map<Hex, string>([
  ['0xac9650d8', 'multicall(bytes[] data)'],
  ['0x5ae401dc', 'multicall(uint256 deadline, bytes[] data)'],
  ['0x1f0464d1', 'multicall(bytes32 previousBlockhash, bytes[] data)'],
])

/** Whether calldata is one of the forms in which a router calls itself several times. */
export function isMulticall(data: Hex): boolean {
  return SIGNATURES.has(selectorOf(data))
}

function multicallFunction(data: Hex): Fn | undefined {
  const signature = SIGNATURES.get(selectorOf(data))
  return signature === undefined ? undefined : parseFunction(signature, 'decoder')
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
