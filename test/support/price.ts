import { type Address, type Hex, parseEther } from 'viem'
import { NATIVE } from '../../orchestrator/model/index.ts'
import { type InsightFaults, type InsightStandIn, startInsight } from '../../sandbox/insight.ts'
import { calldata } from './chain.ts'
import type { Protocols } from './protocols.ts'

/** The addresses that a swap policy names. */
export type Market = Pick<Protocols, 'weth' | 'usdc' | 'dai' | 'swapRouter'>

/** SwapRouter02's functions, as a rule or an action spells them. */
export const ROUTER = {
  exactInputSingle:
    'exactInputSingle((address tokenIn, address tokenOut, uint24 fee, address recipient, uint256 amountIn, uint256 amountOutMinimum, uint160 sqrtPriceLimitX96) params)',
  exactOutputSingle:
    'exactOutputSingle((address tokenIn, address tokenOut, uint24 fee, address recipient, uint256 amountOut, uint256 amountInMaximum, uint160 sqrtPriceLimitX96) params)',
  exactInput:
    'exactInput((bytes path, address recipient, uint256 amountIn, uint256 amountOutMinimum) params)',
  exactOutput:
    'exactOutput((bytes path, address recipient, uint256 amountOut, uint256 amountInMaximum) params)',
  multicall: 'multicall(bytes[] data)',
  unwrapWETH9: 'unwrapWETH9(uint256 amountMinimum, address recipient)',
  sweepToken: 'sweepToken(address token, uint256 amountMinimum, address recipient)',
  refundETH: 'refundETH()',
}

/** Starts the Insight stand-in with the prices at which `deployProtocols` opens its pools. */
export function startMarketInsight({ weth, usdc, dai }: Market, now?: () => number): Promise<InsightStandIn> {
  const assets = {
    ETH: { address: NATIVE, usd: '2000' },
    WETH: { address: weth, usd: '2000' },
    USDC: { address: usdc, usd: '1' },
    DAI: { address: dai, usd: '1' },
  }
  return startInsight({ assets, now })
}

/** The `insight` settings that trust a stand-in. */
export function insightSettings({ url, signers }: InsightStandIn): object {
  const keys = [
    { address: signers.attester },
    { address: signers.sample, role: 'sample' },
    { address: signers.revoked, revoked: true },
  ]
  return { url, keys }
}

/** A `policy.json` that allows swaps on `router` under a write policy: by default `price-safety` at 1%. */
export function swapPolicy(market: Market, settings: object, mode = 'enforce') {
  const any = { params: 'any' }
  const args: Record<string, object | undefined> = {
    multicall: { data: 'any' },
    unwrapWETH9: { recipient: 'any' },
    sweepToken: { token: 'any', recipient: 'any' },
    refundETH: {},
  }
  const rules: object[] = Object.entries(ROUTER).map(([name, signature]) => ({
    name,
    to: ['router'],
    function: signature,
    args: args[name] ?? any,
    ...(/^(exact|multicall)/.test(name) && { maxValue: '10 ETH' }),
  }))
  const selectors = Object.values(ROUTER).filter((signature) => signature.startsWith('exact'))
  const hook = 'kind' in settings ? settings : { kind: 'price-safety', toleranceBps: 100, ...settings }
  return {
    version: 1,
    chainId: 84532,
    tokens: {
      WETH: { address: market.weth, decimals: 18 },
      USDC: { address: market.usdc, decimals: 6 },
      DAI: { address: market.dai, decimals: 18 },
    },
    addresses: { router: market.swapRouter },
    rules,
    writePolicy: {
      mode,
      targets: [{ chainId: 84532, contract: 'router', selectors, policy: 'price-safety' }],
      policies: { 'price-safety': hook },
    },
  }
}

/** An action that sells WETH for USDC. As it stands, it lands on the real pool and is within 1%. */
export function swapAction({ amountIn = '1 WETH', minOut = '1985 USDC', recipient = 'self' } = {}) {
  const args = [['WETH', 'USDC', 3000, recipient, amountIn, minOut, 0]]
  return { to: 'router', function: ROUTER.exactInputSingle, args }
}

/** An action that sells 1 ETH for USDC, which needs no approval. */
export function etherSwapAction(minOut = '1985 USDC') {
  return { ...swapAction({ minOut }), value: '1 ETH' }
}

/** The calldata of a swap of 1 WETH for at least 1,985 USDC, unless told otherwise. */
export function swapData(
  { weth, usdc }: Market,
  recipient: Address,
  { amountIn = parseEther('1'), minOut = 1_985_000_000n, limit = 0n } = {},
): Hex {
  return calldata(ROUTER.exactInputSingle, [[weth, usdc, 3000, recipient, amountIn, minOut, limit]])
}

/** Evidence that must stop `swapAction()` in `enforce`. Give the policy a short `timeoutMs` for `hang`. */
export const BAD_EVIDENCE: { name: string; faults: InsightFaults; code: string }[] = [
  { name: 'DANGER', faults: { signed: { verdict: 'DANGER' } }, code: 'ORACLE_VERDICT' },
  { name: 'BLOCK', faults: { signed: { verdict: 'BLOCK', consensusPrice: 0 } }, code: 'ORACLE_VERDICT' },
  { name: 'an unknown verdict', faults: { signed: { verdict: 'pass' } }, code: 'ORACLE_VERDICT' },
  {
    name: 'DANGER for the token bought',
    faults: { only: 'USDC', signed: { verdict: 'DANGER' } },
    code: 'ORACLE_VERDICT',
  },
  {
    name: 'a bad signature',
    faults: { signed: { verdict: 'BLOCK' }, tampered: { verdict: 'PASS' } },
    code: 'EVIDENCE_BAD_SIGNATURE',
  },
  { name: 'an unknown key', faults: { signer: 'unknown' }, code: 'EVIDENCE_UNKNOWN_KEY' },
  {
    name: 'an unknown key for the token bought',
    faults: { only: 'USDC', signer: 'unknown' },
    code: 'EVIDENCE_UNKNOWN_KEY',
  },
  { name: 'a revoked key', faults: { signer: 'revoked' }, code: 'EVIDENCE_REVOKED_KEY' },
  { name: 'a sample key', faults: { signer: 'sample' }, code: 'EVIDENCE_SAMPLE_KEY' },
  { name: 'expiry', faults: { ageSeconds: 660 }, code: 'EVIDENCE_EXPIRED' },
  {
    name: 'expiry quoted as a string',
    faults: { signed: { validUntil: 1 }, quoteExpiry: true },
    code: 'EVIDENCE_EXPIRED',
  },
  {
    name: 'an old receipt with a huge window',
    faults: { ageSeconds: 660, signed: { validUntil: 2 ** 40 } },
    code: 'EVIDENCE_EXPIRED',
  },
  { name: 'a future date', faults: { ageSeconds: -86_400 }, code: 'EVIDENCE_INVALID' },
  { name: 'stale data', faults: { signed: { maxDataAgeSeconds: 90_060 } }, code: 'EVIDENCE_STALE' },
  { name: 'divergent providers', faults: { signed: { maxDeviationBps: 450 } }, code: 'EVIDENCE_DIVERGENT' },
  {
    name: 'a price far from the pool',
    faults: { only: 'WETH', signed: { consensusPrice: 2_200e8 } },
    code: 'PRICE_OUT_OF_TOLERANCE',
  },
  {
    name: 'a PASS with no price',
    faults: { only: 'USDC', signed: { consensusPrice: 0 } },
    code: 'EVIDENCE_INVALID',
  },
  {
    name: 'too few providers',
    faults: { signed: { participantCount: 2, requiredParticipantCount: 1 } },
    code: 'EVIDENCE_NO_QUORUM',
  },
  {
    name: 'too few groups',
    faults: { signed: { sourceGroupCount: 1, requiredSourceGroupCount: 1 } },
    code: 'EVIDENCE_NO_QUORUM',
  },
  {
    name: 'ETH in place of WETH',
    faults: { only: 'WETH', signed: { sourceAssetId: 'eip155:84532/slip44:60' } },
    code: 'EVIDENCE_MISMATCH',
  },
  {
    name: 'another pair',
    faults: { signed: { destinationAssetId: 'unresolved:USDT@84532' } },
    code: 'EVIDENCE_MISMATCH',
  },
  { name: 'another chain', faults: { signed: { subjectChainId: 1 } }, code: 'EVIDENCE_MISMATCH' },
  { name: 'another amount', faults: { signed: { tradeAmountUsd: 10e6 } }, code: 'EVIDENCE_MISMATCH' },
  {
    name: 'another amount for the token bought',
    faults: { only: 'USDC', signed: { tradeAmountUsd: 10e6 } },
    code: 'EVIDENCE_MISMATCH',
  },
  { name: 'another action', faults: { signed: { action: 'borrow' } }, code: 'EVIDENCE_MISMATCH' },
  { name: 'another schema version', faults: { signed: { schemaVersion: 2 } }, code: 'EVIDENCE_INVALID' },
  { name: 'a null attestation', faults: { nullAttestation: true }, code: 'EVIDENCE_UNAVAILABLE' },
  { name: 'a server error', faults: { status: 500 }, code: 'EVIDENCE_UNAVAILABLE' },
  { name: 'a redirect', faults: { status: 302 }, code: 'EVIDENCE_UNAVAILABLE' },
  { name: 'an oversized answer', faults: { padding: 300_000 }, code: 'EVIDENCE_INVALID' },
  { name: 'a timeout', faults: { hang: true }, code: 'EVIDENCE_TIMEOUT' },
]
