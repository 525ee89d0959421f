import type { Address, Hex } from 'viem'
import { lowerAddress } from '../../base/index.ts'
import { type Call, decodeCanonical, type KnownFunction, NATIVE, selectorOf } from '../../model/index.ts'
import { defineFunction } from '../protocol.ts'

// What each function of Uniswap's SwapRouter02 and v2 router does, one call at a time.

/** One trade along one path. `ends` is unset if the path is malformed. */
export type Leg = {
  kind: 'swap'
  ends?: [tokenIn: Address, tokenOut: Address]
  maxIn: bigint
  minOut: bigint
  recipient: Address
  /** It may take less than `maxIn`. */
  mayUnderspend: boolean
  /** It spends whatever the router holds of the input token, and nothing of the wallet's. */
  fromRouter?: boolean
  /** The tokens that its path leads through, besides its ends. */
  stops: Address[]
}

/** Sends on all that the router holds of a token. With no `token` that is WETH, which is unwrapped. */
export type Payout = { kind: 'payout'; token?: Address; least: bigint; recipient: Address }

/** One call to a router. A `fee` gives part of the router's balance to a third party. */
export type RouterStep = Leg | Payout | { kind: 'refund' } | { kind: 'fee' }

/** The members of every signature below. Each reader uses only those that its own signature has. */
type Args = Record<'tokenIn' | 'tokenOut' | 'token' | 'to', Address> &
  Record<'amountIn' | 'amountOut' | 'limit', bigint> & { route: Hex; path: Address[] }

type Reader = (args: Args, call: Call, wallet: Address) => RouterStep

/** The recipients that stand for the caller and for the router. */
export const MSG_SENDER = '0x0000000000000000000000000000000000000001'
export const ADDRESS_THIS = '0x0000000000000000000000000000000000000002'

/** A v3 path is a token, then a fee and a token for each pool. The router would ignore a stray tail. */
export function routeEnds(route: Hex): Leg['ends'] {
  const bytes = (route.length - 2) / 2
  if (bytes < 43 || (bytes - 20) % 23 !== 0) return undefined
  return [lowerAddress(route.slice(0, 42)), lowerAddress(`0x${route.slice(-40)}`)]
}

/** The first and last tokens of a v2 path. */
export function pathEnds([first, ...rest]: Address[]): Leg['ends'] {
  const last = rest.at(-1)
  return first && last && [lowerAddress(first), lowerAddress(last)]
}

function stopsOf({ route = '0x', path = [] }: Partial<Args>): Address[] {
  const hops = route.slice(2).match(/.{40}(.{6})?/g) ?? []
  return [...path, ...hops.map((hop) => `0x${hop.slice(0, 40)}`)].slice(1, -1).map(lowerAddress)
}

const singleEnds = ({ tokenIn, tokenOut }: Args): Leg['ends'] => pathEnds([tokenIn, tokenOut])

/** A swap of SwapRouter02. Only these read the recipients 1 and 2 as the caller and the router. */
function router02(exact: 'input' | 'output', endsOf: (args: Args) => Leg['ends']): Reader {
  return (args, call, wallet) => {
    const hasPriceLimit = Boolean(args.limit)
    return {
      kind: 'swap',
      ends: endsOf(args),
      maxIn: args.amountIn,
      // With a price limit, the router does not check that an exact output was delivered.
      minOut: exact === 'output' && hasPriceLimit ? 0n : args.amountOut,
      recipient: args.to === MSG_SENDER ? wallet : args.to === ADDRESS_THIS ? call.to : lowerAddress(args.to),
      mayUnderspend: exact === 'output' || hasPriceLimit,
      fromRouter: exact === 'input' && args.amountIn === 0n,
      stops: stopsOf(args),
    }
  }
}

/** A swap of the v2 router, which wraps, unwraps and refunds ETH by itself. */
function v2(ether?: 'in' | 'out'): Reader {
  return (args, call) => {
    const ends = pathEnds(args.path)
    return {
      kind: 'swap',
      ends: ends && [ether === 'in' ? NATIVE : ends[0], ether === 'out' ? NATIVE : ends[1]],
      maxIn: ether === 'in' ? call.value : args.amountIn,
      minOut: args.amountOut,
      recipient: lowerAddress(args.to),
      mayUnderspend: false,
      stops: stopsOf(args),
    }
  }
}

const payout: Reader = ({ token, amountOut, to }, _, wallet) => ({
  kind: 'payout',
  token: token && lowerAddress(token),
  least: amountOut,
  recipient: lowerAddress(to ?? wallet),
})
const fee: Reader = () => ({ kind: 'fee' })

const IN_OUT = 'uint256 amountIn, uint256 amountOut'
const OUT_IN = 'uint256 amountOut, uint256 amountIn'
const POOL = 'address tokenIn, address tokenOut, uint24 fee, address to'
const PATH = 'address[] path, address to'
const V2 = `${PATH}, uint256 deadline`
const TAXED = 'SupportingFeeOnTransferTokens'

const READERS: Record<string, Reader> = {
  [`exactInputSingle((${POOL}, ${IN_OUT}, uint160 limit))`]: router02('input', singleEnds),
  [`exactOutputSingle((${POOL}, ${OUT_IN}, uint160 limit))`]: router02('output', singleEnds),
  [`exactInput((bytes route, address to, ${IN_OUT}))`]: router02('input', ({ route }) => routeEnds(route)),
  // An exact output's path runs from the output to the input.
  [`exactOutput((bytes route, address to, ${OUT_IN}))`]: router02('output', ({ route }) =>
    pathEnds(routeEnds(route)?.toReversed() ?? []),
  ),
  [`swapExactTokensForTokens(${IN_OUT}, ${PATH})`]: router02('input', ({ path }) => pathEnds(path)),
  [`swapTokensForExactTokens(${OUT_IN}, ${PATH})`]: router02('output', ({ path }) => pathEnds(path)),
  'unwrapWETH9(uint256 amountOut, address to)': payout,
  'unwrapWETH9(uint256 amountOut)': payout,
  'sweepToken(address token, uint256 amountOut, address to)': payout,
  'sweepToken(address token, uint256 amountOut)': payout,
  'refundETH()': () => ({ kind: 'refund' }),
  'unwrapWETH9WithFee(uint256, address, uint256, address)': fee,
  'unwrapWETH9WithFee(uint256, uint256, address)': fee,
  'sweepTokenWithFee(address, uint256, address, uint256, address)': fee,
  'sweepTokenWithFee(address, uint256, uint256, address)': fee,
  [`swapExactTokensForTokens(${IN_OUT}, ${V2})`]: v2(),
  [`swapExactTokensForTokens${TAXED}(${IN_OUT}, ${V2})`]: v2(),
  [`swapTokensForExactTokens(${OUT_IN}, ${V2})`]: v2(),
  [`swapExactETHForTokens(uint256 amountOut, ${V2})`]: v2('in'),
  [`swapExactETHForTokens${TAXED}(uint256 amountOut, ${V2})`]: v2('in'),
  [`swapETHForExactTokens(uint256 amountOut, ${V2})`]: v2('in'),
  [`swapExactTokensForETH(${IN_OUT}, ${V2})`]: v2('out'),
  [`swapExactTokensForETH${TAXED}(${IN_OUT}, ${V2})`]: v2('out'),
  [`swapTokensForExactETH(${OUT_IN}, ${V2})`]: v2('out'),
}

/** The routers' functions by selector, each with its reader. */
export const ROUTER_FUNCTIONS: ReadonlyMap<Hex, KnownFunction & { read: Reader }> = new Map(
  Object.entries(READERS).map(([signature, read]) => {
    const fn = defineFunction(signature, { role: /^(exact|swap)/.test(signature) ? 'swap' : 'clearing' })
    return [fn.selector, { ...fn, read }]
  }),
)

/** Reads one call to a router, if it is the canonical encoding of a function that is known. */
export function readRouterStep(call: Call, wallet: Address): RouterStep | undefined {
  const known = ROUTER_FUNCTIONS.get(selectorOf(call.data))
  const values = known && decodeCanonical(known, call.data)?.args
  if (!known || !values) return undefined
  const { inputs } = known.abi
  const args =
    inputs[0]?.type === 'tuple'
      ? values[0]
      : Object.fromEntries(inputs.map(({ name }, index) => [name, values[index]]))
  return known.read(args as Args, call, wallet)
}
