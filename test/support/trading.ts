import { type Address, parseEther, parseGwei, parseUnits, zeroAddress } from 'viem'
import { expect, vi } from 'vitest'
import type { Action, Decision } from '../../orchestrator/index.ts'
import { installGuard } from '../../orchestrator/owner/index.ts'
import { calldata, STRANGER, type TestChain } from './chain.ts'
import { ROUTER, swapAction } from './price.ts'
import type { Protocols } from './protocols.ts'
import { approve, openRule, type SetUp, setUpWorkspace, type TestWorkspace } from './workspace.ts'

const TOKENS = ['WETH', 'USDC', 'DAI']

/** Base units of USDC. */
export const usdc = (whole: number): bigint => parseUnits(String(whole), 6)

/** Caps that stop nothing. */
export const LOOSE = {
  allowances: TOKENS.map((token) => ({ token, perSpender: 'unlimited', aggregate: 'unlimited' })),
  outflows: ['ETH', 'SHARE', 'NFT', 'MULTI', ...TOKENS].map((asset) => ({ asset, max: 'unlimited' })),
}

/** A vault deposit. */
export const deposit = (amount: string) => ({
  to: 'SHARE',
  function: 'deposit(uint256,address)',
  args: [amount, 'self'],
})

/** Sells 0.1 WETH and puts 150 USDC of the proceeds in the vault. */
export const SWAP_AND_DEPOSIT = [
  approve('WETH', 'router', '0.1 WETH'),
  swapAction({ amountIn: '0.1 WETH', minOut: '190 USDC' }),
  approve('USDC', 'SHARE', '150 USDC'),
  deposit('150 USDC'),
]

/** A call of the `Shop` fixture. */
export const BUY = { to: 'shop', function: 'buy()' }

/** The `expect` of one purchase. */
export const PURCHASE: NonNullable<Extract<Action, { to: string }>['expect']> = [
  { kind: 'send', asset: 'USDC', max: '3 USDC' },
  { kind: 'receive', asset: 'ETH', min: '0.001 ETH' },
]

/** A workspace with 1 WETH, 100 USDC and 100 DAI, and a shop of its own that pays 0.001 ETH for 3 USDC. */
export type Trader = TestWorkspace & { shop: Address; payee: Address; policy: { tokens: object } }

/** Sets up a trader. `extra` is laid over its policy, and `rules` are added to it. */
export async function setUpTrader(
  chain: TestChain,
  p: Protocols,
  {
    guarded,
    rules = [],
    extra,
    ...setUp
  }: SetUp & { guarded?: boolean; rules?: object[]; extra?: object } = {},
): Promise<Trader> {
  const wallet = setUp.wallet ?? (await chain.newAccount())
  const terms = [p.usdc, usdc(3), zeroAddress, parseEther('0.001')]
  const [shop, payee] = [await chain.deploy('Shop', terms, { value: parseEther('1') }), chain.newAddress()]
  await chain.write(p.weth, 'transfer(address,uint256)', [wallet.address, parseEther('1')])
  await chain.write(p.usdc, 'mint(address,uint256)', [wallet.address, usdc(100)])
  await chain.write(p.dai, 'mint(address,uint256)', [wallet.address, parseEther('100')])
  const policy = {
    tokens: {
      WETH: { address: p.weth, decimals: 18 },
      USDC: { address: p.usdc, decimals: 6 },
      DAI: { address: p.dai, decimals: 18 },
      SHARE: { address: p.vault, decimals: 6, underlying: 'USDC' },
      NFT: { address: p.erc721, standard: 'erc721' },
      MULTI: { address: p.erc1155, standard: 'erc1155' },
    },
    addresses: { router: p.swapRouter, permit2: p.permit2, manager: p.positionManager, shop, payee },
    rules: [
      { name: 'pay', to: ['payee'], maxValue: '1 ETH' },
      openRule('transfer', TOKENS, 'transfer(address,uint256)'),
      openRule('approve', TOKENS, 'approve(address,uint256)'),
      openRule('swap', ['router'], ROUTER.exactInputSingle),
      openRule('deposit', ['SHARE'], 'deposit(uint256,address)'),
      openRule('buy', ['shop'], 'buy()'),
      { name: 'revoke', revokes: true },
      ...rules,
    ],
    ...extra,
  }
  const w = await setUpWorkspace(chain, { invariants: LOOSE, ...setUp, wallet, policy })
  if (guarded) expect(await installGuard(w.gate, ownerKeys(w))).toMatchObject({ isInPlace: true })
  return { ...w, shop, payee, policy }
}

/** The owner, as the keys that change a delegate. */
export function ownerKeys({ owner }: TestWorkspace): Parameters<typeof installGuard>[1] {
  return { owner: owner.account, payer: async () => owner.account }
}

/** Waits until a transaction is in the node's pool. */
export function pooled(chain: TestChain): Promise<void> {
  const check = async () => expect((await chain.client.getTxpoolStatus()).pending).toBeGreaterThan(0)
  return vi.waitFor(check, { timeout: 60_000, interval: 10 })
}

/** A call from anyone, by default the stranger. */
export type Interference = [to: Address, signature: string, args: unknown[], from?: Address]

/** Sends an action with mining paused, and mines `ahead` before it in the same block, by a higher tip. */
export async function overtake(
  chain: TestChain,
  w: TestWorkspace,
  action: Action,
  ahead: Interference,
): Promise<Decision> {
  // A transaction that has just landed may still be in the pool, where it would pass for the action's.
  await expect.poll(async () => (await chain.client.getTxpoolStatus()).pending, { timeout: 10_000 }).toBe(0)
  await chain.client.setAutomine(false)
  const sending = w.send(action)
  try {
    await pooled(chain)
    const [to, signature, args, from = STRANGER] = ahead
    const fees = { maxPriorityFeePerGas: parseGwei('50'), maxFeePerGas: parseGwei('100'), gas: 500_000n }
    await chain.client.impersonateAccount({ address: from })
    await chain.client.sendTransaction({ account: from, to, data: calldata(signature, args), ...fees })
    await chain.client.mine({ blocks: 1 })
  } finally {
    await chain.client.setAutomine(true)
  }
  return sending
}
