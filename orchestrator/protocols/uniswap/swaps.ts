import type { Address } from 'viem'
import { max, sum } from '../../base/index.ts'
import { type Call, NATIVE, type Names, nameOf } from '../../model/index.ts'
import { innerCalls, isMulticall } from '../multicall.ts'
import { isWrappedEther } from '../weth.ts'
import { type Leg, type Payout, type RouterStep, readRouterStep } from './router-steps.ts'

import type { Swap, SwapReading } from './swap.ts'
import { readCommands } from './universal-router.ts'

/** Trades in progress: those that have paid the wallet, and those whose output the router holds. */
type Route = { paid: Swap[]; held: Swap[]; stray?: string; unclear?: string }

/** Reads a call to one of Uniswap's routers. Gives `undefined` if it holds no swap. */
export function readSwap(names: Names, call: Call): SwapReading | undefined {
  const commands = readCommands(names, call)
  if (commands) return commands
  const parts = isMulticall(call.data) ? (innerCalls(call.data) ?? []) : [call.data]
  const steps = parts
    .filter((data) => !isMulticall(data))
    .map((data) => readRouterStep({ ...call, data }, names.wallet))
  if (!steps.some((step) => step?.kind === 'swap')) return undefined

  const route: Route = { paid: [], held: [] }
  for (const step of steps) {
    if (!step) route.unclear ??= 'the multicall holds a function that no decoder knows'
    else if (step.kind === 'swap') trade(names, call, route, step)
    else if (step.kind === 'payout') payOut(names, route, step)
    else if (step.kind === 'fee') route.stray ??= 'part of the output would go to a fee recipient'
  }
  const [left] = route.held
  if (left) route.stray ??= `the ${nameOf(names, left.tokenOut)} bought would be left in the router`
  const swap = merge(route, route.paid)
  if (swap && call.value > 0n) payWithEther(names, call, route, swap, steps)
  if (route.stray) return { stray: route.stray }
  if (swap?.tokenIn === swap?.tokenOut) route.unclear ??= 'it sells and buys the same token'
  if (!route.unclear) return { swap, trades: swap && [swap] }
  const isPaidInEther = ({ tokenIn, maxIn }: Swap): boolean =>
    isWrappedEther(names, tokenIn) && call.value >= maxIn
  const trades = route.paid.map((leg) => (isPaidInEther(leg) ? { ...leg, tokenIn: NATIVE } : leg))
  return { unclear: route.unclear, trades }
}

function trade(names: Names, call: Call, route: Route, leg: Leg): void {
  if (!leg.ends) {
    route.stray ??= 'the path is malformed, so its output cannot be followed'
    return
  }
  const [tokenIn, tokenOut] = leg.ends
  const swap: Swap = { tokenIn, tokenOut, maxIn: leg.maxIn, minOut: leg.minOut }
  if (leg.fromRouter) {
    const earlier = take(route, (token) => token === tokenIn)
    if (!earlier) route.unclear ??= 'an amountIn of 0 spends whatever the router holds'
    else if (leg.mayUnderspend) route.stray ??= `some ${nameOf(names, tokenIn)} could be left in the router`
    else Object.assign(swap, { tokenIn: earlier.tokenIn, maxIn: earlier.maxIn })
  }
  exposeHeld(route)
  // A v3 pool pays out before it is paid, so a third token's code can run while the router holds this output too.
  const isExposed = leg.stops.length > 0 || leg.fromRouter
  if (leg.recipient === call.to) route.held.push(isExposed ? { ...swap, minOut: 0n } : swap)
  else deliver(names, route, leg.recipient, swap)
}

/** Anyone may sweep the router, so once a token's code has run, only a later payout's minimum is sure. */
function exposeHeld(route: Route): void {
  route.held = route.held.map((swap) => ({ ...swap, minOut: 0n }))
}

function payOut(names: Names, route: Route, { token, least, recipient }: Payout): void {
  const swap = take(route, (held) => (token ? held === token : isWrappedEther(names, held)))
  const paid = swap && { ...swap, tokenOut: token ?? NATIVE, minOut: max(swap.minOut, least) }
  exposeHeld(route)
  deliver(names, route, recipient, paid)
}

function deliver(names: Names, route: Route, recipient: Address, swap?: Swap): void {
  if (recipient !== names.wallet)
    route.stray ??= `the output would go to ${nameOf(names, recipient)}, not to the wallet`
  if (swap) route.paid.push(swap)
}

/** Removes from the router all that it holds of a token, as one trade. */
function take(route: Route, isWanted: (token: Address) => boolean): Swap | undefined {
  const taken = route.held.filter(({ tokenOut }) => isWanted(tokenOut))
  route.held = route.held.filter((swap) => !taken.includes(swap))
  return merge(route, taken)
}

/** Adds up the legs of a trade that is split between pools. */
function merge(route: Route, legs: Swap[]): Swap | undefined {
  const [first] = legs
  if (!first) return undefined
  if (legs.some(({ tokenIn, tokenOut }) => tokenIn !== first.tokenIn || tokenOut !== first.tokenOut))
    route.unclear ??= 'it trades more than one pair'
  return { ...first, maxIn: sum(legs.map((leg) => leg.maxIn)), minOut: sum(legs.map((leg) => leg.minOut)) }
}

/** SwapRouter02 pays for WETH with the ETH it was sent, if that is enough. Anyone may take what is left. */
function payWithEther(
  names: Names,
  { value }: Call,
  route: Route,
  swap: Swap,
  steps: (RouterStep | undefined)[],
): void {
  if (swap.tokenIn === NATIVE && steps.length === 1) return
  const legs = steps.filter((step) => step?.kind === 'swap')
  const wrapped = legs.filter(({ ends }) => ends && isWrappedEther(names, ends[0]))
  const isCovered = isWrappedEther(names, swap.tokenIn) && value >= swap.maxIn
  const isSpent =
    !wrapped.some((leg) => leg.mayUnderspend || leg.fromRouter) &&
    value === sum(wrapped.map((leg) => leg.maxIn))
  const lastOf = (kind: string): number => steps.findLastIndex((step) => step?.kind === kind)
  const firstRefund = steps.findIndex((step) => step?.kind === 'refund')
  if (!isSpent && lastOf('refund') < lastOf('swap'))
    route.stray ??= 'unspent ETH could be left in the router, as no refundETH follows the swap'
  if (
    !isCovered ||
    wrapped.some((leg) => leg.fromRouter) ||
    (firstRefund >= 0 && firstRefund < lastOf('swap'))
  )
    route.unclear ??= 'the ETH sent is not what pays for the whole swap'
  const path = legs.flatMap(({ ends = [], stops }) => [...ends, ...stops])
  if (path.some((token) => !names.tokens.has(token) && !isWrappedEther(names, token)))
    swap.mayDrawInstead = swap.tokenIn
  swap.tokenIn = NATIVE
}
