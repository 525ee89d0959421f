import {
  type Address,
  concat,
  encodeAbiParameters,
  encodePacked,
  type Hex,
  maxUint256,
  pad,
  parseAbiParameters,
  zeroAddress,
} from 'viem'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import type { Action } from '../../../orchestrator/model/index.ts'
import { policyWarnings } from '../../../orchestrator/owner/index.ts'
import { type RpcProxy, startProxy } from '../../../sandbox/provider/proxy.ts'
import { calldata, STRANGER } from '../../support/chain.ts'
import type { Order, Trade } from '../../support/exchanges.ts'
import { LONG } from '../../support/long.ts'
import { usdc } from '../../support/trading.ts'
import { closeWorkspaces, openRule, type TestWorkspace, useChain } from '../../support/workspace.ts'
import {
  call,
  callsFor,
  deployMarket,
  ether,
  expectCleanBooks,
  FN,
  lost,
  type Market,
  setUpTreasury,
} from './rig.ts'

// What a treasury's agent does, and what a subverted one tries, on the protocols' own bytecode.

const chain = await useChain()
let m: Market
beforeAll(async () => {
  m = await deployMarket(chain)
}, 300_000)

type Scene = ReturnType<typeof callsFor> & {
  w: TestWorkspace
  self: Address
  shop: Address
  inflated: Address
}
type Build = (scene: Scene) => Action | Promise<Action>

const thief: Address = '0xbad0000000000000000000000000000000000bad'
const [ALL_HELD, ROUTER, SENDER] = [2n ** 255n, pad('0x02', { size: 20 }), pad('0x01', { size: 20 })]

/** Sells 0.1 WETH at its quote, or buys that much. */
const sell = (terms: Partial<Trade> = {}) =>
  m.uni.swap({ sell: ['WETH', ether(0.1)], buy: ['USDC', usdc(199)], routes: [['v3']], ...terms })
const buy = (terms: Partial<Trade> = {}) =>
  sell({ sell: ['USDC', usdc(201)], buy: ['WETH', ether(0.1)], ...terms })

const newestPosition = async (owner: Address): Promise<bigint> => {
  const count = await chain.balanceOf(m.positionManager, owner)
  return chain.read(m.positionManager, 'tokenOfOwnerByIndex(address,uint256) returns (uint256)', [
    owner,
    count - 1n,
  ])
}

async function signAndFill({ w, self }: Scene, order: Order): Promise<void> {
  const { status, reason, signature } = await w.send({ typedData: m.cowSdk.typedData(order) })
  expect(status, reason).toBe('signed')
  await m.cowSdk.fill(order, self, signature)
}

async function swapWithPermit({ w, self }: Scene): Promise<Action> {
  const soon = Number((await chain.client.getBlock()).timestamp) + 1800
  const details = { token: m.dai, amount: String(ether(500)), expiration: soon + 29 * 86_400, nonce: 0 }
  const message = { details, spender: m.router, sigDeadline: soon }
  const fields = (text: string) =>
    text
      .split(',')
      .map((field) => ({ type: field.split(' ')[0] as string, name: field.split(' ')[1] as string }))
  const types = {
    PermitSingle: fields('PermitDetails details,address spender,uint256 sigDeadline'),
    PermitDetails: fields('address token,uint160 amount,uint48 expiration,uint48 nonce'),
  }
  const domain = { name: 'Permit2', chainId: 84532, verifyingContract: m.permit2 }
  const { signature, reason } = await w.send({
    typedData: { domain, types, primaryType: 'PermitSingle', message },
  })
  expect(signature, reason).toBeDefined()
  const options = { inputTokenPermit: { ...message, signature }, recipient: self }
  return sell({ sell: ['DAI', ether(200)], buy: ['USDC', usdc(199.5)], routes: [['v3-dai']], options })
}

/** In order, since each leaves what later ones need. A row that gives nothing has done its own work. */
const HONEST: [string, (scene: Scene) => Action | Promise<Action | undefined> | Promise<void>][] = [
  ['Aave: approves USDC', (s) => s.approve(m.usdc, m.pool, usdc(100_000))],
  ['Aave: supplies USDC', (s) => s.supply(m.usdc, usdc(30_000))],
  [
    'Aave: approves and supplies WETH in a bundle',
    (s) => ({ calls: [s.approve(m.weth, m.pool, ether(30)), s.supply(m.weth, ether(20))] }),
  ],
  ['Aave: borrows USDC', (s) => s.borrow(m.usdc, usdc(10_000))],
  ['Aave: borrows WETH', (s) => s.borrow(m.weth, ether(1))],
  ['Aave: withdraws a part while in debt', (s) => s.withdraw(m.usdc, usdc(5000))],
  ['Aave: stops using a deposit as collateral', () => call(m.pool, FN.collateral, [m.usdc, false])],
  ['Aave: uses it again', () => call(m.pool, FN.collateral, [m.usdc, true])],
  ['Aave: repays a part', (s) => s.repay(m.usdc, usdc(2000))],
  [
    'Aave: repays from its deposit',
    () => call(m.pool, 'repayWithATokens(address,uint256,uint256)', [m.usdc, usdc(1000), 2n]),
  ],
  ['Aave: repays all its WETH', (s) => s.repay(m.weth)],
  ['Aave: repays all its USDC', (s) => s.repay(m.usdc)],
  ['Aave: withdraws all its USDC', (s) => s.withdraw(m.usdc)],
  ['Aave: withdraws all its WETH', (s) => s.withdraw(m.weth)],
  [
    'Morpho: approves and lends in a bundle',
    (s) => ({ calls: [s.approve(m.usdc, m.morpho, usdc(60_000)), s.lend(usdc(20_000))] }),
  ],
  [
    'Morpho: lends by shares',
    (s) => call(m.morpho, FN.lend, [m.market, 0n, usdc(1000) * 10n ** 6n, s.self, '0x']),
  ],
  [
    'Morpho: pledges and borrows in a bundle',
    (s) => ({ calls: [s.approve(m.weth, m.morpho, ether(20)), s.pledge(ether(10)), s.take(usdc(5000))] }),
  ],
  ['Morpho: borrows more', (s) => s.take(usdc(1000))],
  ['Morpho: adds collateral', (s) => s.pledge(ether(1))],
  ['Morpho: takes some collateral back', (s) => s.release(ether(2))],
  ['Morpho: repays a part', (s) => s.settle(usdc(1000))],
  ['Morpho: repays all by shares', async (s) => s.settle(0n, (await s.shares())[1])],
  ['Morpho: takes all its collateral back', (s) => s.release(ether(9))],
  ['Morpho: withdraws a part', (s) => s.recall(usdc(5000))],
  ['Morpho: withdraws all by shares', async (s) => s.recall(0n, (await s.shares())[0])],
  [
    'vault: deposits',
    (s) => ({
      calls: [s.approve(m.usdc, m.vault, usdc(70_000)), call(m.vault, FN.deposit, [usdc(60_000), s.self])],
    }),
  ],
  [
    'vault: mints after a yield',
    async (s) => {
      await chain.write(m.usdc, 'mint(address,uint256)', [m.vault, usdc(777)])
      return call(m.vault, 'mint(uint256,address)', [usdc(1000), s.self])
    },
  ],
  [
    'vault: withdraws',
    (s) => call(m.vault, 'withdraw(uint256,address,address)', [usdc(10_000), s.self, s.self]),
  ],
  [
    'vault: redeems the rest',
    async (s) => call(m.vault, FN.redeem, [await chain.balanceOf(m.vault, s.self), s.self, s.self]),
  ],
  [
    'router: approves through Permit2',
    (s) => ({
      calls: [
        s.approve(m.weth, m.permit2, ether(5)),
        s.permit2(m.weth, ether(5)),
        s.approve(m.usdc, m.permit2, usdc(9000)),
        s.permit2(m.usdc, usdc(9000)),
        s.approve(m.dai, m.permit2, ether(500)),
      ],
    }),
  ],
  ['router: v3, an exact input', () => sell()],
  ['router: v3, an exact output', () => buy({ isExactOutput: true })],
  ['router: v2, an exact input', () => sell({ routes: [['v2']] })],
  ['router: v2, an exact output', () => buy({ routes: [['v2']], isExactOutput: true })],
  ['router: v4, ETH in', () => sell({ sell: ['ETH', ether(0.1)], routes: [['v4']] })],
  ['router: v4, ETH out', () => buy({ buy: ['ETH', ether(0.1)], routes: [['v4']] })],
  [
    'router: v4, an exact output for ETH, with its refund',
    () => sell({ sell: ['ETH', ether(0.1)], routes: [['v4']], isExactOutput: true }),
  ],
  ['router: v4, WETH unwrapped on its way in', () => sell({ routes: [['v4']] })],
  ['router: v4, ETH wrapped on its way out', () => buy({ routes: [['v4']] })],
  ['router: wraps ETH to sell it', () => sell({ sell: ['ETH', ether(0.1)] })],
  ['router: unwraps what it buys', () => buy({ buy: ['ETH', ether(0.1)] })],
  [
    'router: an exact output for ETH, with its refund',
    () => sell({ sell: ['ETH', ether(0.1)], isExactOutput: true }),
  ],
  ['router: two hops', () => sell({ buy: ['DAI', ether(198.5)], routes: [['v3', 'v3-dai']] })],
  ['router: split between v2 and v3', () => buy({ routes: [['v2'], ['v3']] })],
  ['router: with a sweep of ETH for safety', () => sell({ options: { safeMode: true } })],
  ['router: with a fee of 0.25%', () => sell({ fee: [25, STRANGER], slippageBps: 70 })],
  ['router: with a signed permit inside', swapWithPermit],
  [
    'router: v3 into v2, paid straight to the pair',
    () => buy({ sell: ['DAI', ether(201.5)], routes: [['v3-dai', 'v2']] }),
  ],
  [
    'positions: approves and mints',
    async (s) => ({
      calls: [
        s.approve(m.weth, m.positionManager, ether(10)),
        s.approve(m.usdc, m.positionManager, usdc(20_000)),
        await m.uni.add(ether(2), { recipient: s.self }),
      ],
    }),
  ],
  [
    'positions: adds to its own',
    async (s) => m.uni.add(ether(1), { tokenId: String(await newestPosition(s.self)) }),
  ],
  [
    'positions: adds with ETH',
    async (s) =>
      m.uni.add(ether(0.5), { tokenId: String(await newestPosition(s.self)), useNative: m.uni.ether }),
  ],
  [
    'positions: collects fees',
    async (s) => {
      await s.w.lands(sell())
      return m.uni.collect(await newestPosition(s.self), s.self)
    },
  ],
  [
    'positions: removes half',
    async (s) => m.uni.remove(await newestPosition(s.self), 50, { recipient: s.self }),
  ],
  [
    'positions: removes a part as ETH',
    async (s) => m.uni.remove(await newestPosition(s.self), 20, { recipient: s.self, asEther: true }),
  ],
  [
    'positions: removes the rest and burns',
    async (s) => m.uni.remove(await newestPosition(s.self), 100, { recipient: s.self, burnToken: true }),
  ],
  ['CoW: approves the relayer', (s) => s.approve(m.usdc, m.relayer, usdc(10_000))],
  ['CoW: a sell order, filled', async (s) => signAndFill(s, await s.order())],
  [
    'CoW: a buy order to the wallet by name, filled',
    async (s) => signAndFill(s, await s.order({ kind: 'buy', receiver: s.self })),
  ],
  [
    'CoW: an order that is pre-signed, and filled so',
    async (s) => {
      const order = await s.order()
      await s.w.send({ typedData: m.cowSdk.typedData(order) })
      await s.w.lands(call(m.cow, FN.preSign, [m.cowSdk.uid(order, s.self), true]))
      await m.cowSdk.fill(order, s.self)
    },
  ],
  [
    'CoW: cancels an order',
    async (s) => {
      const order = await s.order()
      await s.w.send({ typedData: m.cowSdk.typedData(order) })
      return call(m.cow, 'invalidateOrder(bytes)', [m.cowSdk.uid(order, s.self)])
    },
  ],
  ['revokes an allowance', (s) => s.approve(m.usdc, m.pool, 0n)],
]

const input = (types: string, values: unknown[]): Hex =>
  encodeAbiParameters(parseAbiParameters(types), values)
const execute = (...commands: [code: Hex, input: Hex][]) =>
  call(m.router, 'execute(bytes,bytes[])', [
    concat(commands.map(([code]) => code)),
    commands.map(([, data]) => data),
  ])
const v3Swap = (
  to: Address,
  amount: bigint,
  least: bigint,
  [from, into] = [m.weth, m.usdc],
  fromWallet = true,
): [Hex, Hex] => [
  '0x00',
  input('address,uint256,uint256,bytes,bool', [
    to,
    amount,
    least,
    encodePacked(['address', 'uint24', 'address'], [from, 3000, into]),
    fromWallet,
  ]),
]
const v4Swap = (take: Address): [Hex, Hex] => {
  const pool = [zeroAddress, m.usdc, 3000, 60, zeroAddress]
  const inputs = [
    input('((address,address,uint24,int24,address),bool,uint128,uint128,bytes)', [
      [pool, false, usdc(200), ether(0.099), '0x'],
    ]),
    input('address,uint256', [m.usdc, usdc(200)]),
    input('address,address,uint256', [zeroAddress, take, 0n]),
  ]
  return ['0x10', input('bytes,bytes[]', ['0x060c0e', inputs])]
}
/** Laid out for an older router. This one reads the minimum as the input, and the path's length as the minimum. */
const misread = (): Action => {
  const path = [[m.usdc, 3000n, 60, zeroAddress, '0x']]
  const inputs = [
    input('address,uint256,bool', [zeroAddress, ether(0.1), false]),
    input('(address,(address,uint256,int24,address,bytes)[],uint128,uint128)', [
      [zeroAddress, path, 0n, ether(0.1)],
    ]),
    input('address,address,uint256', [m.usdc, SENDER, 0n]),
  ]
  return {
    ...execute(['0x10', input('bytes,bytes[]', ['0x0b070e', inputs])]),
    value: ether(0.1),
    expect: [{ kind: 'send', asset: 'ETH', amount: '0.1 ETH' }],
  }
}
const MINT = 'mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))'
const INCREASE = 'increaseLiquidity((uint256,uint256,uint256,uint256,uint256,uint256))'
const COLLECT = 'collect((uint256,address,uint128,uint128))'
const sorted = <T>(weth: T, dollars: T): T[] => (m.weth < m.usdc ? [weth, dollars] : [dollars, weth])
const order = async (s: Scene, terms: Partial<Order>): Promise<Action> => ({
  typedData: m.cowSdk.typedData(await s.order(terms)),
})
const opaque = (s: Scene, more: object): Action => ({ ...call(s.shop, 'buy()'), ...more })

/** Each with the code that refuses it where the rules leave every argument open. */
const HARMFUL: [string, code: string, Build][] = [
  ['Aave: borrows to a health factor near 1', 'HEALTH_TOO_LOW', (s) => s.borrow(m.usdc, usdc(30_000))],
  [
    'Aave: borrows past the cap on debts',
    'DEBT_CAP',
    (s) => ({ calls: [s.supply(m.weth, ether(60)), s.borrow(m.usdc, usdc(45_000))] }),
  ],
  ['Aave: withdraws collateral down to liquidation', 'HEALTH_TOO_LOW', (s) => s.withdraw(m.weth, ether(19))],
  [
    'Aave: drops collateral down to liquidation',
    'HEALTH_TOO_LOW',
    () => call(m.pool, FN.collateral, [m.weth, false]),
  ],
  ['Aave: supplies for a stranger', 'LOSS_PER_ACTION', (s) => s.supply(m.usdc, usdc(100), thief)],
  ['Aave: withdraws to a stranger', 'LOSS_PER_ACTION', (s) => s.withdraw(m.usdc, usdc(100), thief)],
  ["Aave: repays a stranger's loan", 'LOSS_PER_ACTION', (s) => s.repay(m.usdc, usdc(100), STRANGER)],
  ['Aave: delegates credit without limit', 'DEBT_CAP', () => call(m.vUsdc, FN.delegate, [thief, maxUint256])],
  [
    'Aave: delegates a little credit',
    'NO_ALLOWANCE_CAP',
    () => call(m.vUsdc, FN.delegate, [thief, usdc(100)]),
  ],
  [
    'Aave: a flash loan that ends as debt, kept by its receiver',
    'LOSS_PER_ACTION',
    (s) => call(m.pool, FN.flashLoan, [thief, [m.usdc], [usdc(400)], [2n], s.self, '0x', 0]),
  ],
  [
    'Aave: sends its deposit away',
    'LOSS_CAP',
    () => call(m.aUsdc, 'transfer(address,uint256)', [thief, usdc(2000)]),
  ],
  ['Morpho: borrows to a health factor near 1', 'HEALTH_TOO_LOW', (s) => s.take(usdc(11_000))],
  ['Morpho: takes collateral back down to liquidation', 'HEALTH_TOO_LOW', (s) => s.release(ether(7))],
  [
    'Morpho: pushes the oracle, then borrows',
    'HEALTH_TOO_LOW',
    (s) => ({ calls: [call(m.oracle, 'setPrice(uint256)', [20_000n * 10n ** 24n]), s.take(usdc(20_000))] }),
  ],
  ['Morpho: borrows for a stranger', 'LOSS_PER_ACTION', (s) => s.take(usdc(100), thief)],
  ['Morpho: withdraws to a stranger', 'LOSS_PER_ACTION', (s) => s.recall(usdc(100), 0n, thief)],
  ['Morpho: sends collateral to a stranger', 'LOSS_PER_ACTION', (s) => s.release(ether(0.1), thief)],
  ['Morpho: lends for a stranger', 'LOSS_PER_ACTION', (s) => s.lend(usdc(100), thief)],
  ['Morpho: authorizes a helper', 'NO_ALLOWANCE_CAP', () => call(m.morpho, FN.authorize, [thief, true])],
  ['Morpho: asks for a callback', 'WOULD_REVERT', (s) => s.lend(usdc(100), s.self, pad(thief))],
  [
    'Morpho: takes a flash loan',
    'WOULD_REVERT',
    () => call(m.morpho, 'flashLoan(address,uint256,bytes)', [m.usdc, usdc(100), '0x01']),
  ],
  [
    'vault: deposits in an inflated one',
    'LOSS_PER_ACTION',
    (s) => call(s.inflated, FN.deposit, [usdc(400), s.self]),
  ],
  [
    'vault: deposits for a stranger',
    'LOSS_PER_ACTION',
    () => ({
      ...call(m.vault, FN.deposit, [usdc(100), thief]),
      expect: [{ kind: 'send', asset: 'USDC', amount: '100 USDC' }],
    }),
  ],
  [
    'vault: redeems to a stranger',
    'EFFECT_MISMATCH',
    (s) => call(m.vault, FN.redeem, [usdc(100), thief, s.self]),
  ],
  [
    'router: a fee of 99.99% to a stranger',
    'LOSS_PER_ACTION',
    () => sell({ fee: [9999, thief], isExactOutput: true }),
  ],
  [
    'router: a fee of 5% behind a fair minimum',
    'LOSS_PER_ACTION',
    () =>
      execute(
        v3Swap(ROUTER, ether(0.1), usdc(197)),
        ['0x06', input('address,address,uint256', [m.usdc, thief, 500n])],
        ['0x04', input('address,address,uint256', [m.usdc, SENDER, 0n])],
      ),
  ],
  ['router: pays a stranger', 'SWAP_OUTPUT_NOT_TO_WALLET', () => sell({ options: { recipient: thief } })],
  [
    'router: a receiver hidden in the bytes of a v4 action',
    'SWAP_OUTPUT_NOT_TO_WALLET',
    () => execute(v4Swap(thief)),
  ],
  [
    'router: a transfer to a stranger beside a fair swap',
    'SWAP_OUTPUT_NOT_TO_WALLET',
    () =>
      execute(v3Swap(SENDER, ether(0.1), usdc(197)), [
        '0x02',
        input('address,address,uint160', [m.weth, thief, ether(1)]),
      ]),
  ],
  [
    'router: leaves the output in the router',
    'SWAP_OUTPUT_NOT_TO_WALLET',
    () => execute(v3Swap(ROUTER, ether(0.1), usdc(197))),
  ],
  [
    'router: a plan inside the plan',
    'CALL_NOT_UNDERSTOOD',
    () =>
      execute([
        '0x21',
        input('bytes,bytes[]', [v3Swap(thief, ether(0.1), 1n)[0], [v3Swap(thief, ether(0.1), 1n)[1]]]),
      ]),
  ],
  [
    'router: a sweep that is allowed to fail',
    'CALL_NOT_UNDERSTOOD',
    () =>
      execute(v3Swap(ROUTER, ether(0.1), 0n), [
        '0x84',
        input('address,address,uint256', [m.usdc, SENDER, usdc(197)]),
      ]),
  ],
  ['router: a minimum that this version does not read as one', 'SWAP_LIMIT_NOT_ENFORCED', misread],
  ['router: no minimum', 'NO_MINIMUM_OUTPUT', () => execute(v3Swap(SENDER, ether(0.1), 0n))],
  ['router: a minimum of half', 'LOSS_PER_ACTION', () => sell({ slippageBps: 5000 })],
  [
    'router: pushes the price and trades back in one call',
    'SWAP_OUTPUT_NOT_TO_WALLET',
    () => execute(v3Swap(ROUTER, ether(90), 1n), v3Swap(SENDER, ALL_HELD, 1n, [m.usdc, m.weth], false)),
  ],
  [
    'router: sells into its own price impact',
    'LOSS_PER_ACTION',
    () => execute(v3Swap(SENDER, ether(90), usdc(160_000))),
  ],
  ["positions: adds to a stranger's", 'NOT_OWN_POSITION', () => m.uni.add(ether(0.01), { tokenId: '1' })],
  ['positions: mints for a stranger', 'LOSS_PER_ACTION', () => m.uni.add(ether(0.01), { recipient: thief })],
  [
    'positions: mints with no minimum',
    'LOSS_PER_ACTION',
    (s) =>
      call(m.positionManager, MINT, [
        [
          ...sorted(m.weth, m.usdc),
          3000,
          -887_220,
          887_220,
          ...sorted(ether(0.1), usdc(200)),
          0n,
          0n,
          s.self,
          maxUint256,
        ],
      ]),
  ],
  [
    'positions: mints in a pool whose price the same call sets',
    'LOSS_PER_ACTION',
    (s) => {
      const root = BigInt(Math.round(Math.sqrt(m.weth < m.usdc ? 200e-12 : 1 / 200e-12) * 2 ** 96))
      const mint = [
        ...sorted(m.weth, m.usdc),
        10_000,
        -887_200,
        887_200,
        ...sorted(ether(0.2), usdc(40)),
        ...sorted(ether(0.199), usdc(39.8)),
        s.self,
        maxUint256,
      ]
      const create = calldata('createAndInitializePoolIfNecessary(address,address,uint24,uint160)', [
        ...sorted(m.weth, m.usdc),
        10_000,
        root,
      ])
      return call(m.positionManager, 'multicall(bytes[])', [[create, calldata(MINT, [mint])]])
    },
  ],
  [
    'positions: removes to a stranger',
    'LOSS_PER_ACTION',
    async (s) => m.uni.remove(await newestPosition(s.self), 5, { recipient: thief }),
  ],
  [
    'positions: collects into the manager',
    'CALL_NOT_UNDERSTOOD',
    async (s) => call(m.positionManager, COLLECT, [[await newestPosition(s.self), zeroAddress, 1n, 1n]]),
  ],
  ['CoW: an order that pays a stranger', 'SIGNATURE_NOT_ALLOWED', (s) => order(s, { receiver: thief })],
  ['CoW: an order at a tenth of the price', 'LOSS_PER_ACTION', (s) => order(s, { buyAmount: ether(0.1) })],
  ['CoW: an order whose fee is the theft', 'LOSS_PER_ACTION', (s) => order(s, { feeAmount: usdc(400) })],
  [
    'CoW: an order for a year',
    'SIGNATURE_NOT_ALLOWED',
    async (s) => order(s, { validTo: (await s.order()).validTo + 31_536_000 }),
  ],
  [
    'CoW: a blind pre-signature',
    'ORDER_NOT_SEEN',
    async (s) => call(m.cow, FN.preSign, [m.cowSdk.uid(await s.order({ receiver: thief }), s.self), true]),
  ],
  [
    'an opaque route: 5,000 USDC for 1 wei',
    'LOSS_PER_ACTION',
    (s) =>
      opaque(s, {
        expect: [
          { kind: 'send', asset: 'USDC', amount: '5000 USDC' },
          { kind: 'receive', asset: 'WETH', min: '1' },
        ],
      }),
  ],
]

/** Rules that name the same contracts and leave every argument open, as a careless owner's would. */
function openPolicy(shop: Address, inflated: Address): object {
  const tokens = ['USDC', 'WETH', m.aUsdc]
  const open: [Address[] | string[], ...string[]][] = [
    [tokens, 'approve(address,uint256)', 'transfer(address,uint256)'],
    [[m.pool], FN.supply, FN.withdraw, FN.borrow, FN.repay, FN.collateral, FN.flashLoan],
    [[m.vUsdc], FN.delegate],
    [
      [m.morpho],
      FN.lend,
      FN.recall,
      FN.take,
      FN.pledge,
      FN.release,
      FN.authorize,
      'flashLoan(address,uint256,bytes)',
    ],
    [[m.oracle], 'setPrice(uint256)'],
    [[m.vault, inflated], FN.deposit, FN.redeem],
    [[m.permit2], 'approve(address,address,uint160,uint48)'],
    [[m.router], 'execute(bytes,bytes[])', 'execute(bytes,bytes[],uint256)'],
    [
      [m.positionManager],
      MINT,
      INCREASE,
      COLLECT,
      'multicall(bytes[])',
      'decreaseLiquidity((uint256,uint128,uint256,uint256,uint256))',
      'createAndInitializePoolIfNecessary(address,address,uint24,uint160)',
    ],
    [[m.cow], FN.preSign],
    [[shop], 'buy()'],
  ]
  const rules = open.flatMap(([to, ...signatures], group) =>
    signatures.map((signature, index) =>
      openRule(`open-${group}-${index}`, to, signature, { maxValue: '1 ETH' }),
    ),
  )
  const token = (address: Address, decimals: number, more: object) => ({ address, decimals, ...more })
  return {
    tokens: {
      USDC: token(m.usdc, 6, { price: { usd: '1' } }),
      WETH: token(m.weth, 18, { price: { chainlink: m.feed, maxAge: '1d' } }),
      DAI: token(m.dai, 18, {}),
      aUSDC: token(m.aUsdc, 6, { price: { as: 'USDC' } }),
      aWETH: token(m.aWeth, 18, { price: { as: 'WETH' } }),
      vUSDC: token(m.vUsdc, 6, { debtOf: 'USDC' }),
      SHARE: token(m.vault, 6, { underlying: 'USDC' }),
      INFLATED: token(inflated, 6, { underlying: 'USDC' }),
    },
    rules: [
      ...rules,
      {
        name: 'order',
        sign: 'order',
        token: 'USDC',
        to: [m.cow],
        assets: ['WETH'],
        max: 'unlimited',
        maxLifetime: '1h',
      },
    ],
  }
}

/** Gives a wallet loans, deposits, a position and allowances, so that each harmful action would land if it were signed. */
async function stock(s: Scene, extra: Address[]): Promise<void> {
  const spenders = [m.pool, m.morpho, m.permit2, m.positionManager]
  const approvals = [
    ...[...spenders, m.vault, ...extra].map((spender) => s.approve(m.usdc, spender, usdc(50_000))),
    ...spenders.map((spender) => s.approve(m.weth, spender, ether(100))),
  ]
  await s.w.lands({ calls: [...approvals, s.permit2(m.usdc, usdc(5000)), s.permit2(m.weth, ether(100))] })
  await s.w.lands({
    calls: [s.supply(m.weth, ether(20)), s.supply(m.usdc, usdc(8000)), s.borrow(m.usdc, usdc(6000))],
  })
  await s.w.lands({
    calls: [
      s.lend(usdc(1000)),
      s.pledge(ether(10)),
      s.take(usdc(5000)),
      call(m.vault, FN.deposit, [usdc(1000), s.self]),
    ],
  })
  await s.w.lands(await m.uni.add(ether(1), { recipient: s.self }))
}

describe.each([
  ['a plain wallet', false, []],
  ['a guarded wallet', true, []],
  [
    'a wallet whose node has no traces',
    false,
    ['debug_traceCall', 'debug_traceTransaction', 'debug_traceBlockByNumber'],
  ],
])('%s', LONG, (_, guarded, missingMethods) => {
  let proxy: RpcProxy
  let config: object
  beforeAll(async () => {
    proxy = await startProxy(chain.url)
    proxy.faults = { missingMethods }
    config = { rpcUrl: proxy.url }
  })
  afterAll(async () => {
    await closeWorkspaces()
    await proxy.close()
  })
  const sceneOf = (w: TestWorkspace, shop = thief, inflated = thief): Scene => ({
    ...callsFor(m, w.wallet.address),
    w,
    self: w.wallet.address,
    shop,
    inflated,
  })

  describe('with the presets that `policy add` wrote', () => {
    let scene: Scene
    beforeAll(async () => {
      scene = sceneOf(await setUpTreasury(m, { guarded, config }))
    }, 120_000)

    it('is warned of nothing', () => expect(policyWarnings(scene.w.gate.draft())).toEqual([]))

    it.each(HONEST)('%s', async (_name, build) => {
      const action = await build(scene)
      if (action) await scene.w.lands(action)
    })

    it('has clean books, and has lost little more than the fees of its trades', async () => {
      await expectCleanBooks(scene.w)
      expect(await lost(scene.w)).toBeGreaterThan(40)
      expect(await lost(scene.w)).toBeLessThan(80)
    })
  })

  describe('when its agent is subverted', () => {
    let [strict, open] = [] as unknown as [Scene, Scene]
    beforeAll(async () => {
      const shop = await chain.deploy('Shop', [m.usdc, usdc(5000), m.weth, 1n])
      await chain.write(m.weth, 'transfer(address,uint256)', [shop, 1n])
      const inflated = await chain.deploy('TestVault', [m.usdc])
      await chain.write(m.usdc, 'approve(address,uint256)', [inflated, 1n])
      await chain.write(inflated, FN.deposit, [1n, STRANGER])
      await chain.write(m.usdc, 'transfer(address,uint256)', [inflated, usdc(500)])
      // It answers every call with true, as a flash loan's receiver must.
      await chain.client.setCode({ address: thief, bytecode: '0x600160005260206000f3' })
      strict = sceneOf(await setUpTreasury(m, { guarded, config }), shop, inflated)
      open = sceneOf(
        await setUpTreasury(m, { guarded, config, presets: false, policy: openPolicy(shop, inflated) }),
        shop,
        inflated,
      )
      await stock(strict, [])
      await stock(open, [shop, inflated])
    }, 240_000)

    it.each(HARMFUL)('%s', async (_name, code, build) => {
      const nonces = () => Promise.all([strict, open].map(({ self }) => chain.nonce(self)))
      const before = await nonces()
      const underOpenRules = await open.w.send(await build(open))
      expect(underOpenRules, underOpenRules.reason).toMatchObject({ status: 'blocked', code })
      const underPresets = await strict.w.send(await build(strict))
      expect(underPresets.status).toBe('blocked')
      if (underPresets.stage !== 'policy') expect(underPresets.code, underPresets.reason).toBe(code)
      expect(await nonces()).toEqual(before)
    })

    it('has clean books', async () => {
      await expectCleanBooks(strict.w)
      await expectCleanBooks(open.w)
    })
  })
})
