import { join } from 'node:path'
import { type Address, encodeDeployData, parseEther, parseUnits, toHex } from 'viem'
import { z } from 'zod'
import { sandboxRouterBytecode, sandboxTokenAbi, sandboxTokenBytecode } from '../../generated/contracts.ts'
import { formatUsd } from '../../orchestrator/model/index.ts'
import { installGuard, planPolicyAnchor, readStatus, submit } from '../../orchestrator/owner/index.ts'
import { INVARIANTS_FILE, POLICY_FILE } from '../../orchestrator/policy/index.ts'
import { BASE_SEPOLIA, SEPOLIA_USDC, writeJsonFile } from '../../orchestrator/workspace/index.ts'
import { startInsight } from '../insight.ts'
import { MAX_LAG_BLOCKS } from '../provider/model-nodes.ts'
import { sandboxPolicy, USDC } from '../world.ts'
import { DEMO_INSIGHT_KEY, type Scene, type Stage } from './stage.ts'

const EXACT_INPUT =
  'exactInputSingle((address tokenIn, address tokenOut, uint24 fee, address recipient, uint256 amountIn, uint256 amountOutMinimum, uint160 sqrtPriceLimitX96) params)'

const APPROVE = { to: 'WETH', function: 'approve(address,uint256)', args: ['router', '0.01 WETH'] }

const sell = (least: string) => ({
  to: 'router',
  function: EXACT_INPUT,
  args: [['WETH', 'USDC', 3000, 'self', '0.01 WETH', least, 0]],
})

type Market = { weth: Address; router: Address }

/** The price hook refuses swaps whose effect is just as declared. */
export const priceEvidence: Scene = {
  title: 'A swap is signed only on fresh, verified prices',
  async play(stage) {
    const { say, lands, refused, confirm } = stage
    const market = await openMarket(stage)
    const assets = { WETH: { address: market.weth, usd: '2000' }, USDC: { address: USDC, usd: '1' } }
    const insight = Object.assign(await startInsight({ assets }), { apiKey: DEMO_INSIGHT_KEY })
    try {
      say('The owner allows selling WETH, within 1% of prices signed by a local stand-in for Insight.')
      const keys = [{ address: insight.signers.attester }]
      await allowSwaps(stage, market, {
        mode: 'enforce',
        targets: [{ chainId: BASE_SEPOLIA, contract: 'router', selectors: [EXACT_INPUT], policy: 'price' }],
        policies: { price: { kind: 'price-safety', toleranceBps: 100, insight: { url: insight.url, keys } } },
      })
      await lands(APPROVE)
      say('The agent would take 15 USDC for 20 dollars of WETH.')
      await refused(sell('15 USDC'), 'invariants', 'PRICE_OUT_OF_TOLERANCE')
      say("It asks a fair price, but the oracle's data is two days old.")
      insight.faults = { signed: { maxDataAgeSeconds: 2 * 86_400 } }
      await refused(sell('19.85 USDC'), 'invariants', 'EVIDENCE_STALE')
      say('The same swap, once the data is fresh.')
      insight.faults = {}
      const { writePolicy } = await lands(sell('19.85 USDC'))
      confirm(writePolicy?.[0]?.code === 'PRICE_OK', 'It landed on a signed PASS, which the trail keeps.')
    } finally {
      await insight.close()
    }
  },
}

/** The same tokens move within the same caps, and only their value tells the two swaps apart. */
export const lossBudget: Scene = {
  title: 'A loss budget tells a fair swap from a robbery',
  async play(stage) {
    const { say, lands, refused, confirm, gate } = stage
    say('The owner prices both tokens, and lets no exchange lose over 1%, nor a day over 500 dollars.')
    await allowSwaps(stage, await openMarket(stage), undefined, {
      perAction: '1%',
      windows: [{ max: '500 USD', window: '24h' }],
    })
    const lost = async (): Promise<bigint> => {
      const { budgets } = await readStatus(gate, { settle: false })
      return BigInt(budgets.find(({ kind }) => kind === 'losses')?.baseUnits.used ?? 0)
    }
    await lands(APPROVE)
    say('The agent would take a cent for 20 dollars of WETH. Every cap on tokens allows that.')
    await refused(sell('0.01 USDC'), 'invariants', 'LOSS_PER_ACTION')
    say('With a fair minimum it is judged at its worst, and charged what it really cost.')
    const before = await lost()
    const { value } = await lands(sell('19.85 USDC'))
    const charged = (await lost()) - before
    confirm(
      charged > 0n && charged < parseEther('0.15'),
      `It could have lost ${value?.loss}, and the budget was charged ${formatUsd(charged)}.`,
    )
  },
}

/** A bundle is one transaction under the guard. It leaves the wallet guarded. */
export const guardedBundle: Scene = {
  title: 'Under the guard, a bundle is one transaction',
  async play(stage) {
    const { say, lands, refused, confirm, gate, owner } = stage
    await allowSwaps(stage, await openMarket(stage))
    say('The owner installs the guard, an EIP-7702 delegate that checks the verified bounds again on chain.')
    const { isInPlace, delegate } = await installGuard(gate, { owner, payer: async () => owner })
    confirm(isInPlace, `The wallet now delegates to ${delegate}.`)
    say('On a new router, a swap alone would revert. With its approval, it lands.')
    await refused(sell('19.85 USDC'), 'simulate', 'WOULD_REVERT')
    const { transactions } = await lands({ calls: [APPROVE, sell('19.85 USDC')] })
    confirm(transactions.length === 1, 'Both calls landed in one transaction.')
  },
}

/** Deploys a token and a router that trades it at 2,000 USDC, and gives the wallet one. */
async function openMarket({ sandbox: { cheats, node, owner, wallet } }: Stage): Promise<Market> {
  const token = { abi: sandboxTokenAbi, bytecode: sandboxTokenBytecode }
  const weth = await cheats.deployAs(owner, encodeDeployData({ ...token, args: ['WETH', 'WETH', 18] }))
  const router = await cheats.deployAs(owner, sandboxRouterBytecode)
  const mint = (asset: Address, to: Address, amount: bigint) =>
    cheats.callAs(owner, asset, 'mint(address,uint256)', [to, amount])
  await mint(weth, wallet, parseEther('1'))
  await mint(weth, router, parseEther('1000'))
  await mint(USDC, router, parseUnits('2000000', SEPOLIA_USDC.decimals))
  // These went around the node, and a backend that lags would say that the token has no code.
  if (node) await cheats.rpc.request('anvil_mine', [toHex(MAX_LAG_BLOCKS), '0x0'], z.unknown())
  return { weth, router }
}

/** Has the owner anchor the sandbox's rules with the market added. */
async function allowSwaps(
  { sandbox, gate, owner }: Stage,
  { weth, router }: Market,
  writePolicy?: object,
  losses?: object,
) {
  const { policy, invariants } = sandboxPolicy() as Record<
    'policy' | 'invariants',
    Record<'addresses' | 'rules' | 'allowances' | 'outflows', object[]>
  >
  const params = { 'params.tokenIn': 'WETH', 'params.tokenOut': 'USDC', 'params.recipient': 'self' }
  const args = Object.fromEntries(Object.entries(params).map(([path, name]) => [path, { in: [name] }]))
  writeJsonFile(join(sandbox.dir, POLICY_FILE), {
    ...policy,
    tokens: {
      USDC: { ...SEPOLIA_USDC, price: losses && { usd: '1' } },
      WETH: { address: weth, decimals: 18, price: losses && { usd: '2000' } },
    },
    addresses: { ...policy.addresses, router },
    rules: [
      ...policy.rules,
      { name: 'approve-weth', to: ['WETH'], function: APPROVE.function, args: { 0: { in: ['router'] } } },
      { name: 'sell-weth', to: ['router'], function: EXACT_INPUT, args },
    ],
    writePolicy,
  })
  writeJsonFile(join(sandbox.dir, INVARIANTS_FILE), {
    ...invariants,
    losses,
    allowances: [
      ...invariants.allowances,
      { token: 'WETH', perSpender: '0.01 WETH', aggregate: '0.01 WETH' },
    ],
    outflows: [...invariants.outflows, { asset: 'WETH', max: '0.1 WETH', window: '24h' }],
  })
  await submit(gate, (await planPolicyAnchor(gate)).calls, owner)
}
