import { type Address, formatEther, type Hex, maxUint256, parseEther } from 'viem'
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import type { Action } from '../../../orchestrator/index.ts'
import { PERMIT2 } from '../../../orchestrator/model/index.ts'
import {
  createWatcher,
  type Report,
  reconcile,
  reconcileAction,
} from '../../../orchestrator/monitor/index.ts'
import { installGuard, removeGuard } from '../../../orchestrator/owner/index.ts'
import { startKeeperHub } from '../../../sandbox/keeperhub/server.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { calldata, STRANGER } from '../../support/chain.ts'
import { installPermit2 } from '../../support/protocols.ts'
import { payment, permit, permit2Allowance, permit2Transfer, submitSigned } from '../../support/signatures.ts'
import { approve, openRule, type SetUp, setUpWorkspace, transfer, useChain } from '../../support/workspace.ts'

const USDC = 1_000_000n
const pay = { to: 'treasury', value: '0.0004 ETH' }

const chain = await useChain()
let usdc: Address

beforeAll(async () => {
  usdc = await chain.deploy('UsdcLikeToken')
  await installPermit2(chain)
})

const classesOf = ({ findings }: Report): string[] => findings.map((finding) => finding.class)

async function setUp(extra: SetUp = {}) {
  const treasury = chain.newAddress()
  const shop = await chain.deploy('Shop', [usdc, 2n * USDC, `0x${'0'.repeat(40)}`, 1_000n], {
    value: 10n ** 6n,
  })
  const terms = { token: 'USDC', to: ['spender', 'shop'], max: '4 USDC', maxLifetime: '1h' }
  const signs = ['permit', 'permit2-allowance', 'permit2-transfer', 'payment']
  const w = await setUpWorkspace(chain, {
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses: { treasury, shop, spender: STRANGER },
      rules: [
        { name: 'pay', to: ['treasury'], maxValue: '1 ETH' },
        openRule('approve', ['USDC'], 'approve(address,uint256)'),
        openRule('buy', ['shop'], 'buy()'),
        ...signs.map((sign) => ({ name: sign, sign, ...terms })),
      ],
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: 'unlimited', aggregate: 'unlimited' }],
      outflows: [
        { asset: 'ETH', max: '1 ETH' },
        { asset: 'USDC', max: 'unlimited' },
      ],
    },
    ...extra,
  })
  const address = w.wallet.address
  await chain.write(usdc, 'mint(address,uint256)', [address, 100n * USDC])
  const spent = async (asset: string) => (await w.status()).budgets.find((one) => one.asset === asset)?.used
  const sign = async (typedData: object) => (await w.send({ typedData } as Action)).signature as Hex
  return { ...w, address, treasury, shop, spent, sign }
}

/** Holds an action in the pool, and changes the shop's terms ahead of it in its block. */
async function landBehind(
  w: Awaited<ReturnType<typeof setUp>>,
  action: Action,
  change: string,
  value: bigint,
) {
  await chain.client.setAutomine(false)
  const sending = w.send(action)
  await vi.waitFor(async () => expect((await chain.client.getTxpoolStatus()).pending).toBe(1), 20_000)
  const data = calldata(change, [value])
  const fees = { gas: 100_000n, maxFeePerGas: 10n ** 11n, maxPriorityFeePerGas: 10n ** 11n }
  await chain.client.sendTransaction({ account: w.owner.account, to: w.shop, data, ...fees })
  await chain.client.mine({ blocks: 1 })
  await chain.client.setAutomine(true)
  return sending
}

describe('under KeeperHub', () => {
  async function setUpRemote() {
    const wallet = await chain.newAccount()
    const hub = await startKeeperHub({ rpcUrl: chain.url, walletKey: wallet.key })
    onTestFinished(hub.close)
    const executor = { kind: 'keeperhub', url: hub.url, pollSeconds: 0.02, quietSeconds: 0.02 }
    const env = { KEEPERHUB_API_KEY: hub.apiKey, INTERLOCK_WALLET_KEY: undefined }
    return { ...(await setUp({ wallet, env, config: { executor, waitSeconds: 1.5 } })), faults: hub.faults }
  }

  it('finds a transfer sent twice and a success reported as failed, and freezes once', async () => {
    const w = await setUpRemote()
    w.faults.reportFailed = 'without-hash'
    const misreported = await w.send({ ...pay, value: '0.0001 ETH' })
    Object.assign(w.faults, { reportFailed: undefined, sendTwiceAfterBlocks: 6 })
    const doubled = await w.send(pay)

    const report = await reconcile(w.gate)
    expect(report.findings).toMatchObject([
      { class: 'duplicate', id: doubled.id, acknowledged: false },
      { class: 'falsely-reported-failed', id: misreported.id },
    ])
    expect(report.assets).toMatchObject([{ asset: 'ETH', authorized: '0.0005 ETH', actual: '0.0009 ETH' }])
    expect(await chain.balanceOf('ETH', w.treasury)).toBe(parseEther('0.0009'))
    await w.refuses(pay, 'freeze', 'DUPLICATE')

    await w.unfreeze()
    expect(await createWatcher(w.gate).tick()).toMatchObject({ frozen: false, problems: [] })
    expect(await reconcile(w.gate)).toMatchObject({
      status: 'acknowledged',
      findings: { length: 2 },
      charges: [],
    })
    expect(await w.spent('ETH')).toBe('0.0009 ETH')
    expect((await w.trail()).at(-1)).toMatchObject({
      type: 'reconciliation',
      payload: { counts: { findings: 2 } },
    })
  })

  it('takes two identical transfers that were each authorized for no duplicate', async () => {
    const w = await setUpRemote()
    await w.lands(pay)
    const { id } = await w.lands(pay)
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', matched: { length: 2 }, notices: [] })
    expect(await reconcileAction(w.gate, id)).toMatchObject({ status: 'clean', matched: [{ id }] })
  })

  it('finds a completion that never happened, and a step that is missing', async () => {
    const w = await setUpRemote()
    w.faults.completeWithHash = `0x${'ab'.repeat(32)}`
    await w.send(pay)
    Object.assign(w.faults, { completeWithHash: undefined, failUnsent: 'Something went wrong' })
    await w.send({ ...pay, value: '0.0001 ETH' })
    const report = await reconcile(w.gate)
    expect(classesOf(report)).toEqual(['falsely-reported-completed', 'missing'])
    expect(report.assets).toMatchObject([{ authorized: '0.0005 ETH', actual: '0 ETH' }])
    expect(report.froze).toBeUndefined()
  })
})

describe('a bypass', () => {
  it('with the key is unauthorized, and freezes unless that is turned off', async () => {
    const w = await setUp()
    const { id } = await w.lands(pay)
    await chain.client.sendTransactionSync({
      account: w.wallet.account,
      to: STRANGER,
      value: parseEther('0.1'),
    })
    const report = await reconcile(w.gate, { freeze: false })
    expect([classesOf(report), report.froze]).toEqual([['unauthorized'], undefined])
    expect((await reconcileAction(w.gate, id)).froze?.hash).toBeDefined()
    expect(await w.spent('ETH')).toBe('0.1004 ETH')
  })

  it.each([
    { missingMethods: [] },
    { missingMethods: ['debug_traceBlockByNumber', 'debug_traceTransaction'] },
  ])('through a delegate, with no nonce and no log, is found (%j)', async (faults) => {
    const proxy = await startProxy(chain.url, faults)
    onTestFinished(proxy.close)
    const w = await setUp({ config: { rpcUrl: proxy.url } })
    const delegate = await chain.deploy('OpenDelegate')
    await w.unfreeze({ delegates: [delegate] })
    await chain.delegate(w.wallet.key, delegate)
    await chain.pay(w.address, 3n)
    await chain.write(w.address, 'sendEther(address,uint256)', [STRANGER, parseEther('0.2')])
    await chain.write(w.address, 'sendToken(address,address,uint256)', [usdc, STRANGER, USDC])
    const report = await reconcile(w.gate)
    expect(classesOf(report)).toEqual(['unauthorized', 'unauthorized'])
    expect(report.assets.map(({ actual }) => actual)).toEqual(['0.2 ETH', '1 USDC'])
  })
})

describe('a purchase', () => {
  const expected = [
    { kind: 'send', asset: 'USDC', max: '3 USDC' },
    { kind: 'receive', asset: 'ETH', min: '900' },
  ] as const
  const buy: Action = { to: 'shop', function: 'buy()', expect: [...expected] }

  it('is matched within its bounds, and has another effect if it takes more or pays nothing', async () => {
    const w = await setUp()
    await w.lands(approve('USDC', 'shop', '50 USDC'))
    await landBehind(w, buy, 'setPrice(uint256)', 3n * USDC)
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean' })
    const greedy = await landBehind(w, buy, 'setPrice(uint256)', 9n * USDC)
    await chain.write(w.shop, 'setPrice(uint256)', [2n * USDC])
    const stingy = await landBehind(w, buy, 'setPayout(uint256)', 0n)
    const report = await reconcile(w.gate)
    expect(report.findings).toMatchObject([
      {
        class: 'another-effect',
        id: greedy.id,
        reason: 'the wallet lost 9 USDC, and was to lose at most 3 USDC',
      },
      { class: 'another-effect', id: stingy.id, reason: expect.stringContaining('received 0 ETH') },
    ])
    expect(await w.spent('USDC')).toBe('14 USDC')
  })

  it('is matched on a guarded wallet, like the delegation and its removal', async () => {
    const w = await setUp()
    const owner = w.owner.account
    await installGuard(w.gate, { owner, payer: async () => owner })
    const { to, function: name } = buy as { to: string; function: string }
    const left = { kind: 'approve', asset: 'USDC', spender: 'shop', max: '3 USDC' } as const
    await w.lands({
      calls: [approve('USDC', 'shop', '3 USDC'), { to, function: name }],
      expect: [...expected, left],
    })
    await w.lands(pay)
    await landBehind(
      w,
      {
        calls: [approve('USDC', 'shop', '9 USDC'), { to, function: name }],
        expect: [...expected, { ...left, max: '9 USDC' }],
      },
      'setPrice(uint256)',
      9n * USDC,
    )
    await removeGuard(w.gate, { owner })
    const report = await reconcile(w.gate)
    expect(report).toMatchObject({ status: 'clean', notices: [] })
    expect(report.matched.map(({ outcome }) => outcome)).toEqual([
      'success',
      'success',
      'success',
      'reverted',
      'success',
    ])
  })

  it('in the pool is in flight, not missing', async () => {
    const w = await setUp({ config: { waitSeconds: 0.1 } })
    await chain.client.setAutomine(false)
    onTestFinished(() => chain.client.setAutomine(true))
    const { id } = await w.send(pay)
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', inFlight: [{ id, step: 0 }] })
    await chain.client.mine({ blocks: 1 })
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', inFlight: [], matched: [{ id }] })
  })
})

describe('a draw on an unlimited allowance', () => {
  it('which the gate cannot see fall, is charged once', async () => {
    const w = await setUp()
    await w.lands(approve('USDC', 'spender', maxUint256))
    await chain.write(usdc, 'transferFrom(address,address,uint256)', [w.address, STRANGER, 7n * USDC])
    const reports = await Promise.all([reconcile(w.gate), reconcile(w.gate), createWatcher(w.gate).tick()])
    expect(reports[0]).toMatchObject({ status: 'clean', notices: [{ kind: 'draw', spender: STRANGER }] })
    expect(await w.spent('USDC')).toBe('7 USDC')
  })
})

describe("a policy's token whose events lie", () => {
  it('is judged by its balance: a forged transfer is nothing, and a silent one counts', async () => {
    const [phantom, silent] = [await chain.deploy('PhantomToken'), await chain.deploy('SilentToken')]
    const w = await setUp({
      policy: {
        tokens: { PHANTOM: { address: phantom, decimals: 18 }, SILENT: { address: silent, decimals: 18 } },
        rules: [openRule('pay', ['SILENT'], 'transfer(address,uint256)')],
      },
      invariants: { outflows: [{ asset: 'SILENT', max: '100' }] },
    })
    await chain.write(silent, 'mint(address,uint256)', [w.address, 50n])
    await chain.write(phantom, 'forgeTransfer(address,address,uint256)', [w.address, STRANGER, 9n])
    await chain.write(phantom, 'forgeApproval(address,address,uint256)', [w.address, STRANGER, 9n])
    await w.lands(transfer('SILENT', STRANGER, 5n))
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', notices: [], charges: [] })
    await chain.write(silent, 'transfer(address,uint256)', [STRANGER, 7n], { from: w.address })
    expect((await reconcile(w.gate)).assets).toMatchObject([
      { authorized: `${formatEther(5n)} SILENT`, actual: `${formatEther(12n)} SILENT` },
    ])
  })
})

describe('signatures', () => {
  it('of 20 payments by a wallet with no ETH reconcile clean, and one that the gate never gave does not', async () => {
    const w = await setUp({ wallet: await chain.newAccount(0) })
    const next = () => payment(usdc, { from: w.address, to: w.shop, value: 100_000n })
    const payments = Array.from({ length: 20 }, next)
    for (const typedData of payments) await submitSigned(chain, typedData, await w.sign(typedData))
    const report = await reconcile(w.gate)
    expect(report).toMatchObject({ status: 'clean', matched: { length: 20 }, notices: [], charges: [] })
    expect(report.assets).toMatchObject([{ authorized: '2 USDC', actual: '2 USDC' }])

    const stolen = next()
    await submitSigned(chain, stolen, await w.wallet.account.signTypedData(stolen as never))
    expect(await reconcile(w.gate)).toMatchObject({ findings: [{ class: 'unauthorized' }], froze: {} })
    expect(await w.spent('USDC')).toBe('2.1 USDC')
  })

  it.each([true, false])('for permits and Permit2 match only if the gate gave them (%s)', async (isGated) => {
    const w = await setUp()
    const sign = (typedData: object) =>
      isGated ? w.sign(typedData) : w.wallet.account.signTypedData(typedData as never)
    await w.lands(approve('USDC', 'Permit2', '9 USDC'))
    const granted = permit(usdc, { owner: w.address, spender: STRANGER, value: USDC })
    await submitSigned(chain, granted, await sign(granted))
    const allowance = permit2Allowance(usdc, STRANGER, USDC)
    const single =
      'permit(address,((address token,uint160 amount,uint48 expiration,uint48 nonce),address,uint256),bytes)'
    const { details, sigDeadline } = allowance.message
    await chain.write(PERMIT2, single, [w.address, [details, STRANGER, sigDeadline], await sign(allowance)])
    const moved = permit2Transfer(usdc, STRANGER, 2n * USDC)
    const once =
      'permitTransferFrom(((address token,uint256 amount),uint256,uint256),(address,uint256),address,bytes)'
    const { permitted, nonce, deadline } = moved.message
    await chain.write(PERMIT2, once, [
      [permitted, nonce, deadline],
      [w.shop, 2n * USDC],
      w.address,
      await sign(moved),
    ])
    const report = await reconcile(w.gate)
    expect(classesOf(report)).toEqual(isGated ? [] : Array(3).fill('unauthorized'))
    expect(report.matched).toHaveLength(isGated ? 4 : 1)
    expect(await w.spent('USDC')).toBe('2 USDC')
  })
})

describe('a node that keeps no old state', () => {
  it('has every block read, with progress, and what cannot be read is unchecked', async () => {
    const proxy = await startProxy(chain.url)
    onTestFinished(proxy.close)
    const tasks = new Set<string>()
    const options = { onProgress: ({ task }: { task: string }) => void tasks.add(task) }
    const w = await setUp({ config: { rpcUrl: proxy.url }, options })
    await w.lands(pay)
    await chain.delegate(w.wallet.key, usdc)
    await chain.delegate(w.wallet.key, `0x${'0'.repeat(40)}`)
    await chain.client.mine({ blocks: 30 })
    proxy.faults = { stateBlocks: 8, missingMethods: ['eth_getLogs'] }
    expect(await reconcile(w.gate)).toMatchObject({
      status: 'unchecked',
      matched: [],
      unchecked: { length: 1 },
    })
    proxy.faults.missingMethods = []
    const report = await reconcile(w.gate)
    expect(report).toMatchObject({ findings: [{ delegate: usdc }], matched: { length: 1 } })
    expect(tasks).toContain('Reading every block')
  })
})
