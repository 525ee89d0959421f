import { type Address, type Hex, zeroAddress } from 'viem'
import { addTo, lowerAddress, max, min } from '../../base/index.ts'
import {
  type Call,
  decodeCanonical,
  type Fn,
  type KnownFunction,
  NATIVE,
  type Names,
  nameOf,
  parseFunction,
  selectorOf,
} from '../../model/index.ts'
import { defineFunction } from '../protocol.ts'
import { wrappedEtherOf } from '../weth.ts'
import { ADDRESS_THIS, MSG_SENDER, pathEnds, routeEnds } from './router-steps.ts'
import type { SwapReading } from './swap.ts'

// The Universal Router runs a list of commands over its own balances. They are run here over bounds:
// the most that is taken from the wallet, and the least that the router holds and pays back.

/** The router's two entry points. */
export const EXECUTE: readonly KnownFunction[] = [
  defineFunction('execute(bytes commands, bytes[] inputs, uint256 deadline)', { role: 'swap' }),
  defineFunction('execute(bytes commands, bytes[] inputs)', { role: 'swap' }),
]

const MAX_COMMANDS = 64
const MAY_FAIL = 0x80
/** As an amount: all that the router holds. */
const ALL = 2n ** 255n

/** The least of a token that is held. If `isExact`, there is no more than that. */
type Held = { least: bigint; isExact: boolean }

type Run = {
  names: Names
  router: Address
  taken: Map<Address, bigint>
  paid: Map<Address, bigint>
  held: Map<Address, Held>
  permits: { token: Address; amount: bigint }[]
  hasFee: boolean
  stray?: string
  /** The token that the next command, a v2 swap, expects to find in its pair. */
  prepaid?: Address
}

/** Thrown for a command whose outcome cannot be bounded. */
class Unknown extends Error {}

/** The members of every layout below. Each command uses only those that its own has. */
type Args = Record<'token' | 'to', Address> &
  Record<'amount' | 'limit', bigint> & {
    fromWallet: boolean
    route: Hex
    path: Address[]
    details: Permit | Permit[]
    spender: Address
    actions: Hex
    inputs: Hex[]
    pool: Record<'token0' | 'token1', Address>
    zeroForOne: boolean
    hops: { token: Address }[]
  }
type Permit = { token: Address; amount: bigint }

const parsed = new Map<string, Fn>()

/** Decodes an input by the first layout of which it is the one canonical encoding. Routers differ by version. */
function decode(input: Hex, ...layouts: string[]): Args {
  for (const layout of layouts) {
    const fn = parsed.get(layout) ?? parseFunction(`input(${layout})`, 'protocol')
    parsed.set(layout, fn)
    const decoded = decodeCanonical(fn, `${fn.selector}${input.slice(2)}`)
    if (decoded?.trailing !== '0x') continue
    const members = fn.abi.inputs.map(({ name }, index) =>
      name ? { [name]: decoded.args[index] } : decoded.args[index],
    )
    return Object.assign({}, ...members)
  }
  throw new Unknown('has an input that is not canonically encoded')
}

const currency = (token: string): Address => (token === zeroAddress ? NATIVE : lowerAddress(token))

function add(balances: Map<Address, Held>, token: Address, least: bigint, isExact: boolean): void {
  const earlier = balances.get(token) ?? { least: 0n, isExact: true }
  balances.set(token, { least: earlier.least + least, isExact: earlier.isExact && isExact })
}

/** Takes up to `most` from a balance, and gives the least that this can be. */
function remove(balances: Map<Address, Held>, token: Address, most: bigint, isExact = true): bigint {
  const held = balances.get(token)
  if (!held) return 0n
  const rest = { least: max(0n, held.least - most), isExact: held.isExact && isExact }
  if (most === ALL || (rest.isExact && rest.least === 0n)) balances.delete(token)
  else balances.set(token, rest)
  return min(held.least, most)
}

function spend(run: Run, token: Address, most: bigint, fromWallet: boolean, isExact: boolean): void {
  if (!fromWallet || token === NATIVE) remove(run.held, token, most, isExact)
  else if (most === ALL) throw new Unknown("takes from the wallet an amount that the router's balance sets")
  else addTo(run.taken, token, most)
}

function isThirdParty({ names, router }: Run, to: Address): boolean {
  return ![MSG_SENDER, ADDRESS_THIS, names.wallet, router].includes(lowerAddress(to))
}

function deliver(run: Run, to: Address, token: Address, least: bigint, isExact = false): void {
  if (isThirdParty(run, to))
    run.stray ??= `the output would go to ${nameOf(run.names, lowerAddress(to))}, not to the wallet`
  else if (to === ADDRESS_THIS || lowerAddress(to) === run.router) add(run.held, token, least, isExact)
  else addTo(run.paid, token, least)
}

/** Pays out part of a balance. What goes to a third party is a fee. */
function payPart(run: Run, balances: Map<Address, Held>, to: Address, token: Address, amount: bigint): void {
  const least = remove(balances, token, amount, false)
  if (isThirdParty(run, to)) run.hasFee = true
  else deliver(run, to, token, least)
}

function portion(balances: Map<Address, Held>, token: Address, parts: bigint, whole: bigint): bigint {
  return ((balances.get(token)?.least ?? 0n) * parts) / whole
}

/** Sends on all that the router holds of one token, as `paid`. */
function payAll(run: Run, to: Address, token: Address, paid: Address, least: bigint): void {
  const held = run.held.get(token)
  run.held.delete(token)
  if (held || least > 0n) deliver(run, to, paid, max(least, held?.least ?? 0n), held?.isExact)
}

type Command = (run: Run, input: Hex) => void

function swapLayouts(path: string): string[] {
  const layout = `address to, uint256 amount, uint256 limit, ${path}, bool fromWallet`
  return [layout, `${layout}, uint256[] hopPrices`]
}

const [V3, V2] = [swapLayouts('bytes route'), swapLayouts('address[] path')]

function swap(layouts: string[], exact: 'input' | 'output'): Command {
  return (run, input) => {
    const { to, amount, limit, route, path, fromWallet } = decode(input, ...layouts)
    const ends = layouts === V3 ? routeEnds(route) : pathEnds(path)
    if (!ends) throw new Unknown('has a malformed path')
    // A v3 path for an exact output runs from the output to the input.
    const [tokenIn, tokenOut] = layouts === V3 && exact === 'output' ? [ends[1], ends[0]] : ends
    const [most, least] = exact === 'input' ? [amount, limit] : [limit, amount]
    spend(run, tokenIn, most, fromWallet, exact === 'input')
    // A mixed route pays the next pair directly. The last leg's minimum bounds it, whoever that is.
    if (tokenOut !== run.prepaid || !isThirdParty(run, to)) deliver(run, to, tokenOut, least)
  }
}

const PERMIT = '(address token, uint160 amount, uint48 expiration, uint48 nonce)'

function permit(details: string): Command {
  return (run, input) => {
    const args = decode(input, `(${details} details, address spender, uint256 deadline), bytes signature`)
    if (lowerAddress(args.spender) !== run.router) throw new Unknown('submits a permit for another spender')
    for (const { token, amount } of [args.details].flat())
      run.permits.push({ token: lowerAddress(token), amount })
  }
}

function payPortion(whole: bigint): Command {
  return (run, input) => {
    const { token, to, amount } = decode(input, 'address token, address to, uint256 amount')
    payPart(run, run.held, to, currency(token), portion(run.held, currency(token), amount, whole))
  }
}

const PERMIT_COMMANDS = [0x03, 0x0a]
const V2_EXACT_INPUT = 0x08

const COMMANDS: Record<number, Command> = {
  0: swap(V3, 'input'),
  1: swap(V3, 'output'),
  2(run, input) {
    const { token, to, amount } = decode(input, 'address token, address to, uint160 amount')
    spend(run, lowerAddress(token), amount, true, true)
    deliver(run, to, lowerAddress(token), amount, true)
  },
  3: permit(`${PERMIT}[]`),
  4(run, input) {
    const { token, to, amount } = decode(input, 'address token, address to, uint160 amount')
    payAll(run, to, currency(token), currency(token), amount)
  },
  5(run, input) {
    const { token, to, amount } = decode(input, 'address token, address to, uint256 amount')
    payPart(run, run.held, to, currency(token), amount)
  },
  6: payPortion(10_000n),
  7: payPortion(10n ** 18n),
  8: swap(V2, 'input'),
  9: swap(V2, 'output'),
  10: permit(PERMIT),
  11(run, input) {
    const { to, amount } = decode(input, 'address to, uint256 amount')
    const wrapped = wrappedEtherOf(run.names)
    if (amount === ALL) payAll(run, to, NATIVE, wrapped, 0n)
    else deliver(run, to, wrapped, remove(run.held, NATIVE, amount), true)
  },
  12(run, input) {
    const { to, amount } = decode(input, 'address to, uint256 amount')
    payAll(run, to, wrappedEtherOf(run.names), NATIVE, amount)
  },
  14: (_, input) => void decode(input, 'address owner, address token, uint256 amount'),
  16: runV4,
}

const POOL =
  '(address token0, address token1, uint24 fee, int24 spacing, address hooks) pool, bool zeroForOne'
const HOPS = 'address token, (address token, uint256 fee, int24 spacing, address hooks, bytes data)[] hops'
const AMOUNTS = 'uint128 amount, uint128 limit'
const V4_SINGLE = [`(${POOL}, ${AMOUNTS}, bytes data)`, `(${POOL}, ${AMOUNTS}, uint256 hopPrice, bytes data)`]
const V4_PATH = [`(${HOPS}, ${AMOUNTS})`, `(${HOPS}, uint256[] hopPrices, ${AMOUNTS})`]
const V4 = {
  inSingle: 6,
  in: 7,
  outSingle: 8,
  out: 9,
  settle: 11,
  settleAll: 12,
  take: 14,
  takeAll: 15,
  takePortion: 16,
}

/** The most that the router owes the pool manager, and the least that it is owed. */
type Deltas = { owed: Map<Address, bigint>; credit: Map<Address, Held>; mayOweLess: boolean }

function runV4(run: Run, input: Hex): void {
  const { actions, inputs } = decode(input, 'bytes actions, bytes[] inputs')
  const deltas: Deltas = { owed: new Map(), credit: new Map(), mayOweLess: false }
  let hasTaken = false
  for (const [action, data] of pair(actions, inputs)) {
    // Taking more than is owed makes a debt, which a later settlement would draw with no limit.
    if (hasTaken && action < V4.take) throw new Unknown('swaps or settles in v4 after it has taken')
    hasTaken = action >= V4.take
    if (action >= V4.inSingle && action <= V4.out) swapV4(deltas, action, data)
    else if (action === V4.settle || action === V4.settleAll) settleV4(run, deltas, action, data)
    else if (action >= V4.take && action <= V4.takePortion) takeV4(run, deltas, action, data)
    else throw new Unknown(`holds the v4 action ${action}, which is not known`)
  }
}

function swapV4(deltas: Deltas, action: number, data: Hex): void {
  const { owed, credit } = deltas
  const isSingle = action === V4.inSingle || action === V4.outSingle
  const isExactInput = action <= V4.in
  const { pool, zeroForOne, token, hops, amount, limit } = decode(data, ...(isSingle ? V4_SINGLE : V4_PATH))
  const ends = isSingle
    ? zeroForOne
      ? [pool.token0, pool.token1]
      : [pool.token1, pool.token0]
    : isExactInput
      ? [token, hops.at(-1)?.token]
      : [hops[0]?.token, token]
  const [tokenIn, tokenOut] = ends.map((end) => end && currency(end))
  if (!tokenIn || !tokenOut) throw new Unknown('has a malformed path')
  if (isExactInput && amount === 0n) credit.delete(tokenIn)
  else {
    const most = isExactInput ? amount : limit
    addTo(owed, tokenIn, most - remove(credit, tokenIn, most, isExactInput))
  }
  deltas.mayOweLess ||= !isExactInput
  // The router does not check that an exact output was delivered. Only taking that amount does.
  add(credit, tokenOut, isExactInput ? limit : 0n, false)
}

function settleV4(run: Run, { owed, credit, mayOweLess }: Deltas, action: number, data: Hex): void {
  const isAll = action === V4.settleAll
  const args = decode(data, `address token, uint256 amount${isAll ? '' : ', bool fromWallet'}`)
  const token = currency(args.token)
  const debt = owed.get(token) ?? 0n
  const amount = isAll ? min(debt, args.amount) : args.amount || debt
  const paid = amount === ALL ? (run.held.get(token)?.least ?? 0n) : amount
  const isInexact = (isAll || args.amount === 0n) && mayOweLess
  spend(run, token, amount, isAll || args.fromWallet, !isInexact)
  owed.set(token, isAll ? 0n : max(0n, debt - paid))
  if (paid > debt || amount === ALL) add(credit, token, max(0n, paid - debt), false)
}

function takeV4(run: Run, { credit }: Deltas, action: number, data: Hex): void {
  const isAll = action === V4.takeAll
  const { to, amount, ...args } = decode(data, `address token, ${isAll ? '' : 'address to, '}uint256 amount`)
  const token = currency(args.token)
  if (action === V4.takePortion) payPart(run, credit, to, token, portion(credit, token, amount, 10_000n))
  else if (isAll || amount === 0n) {
    const least = max(amount, remove(credit, token, ALL))
    if (isAll || token !== run.prepaid || !isThirdParty(run, to))
      deliver(run, isAll ? MSG_SENDER : to, token, least)
  } else {
    remove(credit, token, amount)
    deliver(run, to, token, amount, true)
  }
}

function pair(codes: Hex, inputs: readonly Hex[]): [code: number, input: Hex][] {
  const bytes = codes.slice(2).match(/../g) ?? []
  if (bytes.length !== inputs.length || bytes.length > MAX_COMMANDS)
    throw new Unknown(`needs one input for each of at most ${MAX_COMMANDS} commands`)
  return bytes.map((byte, index) => [Number.parseInt(byte, 16), inputs[index] as Hex])
}

/** The token that a v2 swap sells without paying for it from the wallet. */
function prepaidBy([code, input]: [number, Hex] = [-1, '0x']): Address | undefined {
  if (code !== V2_EXACT_INPUT) return undefined
  const { path, amount, fromWallet } = decode(input, ...V2)
  return amount === 0n || (amount === ALL && !fromWallet) ? pathEnds(path)?.[0] : undefined
}

function runCommands(run: Run, commands: [number, Hex][]): void {
  for (const [index, [byte, input]] of commands.entries()) {
    const code = PERMIT_COMMANDS.includes(byte - MAY_FAIL) ? byte - MAY_FAIL : byte
    const command = COMMANDS[code]
    if (!command)
      throw new Unknown(`holds the command 0x${byte.toString(16).padStart(2, '0')}, which is not known`)
    run.prepaid = prepaidBy(commands[index + 1])
    command(run, input)
  }
}

function conclude({ names, taken, paid, held, permits, hasFee, stray }: Run): SwapReading {
  const [left] = held.keys()
  if (stray) return { stray }
  if (left)
    return { stray: `some ${nameOf(names, left)} could be left in the router, where anyone can take it` }
  const [[tokenIn, maxIn] = [], second] = [...taken].filter(([, amount]) => amount > 0n)
  if (!tokenIn || !maxIn) return { permits }
  // What comes back of the input is change.
  const [[tokenOut, minOut = 0n] = [], other] = [...paid].filter(([token]) => token !== tokenIn)
  if (!tokenOut) return { stray: `the wallet would get nothing for its ${nameOf(names, tokenIn)}` }
  if (second || other) throw new Unknown('trades more than one pair')
  const swap = { tokenIn, tokenOut, maxIn, minOut }
  return { swap, trades: [swap], permits, hasFee, isByVersion: true }
}

/** Reads a call to the Universal Router. Gives `undefined` for any other call. */
export function readCommands(names: Names, call: Call): SwapReading | undefined {
  const fn = EXECUTE.find(({ selector }) => selector === selectorOf(call.data))
  const args = fn && decodeCanonical(fn, call.data)?.args
  if (!args) return undefined
  const run: Run = {
    names,
    router: call.to,
    taken: new Map([[NATIVE, call.value]]),
    paid: new Map(),
    held: new Map(call.value > 0n ? [[NATIVE, { least: call.value, isExact: true }]] : []),
    permits: [],
    hasFee: false,
  }
  try {
    runCommands(run, pair(args[0] as Hex, args[1] as Hex[]))
    return conclude(run)
  } catch (error) {
    if (!(error instanceof Unknown)) throw error
    return { unknown: `the call to the Universal Router ${error.message}` }
  }
}
