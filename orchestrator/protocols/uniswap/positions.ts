import { type Address, type Hex, toEventSelector, zeroAddress } from 'viem'
import { lowerAddress, sum } from '../../base/index.ts'
import {
  type Bound,
  type Call,
  type DecodedCall,
  decodeCanonical,
  type EventLog,
  type Holdings,
  type KnownFunction,
  NATIVE,
  type Names,
  nameOf,
  RATE_UNITS,
  type RateOf,
  selectorOf,
  type Venue,
  type Words,
  wordAt,
} from '../../model/index.ts'
import { innerCalls } from '../multicall.ts'
import { addressOf } from '../preset.ts'
import { defineFunction, selectorsOf } from '../protocol.ts'
import { movesIn } from '../token-events.ts'
import { isWrappedEther } from '../weth.ts'
import { amountsAt, type Pair, rangeOf, worstAddition } from './liquidity-math.ts'
import { readRouterStep } from './router-steps.ts'

// Uniswap v3's positions, which its position manager keeps as NFTs.

/** The position manager's getters. */
export const POSITION_GETTERS = selectorsOf({
  positions: 'positions(uint256)',
  ownerOf: 'ownerOf(uint256)',
  byIndex: 'tokenOfOwnerByIndex(address,uint256)',
})

const INCREASED = toEventSelector('IncreaseLiquidity(uint256,uint128,uint256,uint256)')
const CHANGES: readonly Hex[] = [
  INCREASED,
  toEventSelector('DecreaseLiquidity(uint256,uint128,uint256,uint256)'),
  toEventSelector('Collect(uint256,address,uint256,uint256)'),
]

/** The members of every signature below. Each reader uses only those that its own signature has. */
type Params = Record<'token0' | 'token1' | 'recipient', Address> &
  Record<'tokenId' | 'amount0Desired' | 'amount1Desired' | 'amount0Min' | 'amount1Min', bigint> &
  Record<'tickLower' | 'tickUpper', number>

const DESIRED = 'uint256 amount0Desired, uint256 amount1Desired'
const LEAST = 'uint256 amount0Min, uint256 amount1Min'
const meaning = { role: 'liquidity', declare: declareLiquidity, objection: objectToLiquidity } as const

/** The position manager's functions. */
export const LIQUIDITY = {
  mint: defineFunction(
    `mint((address token0, address token1, uint24 fee, int24 tickLower, int24 tickUpper, ${DESIRED}, ${LEAST}, address recipient, uint256 deadline) params)`,
    meaning,
  ),
  increase: defineFunction(
    `increaseLiquidity((uint256 tokenId, ${DESIRED}, ${LEAST}, uint256 deadline) params)`,
    meaning,
  ),
  decrease: defineFunction(
    `decreaseLiquidity((uint256 tokenId, uint128 liquidity, ${LEAST}, uint256 deadline) params)`,
    meaning,
  ),
  collect: defineFunction(
    'collect((uint256 tokenId, address recipient, uint128 amount0Max, uint128 amount1Max) params)',
    meaning,
  ),
  // Many tokens have this function too, so alone it is read only where a trace burns that NFT.
  burn: defineFunction('burn(uint256 tokenId)', { declare: declareLiquidity }),
} satisfies Record<string, KnownFunction>

const partsOf = ({ data }: Call): Hex[] => [data, ...(innerCalls(data) ?? [])]

/** The arguments of each use of a function in a call, or in its `multicall`. */
function usesOf(call: Call, fn: KnownFunction): Params[] {
  return partsOf(call).flatMap((data) => (decodeCanonical(fn, data)?.args[0] as Params | undefined) ?? [])
}

/** Whether a `collect` pays the manager itself. */
function isKept(call: Call, params: Params | undefined): boolean {
  return params !== undefined && [zeroAddress, call.to].includes(lowerAddress(params.recipient))
}

/**
 * What the manager collects for itself is anyone's, unless the same call sends it on. A move of the price turns
 * one of a position's `tokens` into the other, so both must be sent, and to one place, whatever the trace shows.
 */
function leftBehind(call: Call, names: Names, tokens: readonly Address[]): string | undefined {
  const parts = partsOf(call)
  const last = parts.findLastIndex((data) =>
    isKept(call, decodeCanonical(LIQUIDITY.collect, data)?.args[0] as Params | undefined),
  )
  if (last < 0) return undefined
  const payouts = parts
    .slice(last)
    .map((data) => readRouterStep({ ...call, data }, names.wallet))
    .filter((step) => step?.kind === 'payout')
  const isSent = (token: Address): boolean =>
    payouts.some((step) => (step.token ? step.token === token : isWrappedEther(names, token)))
  const left = tokens.find((token) => !isSent(token))
  if (!left && new Set(payouts.map(({ recipient }) => recipient)).size === 1) return undefined
  return left || payouts.length === 0
    ? `${left ? `the ${nameOf(names, left)} that` : 'what'} is collected would be left in the position manager, where anyone can take it`
    : 'what is collected would go to more than one recipient'
}

/** Refuses what calldata alone shows could be left in the manager. */
export function objectToLiquidity({ call }: DecodedCall, names: Names): string | undefined {
  const parts = partsOf(call)
  const lastAddition = parts.findLastIndex((data) =>
    [LIQUIDITY.mint, LIQUIDITY.increase].some(({ selector }) => selector === selectorOf(data)),
  )
  const isRefund = (data: Hex): boolean => readRouterStep({ ...call, data }, names.wallet)?.kind === 'refund'
  // How much of the ETH is taken depends on the price when the call lands.
  if (call.value > 0n && lastAddition > parts.findLastIndex(isRefund))
    return 'unspent ETH could be left in the position manager, as no refundETH follows in a multicall'
  // A position that is minted and burned in one call shows in no state.
  const minted = usesOf(call, LIQUIDITY.mint).flatMap(({ token0, token1 }) => [token0, token1])
  return leftBehind(call, names, usesOf(call, LIQUIDITY.burn).length > 0 ? minted.map(lowerAddress) : [])
}

/** Adding liquidity takes up to the desired amounts. Calldata that names only a position leaves its tokens to the trace. */
export function declareLiquidity(
  { call }: DecodedCall,
  names: Names,
  logs: readonly EventLog[],
): Bound[] | undefined {
  const moves = movesIn(logs).filter(({ from }) => from === names.wallet)
  const burns = moves
    .filter(({ asset, to }) => asset.address === call.to && asset.standard === 'erc721' && to === zeroAddress)
    .filter(({ asset }) => usesOf(call, LIQUIDITY.burn).some((id: unknown) => id === asset.id))
    .map(({ asset }): Bound => ({ kind: 'send', token: call.to, id: asset.id, least: 1n, most: 1n }))
  const isLiquidity = (data: Hex): boolean => names.functions.get(selectorOf(data))?.role === 'liquidity'
  if (burns.length === 0 && !partsOf(call).some(isLiquidity)) return undefined
  const upTo = (token: Address, most: bigint): Bound => ({
    kind: 'send',
    token,
    least: 0n,
    most,
    isLoose: true,
  })
  const mints = usesOf(call, LIQUIDITY.mint).flatMap(({ token0, token1, amount0Desired, amount1Desired }) => [
    upTo(lowerAddress(token0), amount0Desired),
    upTo(lowerAddress(token1), amount1Desired),
  ])
  const increases = usesOf(call, LIQUIDITY.increase).flatMap(
    ({ tokenId, amount0Desired, amount1Desired }) => {
      const event = logs.find(({ topics }) => topics[0] === INCREASED && BigInt(topics[1] ?? 0) === tokenId)
      const paid = [1, 2].map((word) =>
        moves.filter(({ amount }) => amount === wordAt(event?.data.slice(2) ?? '', word)),
      )
      // If both amounts are the same, the first token is the one with the lower address.
      const [first, second] = paid.map((some) => some.map(({ asset }) => asset.address).sort())
      const [token0, token1] = [first?.[0], second?.at(-1)]
      return [
        ...(token0 ? [upTo(token0, amount0Desired)] : []),
        ...(token1 ? [upTo(token1, amount1Desired)] : []),
      ]
    },
  )
  const listed = names.tokens.has(call.to) ? burns : []
  return [...mints, ...increases, ...listed, ...(call.value > 0n ? [upTo(NATIVE, call.value)] : [])]
}

const whole = (amount: number): bigint => BigInt(Math.floor(amount))

/** A position is valued at the policy's prices and never at its pool's, which a transaction can push. */
function holdingsOf(id: bigint, words: Words, names: Names, rateOf: RateOf): Holdings {
  const word = (index: number): bigint => words(0, index) ?? 0n
  const [token0, token1] = [addressOf(word(2)), addressOf(word(3))]
  const [lower, upper] = [5, 6].map((index) => Number(BigInt.asIntN(24, word(index)))) as Pair
  const range = rangeOf(lower, upper)
  const rates = [token0, token1].map((token) => Number(rateOf(token) ?? 0n) / Number(RATE_UNITS)) as Pair
  const isPriced = rates.every((rate) => rate > 0)
  // With one price unknown, the position may be all in the token that has none.
  const root = isPriced ? Math.sqrt(rates[0] / rates[1]) : rates[0] > 0 ? Infinity : 0
  const [amount0, amount1] = amountsAt(range, root, Number(word(7)))
  const isHere = (params: Params): boolean =>
    params.tokenId === undefined
      ? lowerAddress(params.token0) === token0 && params.tickLower === lower && params.tickUpper === upper
      : params.tokenId === id
  const worst = ({ amount0Desired, amount1Desired, amount0Min, amount1Min }: Params): bigint =>
    whole(
      worstAddition(
        range,
        rates,
        [Number(amount0Desired), Number(amount1Desired)],
        [Number(amount0Min), Number(amount1Min)],
      ),
    )
  return {
    positions: [
      { kind: 'liquidity', token: token0, amount: whole(amount0) + word(10) },
      { kind: 'liquidity', token: token1, amount: whole(amount1) + word(11) },
    ],
    objection: (call) =>
      usesOf(call, LIQUIDITY.collect).some((params) => params.tokenId === id && isKept(call, params))
        ? leftBehind(call, names, [token0, token1])
        : undefined,
    slippage: (call) => {
      const additions = [...usesOf(call, LIQUIDITY.mint), ...usesOf(call, LIQUIDITY.increase)]
      return isPriced ? sum(additions.filter(isHere).map(worst)) : 0n
    },
  }
}

/** One position of a manager. It holds nothing for a wallet that does not own it. */
export function positionVenue(at: Address, id: bigint): Venue {
  const describe = (names: Names): string => `${nameOf(names, at)}'s position ${id}`
  return {
    key: `position:${at}:${id}`,
    at,
    describe,
    getters: () => [
      [at, POSITION_GETTERS.positions, id],
      [at, POSITION_GETTERS.ownerOf, id],
    ],
    read: (states, names, rateOf) =>
      states.map((words, index): Holdings => {
        const earlier = states[index - 1]?.(0, 7)
        const [liquidity, owner] = [words(0, 7), words(1)]
        if (liquidity === undefined || owner === undefined)
          return {
            positions: [],
            spent: earlier === undefined ? undefined : { standard: 'erc721', address: at, id },
          }
        if (addressOf(owner) === names.wallet) return holdingsOf(id, words, names, rateOf)
        const fault = `${describe(names)} belongs to ${nameOf(names, addressOf(owner))}, not to the wallet`
        return { positions: [], fault: earlier !== undefined && liquidity > earlier ? fault : undefined }
      }),
  }
}

/** The positions that a trace changed or burned. */
export function positionsIn(logs: readonly EventLog[], wallet: Address): Venue[] {
  const changed = logs.flatMap(({ address, topics: [topic, id] }) =>
    topic && id && CHANGES.includes(topic) ? positionVenue(address, BigInt(id)) : [],
  )
  const burned = movesIn(logs).flatMap(({ asset: { standard, address, id }, from, to }) =>
    standard === 'erc721' && id !== undefined && from === wallet && to === zeroAddress
      ? positionVenue(address, id)
      : [],
  )
  return [...changed, ...burned]
}
