import { maxUint160, zeroAddress } from 'viem'
import { max } from '../../base/index.ts'
import { type Bound, type DecodedCall, type KnownFunction, type Names, UNLIMITED } from '../../model/index.ts'
import { MULTICALLS } from '../multicall.ts'
import { PERMIT2_APPROVE } from '../permit2.ts'
import { approvalRules, callRule, type Preset, type PresetRule, type PresetTerms, SELF } from '../preset.ts'
import { gains, type Protocol, selectorsOf } from '../protocol.ts'
import { INTERFACE_IDS, TOKEN_GETTERS } from '../tokens.ts'
import { declareLiquidity, LIQUIDITY, objectToLiquidity, positionsIn } from './positions.ts'
import { ROUTER_FUNCTIONS } from './router-steps.ts'
import { readSwap } from './swaps.ts'
import { EXECUTE } from './universal-router.ts'

function declareSwap({ call }: DecodedCall, names: Names): Bound[] | undefined {
  const { swap, permits } = readSwap(names, call) ?? {}
  const granted = permits?.map(
    ({ token, amount }): Bound => ({
      kind: 'approve',
      grant: { via: 'permit2', token, spender: call.to },
      least: 0n,
      most: amount === maxUint160 ? UNLIMITED : amount,
    }),
  )
  if (!swap) return granted
  const { tokenIn, tokenOut, maxIn, minOut } = swap
  return [
    { kind: 'send', token: tokenIn, least: 0n, most: maxIn },
    gains(tokenOut, max(minOut, 1n)),
    ...(granted ?? []),
  ]
}

const GETTERS = selectorsOf({ poolManager: 'poolManager()' })
const [MULTICALL] = MULTICALLS as [KnownFunction]

/** ETH may go with a call only if the entry lists it, or its wrapped form. */
function valueFor(assets: string[]): Record<string, unknown> {
  return assets.includes('ETH') || assets.includes('WETH') ? { maxValue: 'unlimited' } : {}
}

function swapRules({ at, assets }: PresetTerms): PresetRule[] {
  const tokens = assets.filter((token) => token !== 'ETH')
  const more = { assets, attributionTag: true, ...valueFor(assets) }
  const permitted = { token: { in: tokens }, spender: { in: [at] } }
  return [
    ...EXECUTE.map((fn, index) =>
      callRule(`swap.${index + 1}`, at, fn, { commands: 'any', inputs: 'any' }, more),
    ),
    callRule('permit2', 'Permit2', PERMIT2_APPROVE, permitted),
    ...tokens.map((token, index) => ({
      name: `permit.${index + 1}`,
      sign: 'permit2-allowance',
      token,
      to: [at],
      max: 'unlimited',
      maxLifetime: '31d',
    })),
  ]
}

function liquidityRules({ at, assets }: PresetTerms): PresetRule[] {
  const token = { in: assets.filter((name) => name !== 'ETH') }
  const paying = valueFor(assets)
  const clearing = (name: string, signature: string, args: object): PresetRule => ({
    name,
    to: [at],
    function: signature,
    args,
  })
  const minted = { 'params.token0': token, 'params.token1': token, 'params.recipient': SELF }
  return [
    callRule('mint', at, LIQUIDITY.mint, minted, paying),
    callRule('increase', at, LIQUIDITY.increase, {}, paying),
    callRule('decrease', at, LIQUIDITY.decrease, {}),
    callRule('collect', at, LIQUIDITY.collect, { 'params.recipient': { in: ['self', zeroAddress] } }),
    callRule('burn', at, LIQUIDITY.burn, {}),
    callRule('multicall', at, MULTICALL, { data: 'any' }, paying),
    clearing('refund', 'refundETH()', {}),
    clearing('unwrap', 'unwrapWETH9(uint256 least, address recipient)', { recipient: SELF }),
    clearing('sweep', 'sweepToken(address token, uint256 least, address recipient)', {
      token,
      recipient: SELF,
    }),
  ]
}

const preset: Preset = {
  name: 'uniswap@1',
  takes: 'assets',
  actions: { swap: 'swap', liquidity: 'provide liquidity in' },
  promise: "with all output paid to the wallet, and only in the wallet's own positions",
  rules(terms) {
    const [swaps, provides] = [terms.allow.includes('swap'), terms.allow.includes('liquidity')]
    return [
      ...(swaps ? swapRules(terms) : []),
      ...(provides ? liquidityRules(terms) : []),
      ...approvalRules(terms.assets, [...(swaps ? ['Permit2'] : []), ...(provides ? [terms.at] : [])]),
    ]
  },
  async survey({ at }, chain) {
    const isNft = await chain.read([
      at,
      TOKEN_GETTERS.supportsInterface,
      BigInt(INTERFACE_IDS.erc721) << 224n,
    ])
    if (isNft?.[0] === 1n) return { at: chain.addAddress(at, 'positions'), actions: ['liquidity'] }
    if (!(await chain.read([at, GETTERS.poolManager]))?.length)
      chain.fail(
        '--at',
        "answers neither as the Universal Router, from version 2, nor as v3's position manager",
      )
    return { at: chain.addAddress(at, 'router'), actions: ['swap'] }
  },
}

/** Uniswap's routers and v3 positions. A `multicall` declares what its calls add up to. */
export const uniswapProtocol: Protocol = {
  functions: [
    ...[...ROUTER_FUNCTIONS.values(), ...EXECUTE].map((fn) => ({ ...fn, declare: declareSwap })),
    ...MULTICALLS.map(
      (fn): KnownFunction => ({
        ...fn,
        declare: (decoded, names, logs) =>
          declareSwap(decoded, names) ?? declareLiquidity(decoded, names, logs),
        objection: objectToLiquidity,
      }),
    ),
    ...Object.values(LIQUIDITY),
  ],
  venuesIn: positionsIn,
  presets: [preset],
}
