import { once } from 'node:events'
import {
  type Address,
  decodeFunctionData,
  getAddress,
  type Hex,
  keccak256,
  maxUint256,
  parseEther,
  zeroAddress,
} from 'viem'
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest'
import { guardedAccountAbi } from '../../../generated/contracts.ts'
import { unwrapGuarded } from '../../../orchestrator/accounts/guarded/envelope.ts'
import { actionRequest, clear, createRun } from '../../../orchestrator/gate/index.ts'
import type { Action, Decision, Expect } from '../../../orchestrator/index.ts'
import { liveAllowances } from '../../../orchestrator/ledger/index.ts'
import { reconcile } from '../../../orchestrator/monitor/index.ts'
import {
  anchorTrail,
  type GuardChange,
  installGuard,
  removeGuard,
  revoke,
} from '../../../orchestrator/owner/index.ts'
import { type RpcProxy, startProxy } from '../../../sandbox/provider/proxy.ts'
import { STRANGER } from '../../support/chain.ts'
import { runCli, spawnCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { deployProtocols, type Protocols } from '../../support/protocols.ts'
import { permit2Transfer } from '../../support/signatures.ts'
import {
  BUY,
  deposit,
  type Interference,
  LOOSE,
  overtake,
  ownerKeys,
  PURCHASE,
  setUpTrader,
  type Trader,
  usdc,
} from '../../support/trading.ts'
import { approve, closeWorkspaces, openRule, transfer, useChain } from '../../support/workspace.ts'

const SEND = /^eth_sendRawTransaction/
const PAY: Action = { to: 'payee', value: '0.01 ETH' }

const chain = await useChain()
let p: Protocols
let proxy: RpcProxy

beforeAll(async () => {
  p = await deployProtocols(chain)
  proxy = await startProxy(chain.url)
})
afterEach(() => {
  proxy.faults = {}
})
afterAll(async () => {
  await closeWorkspaces()
  await proxy.close()
})

const delegateOf = async ({ wallet }: Trader): Promise<string> =>
  (await chain.client.getCode({ address: wallet.address }))?.replace('0xef0100', '0x') ?? zeroAddress
const sentBy = (decision?: Decision) =>
  chain.client.getTransaction({ hash: decision?.transactions[0]?.hash as Hex })

async function isWrapped(w: Trader, decision?: Decision): Promise<boolean> {
  const { to, value, input: data } = await sentBy(decision)
  return unwrapGuarded(w.wallet.address, { to: to as Address, value, data }) !== undefined
}

/** The bounds in the envelope that the gate would sign. */
async function boundsOf({ gate }: Trader, action: Action) {
  const { examined } = await clear(gate, actionRequest(gate, action, 'action'), createRun('bounds'))
  const decoded = decodeFunctionData({
    abi: guardedAccountAbi,
    data: examined.plans[0]?.order.call.data as Hex,
  })
  if (decoded.functionName !== 'execute') throw new Error('the action is not wrapped')
  return { balances: decoded.args[3], kept: decoded.args[4] }
}

describe('install and remove', () => {
  test('pass the gate, for this chain only, and raise no freeze', async () => {
    const w = await setUpTrader(chain, p)
    const { delegate, decision } = await installGuard(w.gate, ownerKeys(w))
    expect(await delegateOf(w)).toBe(delegate)
    expect((await sentBy(decision)).authorizationList).toMatchObject([{ chainId: 84532, address: delegate }])
    expect(await installGuard(w.gate, ownerKeys(w))).toEqual({
      delegate,
      isInPlace: true,
      sent: [],
      calls: [],
    })
    expect(await isWrapped(w, await w.lands(PAY))).toBe(true)

    expect(await removeGuard(w.gate, { owner: 'print' })).toMatchObject({ isInPlace: false })
    expect(await delegateOf(w)).toBe(delegate)
    await removeGuard(w.gate, ownerKeys(w))
    expect(await delegateOf(w)).toBe(zeroAddress)
    expect(await isWrapped(w, await w.lands(PAY))).toBe(false)
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean' })
    expect((await w.trail()).filter(({ type }) => type === 'freeze')).toEqual([])
  })

  test('never end a freeze', async () => {
    const w = await setUpTrader(chain, p)
    await chain.write(w.registries.freezeSwitch, 'freeze(address,string)', [w.wallet.address, 'drill'], {
      from: w.guardian.address,
    })
    await expect(installGuard(w.gate, ownerKeys(w))).rejects.toMatchObject({ code: 'FROZEN' })
    await w.refuses(PAY, 'freeze', 'FROZEN')
  })

  test('an owner with no key here prints the call, makes it, and runs the command again', LONG, async () => {
    const w = await setUpTrader(chain, p)
    const guard = (...args: string[]) =>
      runCli<GuardChange & { batchFile?: string }>(['guard', ...args, '--json'], w)
    const { batchFile: _, ...first } = (await guard('install', '--print')).json
    expect(first).toMatchObject({ isInPlace: false, calls: [{ function: expect.stringMatching(/^affirm/) }] })
    expect(await installGuard(w.gate, { ...ownerKeys(w), owner: 'print' })).toEqual(first)
    // An estimate made in the second of the last affirmation leaves out the write of a new time.
    const sender = { account: w.owner.account, gas: 500_000n, throwOnReceiptRevert: true }
    const affirm = ({ calls: [call] }: GuardChange) =>
      chain.client.sendTransactionSync({ ...sender, to: call?.to, data: call?.data })
    await affirm(first)
    const second = await guard('install')
    expect(second).toMatchObject({ code: 0 })
    expect(await delegateOf(w)).toBe(first.delegate)
    await affirm(second.json)
    expect(await guard('remove')).toMatchObject({ code: 2, stdout: expect.stringContaining('OWNER_KEY') })
    expect(await isWrapped(w, await w.lands(PAY))).toBe(true)
  })

  test('a delegation that was signed before a crash is sent, and not signed again', async () => {
    const w = await setUpTrader(chain, p, { config: { rpcUrl: proxy.url } })
    const child = spawnCli(['guard', 'install'], {
      ...w,
      env: { ...w.env, INTERLOCK_OWNER_KEY: w.owner.key },
    })
    let signed: Hex = '0x'
    proxy.faults.intercept = ({ method, params: [bytes] }) => {
      if (!SEND.test(method) || !String(bytes).startsWith('0x04')) return undefined
      signed = bytes as Hex
      child.kill('SIGKILL')
      return 'drop'
    }
    expect(await once(child, 'close')).toEqual([null, 'SIGKILL'])
    proxy.faults = {}
    expect(await installGuard(w.gate, ownerKeys(w))).toMatchObject({ isInPlace: true })
    expect(await chain.client.getTransactionReceipt({ hash: keccak256(signed) })).toMatchObject({
      status: 'success',
    })
    // The crashed call's decision must not be taken for a later one's.
    await removeGuard(w.gate, ownerKeys(w))
    const { delegate } = await installGuard(w.gate, ownerKeys(w))
    expect(await delegateOf(w)).toBe(delegate)
  })

  test('a delegation that is stuck is priced again at its nonce', LONG, async () => {
    const config = { rpcUrl: proxy.url, repriceAfterSeconds: 0.01, waitSeconds: 1.5 }
    const w = await setUpTrader(chain, p, { config })
    let stuck: unknown
    proxy.faults.intercept = ({ method, params: [bytes] }) => {
      if (SEND.test(method) && String(bytes).startsWith('0x04')) stuck ??= bytes
      return stuck && bytes === stuck ? { result: keccak256(stuck as Hex) } : undefined
    }
    const { decision, delegate } = await installGuard(w.gate, ownerKeys(w))
    const landed = await vi.waitFor(async () => {
      const now = await w.decision(decision?.id as string)
      expect(now.status).toBe('executed')
      return now
    }, 30_000)
    expect(await sentBy(landed)).toMatchObject({
      nonce: 0,
      hash: expect.not.stringMatching(keccak256(stuck as Hex)),
    })
    expect(await delegateOf(w)).toBe(delegate)
    expect(await isWrapped(w, await w.lands(PAY))).toBe(true)
  })
})

describe('a guarded wallet', () => {
  const MINT = 'mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))'
  const CALLS = {
    wrap: ['WETH', 'deposit()'],
    unwrap: ['WETH', 'withdraw(uint256)'],
    redeem: ['SHARE', 'redeem(uint256,address,address)'],
    nft: ['NFT', 'safeTransferFrom(address,address,uint256)'],
    multi: ['MULTI', 'safeTransferFrom(address,address,uint256,uint256,bytes)'],
    mintMulti: ['MULTI', 'mint(address,uint256,uint256)'],
    permit2: ['permit2', 'approve(address,address,uint160,uint48)'],
    position: ['manager', MINT],
  } as const
  const call = (name: keyof typeof CALLS, ...args: unknown[]) =>
    ({ to: CALLS[name][0], function: CALLS[name][1], args }) as Action & { to: string }
  let w: Trader

  beforeAll(async () => {
    const rules = Object.entries(CALLS).map(([name, [to, signature]]) =>
      openRule(name, [to], signature, name === 'wrap' ? { maxValue: '1 ETH' } : {}),
    )
    const sign = {
      name: 'sign',
      sign: 'permit2-transfer',
      token: 'USDC',
      to: [STRANGER],
      max: '5 USDC',
      maxLifetime: '1h',
    }
    w = await setUpTrader(chain, p, { guarded: true, rules: [...rules, sign] })
    await chain.write(p.erc721, 'mint(address,uint256)', [w.wallet.address, 7n])
    await chain.write(p.erc1155, 'mint(address,uint256,uint256)', [w.wallet.address, 1n, 10n])
  })

  test.each<[string, Action]>([
    ['ETH', PAY],
    ['a token', transfer('USDC', 'payee', '1 USDC')],
    ['an ERC-721', call('nft', 'self', 'payee', 7)],
    ['an ERC-1155 twice', { calls: [2, 3].map((amount) => call('multi', 'self', 'payee', 1, amount, '0x')) }],
    ['a mint that it did not declare', call('mintMulti', 'self', 2, 5)],
    ['wrapping', { ...call('wrap'), value: '0.1 ETH' }],
    ['unwrapping', call('unwrap', '0.1 WETH')],
    [
      'a vault, in and out',
      {
        calls: [
          approve('USDC', 'SHARE', '5 USDC'),
          deposit('5 USDC'),
          call('redeem', '2 SHARE', 'self', 'self'),
        ],
      },
    ],
    [
      'both layers of Permit2',
      { calls: [approve('USDC', 'permit2', '9 USDC'), call('permit2', 'USDC', 'router', '2 USDC', 2 ** 40)] },
    ],
  ])('wraps %s', async (_, action) => {
    expect(await isWrapped(w, await w.lands(action))).toBe(true)
  })

  test('holds an ERC-1155 id to what was declared, not to the trace', async () => {
    const idOf = async (action: Action) => (await boundsOf(w, action)).balances
    expect(await idOf(call('mintMulti', 'self', 3, 5))).toMatchObject([{ id: 3n, maxLoss: 0n, minGain: 0n }])
    const least: Expect = { kind: 'receive', asset: 'MULTI', min: '2' }
    expect(await idOf({ ...call('mintMulti', 'self', 3, 5), expect: [least] })).toMatchObject([
      { minGain: 2n },
    ])
    const unmoved: Expect = { kind: 'send', asset: 'MULTI', id: '1', max: '2' }
    expect(await idOf({ ...call('unwrap', 0), expect: [unmoved] })).toMatchObject([{ id: 1n, maxLoss: 2n }])
  })

  test("holds a rule's recipient on chain, and allows a tolerance only where the gate does", async () => {
    const expected = { expect: [{ kind: 'send', asset: 'USDC', max: '3 USDC', to: 'payee', min: '1 USDC' }] }
    const rules = [openRule('paid', ['USDC'], 'transfer(address,uint256)', expected)]
    const own = await setUpTrader(chain, p, { guarded: true, rules })
    const DAI = { address: p.dai, decimals: 18, tolerance: '2' }
    await own.anchor({ policy: { ...own.policy, tokens: { ...own.policy.tokens, DAI } } })
    const declared: Expect[] = [{ kind: 'send', asset: 'USDC', max: '5 USDC' }]
    const paid = await boundsOf(own, { ...transfer('USDC', 'payee', '2 USDC'), expect: declared })
    expect(paid.balances).toMatchObject([
      { maxLoss: usdc(3) },
      { holder: getAddress(own.payee), minGain: usdc(1) },
    ])
    expect(paid.kept).toContain(getAddress(p.dai))
    const twice = await boundsOf(own, { calls: [10n, 10n].map((amount) => transfer('DAI', 'payee', amount)) })
    expect(twice.balances).toMatchObject([{ maxLoss: 24n }, { minGain: 16n }])
  })

  test('wraps the mint of a position', async () => {
    const sides = [
      ['WETH', '0.01 WETH'],
      ['USDC', '30 USDC'],
    ] as const
    const [a, b] = p.weth < p.usdc ? sides : [sides[1], sides[0]]
    const decision = await w.lands({
      calls: [
        ...sides.map(([token, amount]) => approve(token, 'manager', amount)),
        call('position', [a[0], b[0], 3000, -887_220, 887_220, a[1], b[1], 0, 0, 'self', maxUint256]),
      ],
      expect: [
        ...sides.flatMap(([asset, max]): Expect[] => [
          { kind: 'send', asset, max },
          { kind: 'approve', asset, spender: 'manager', max },
        ]),
        { kind: 'receive', asset: p.positionManager, min: '1' },
      ],
    })
    expect(await isWrapped(w, decision)).toBe(true)
    expect(await chain.balanceOf(p.positionManager, w.wallet.address)).toBe(1n)
  })

  test('signs a permit that the real Permit2 accepts', async () => {
    const typedData = permit2Transfer(p.usdc, STRANGER, usdc(2))
    const { signature, reason } = await w.send({ typedData } as Action)
    expect(signature, reason).toBeDefined()
    const to = chain.newAddress()
    await chain.write(
      p.permit2,
      'permitTransferFrom(((address,uint256),uint256,uint256),(address,uint256),address,bytes)',
      [[[p.usdc, usdc(2)], 300n, typedData.message.deadline], [to, usdc(2)], w.wallet.address, signature],
    )
    expect(await chain.balanceOf(p.usdc, to)).toBe(usdc(2))
  })

  test('wraps revokes and anchors, and the reconciler understands it all', async () => {
    const { decisions } = await revoke(w.gate, {})
    expect(decisions.length).toBeGreaterThanOrEqual(3)
    for (const decision of [...decisions, (await anchorTrail(w.gate)).decision]) {
      expect(decision, decision?.reason).toMatchObject({ status: 'executed' })
      expect(await isWrapped(w, decision)).toBe(true)
    }
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', findings: [] })
  })
})

describe('between the verdict and the block', () => {
  const SWITCHES: [string, (w: Trader) => Interference][] = [
    ['takes more', (w) => [w.shop, 'setPrice(uint256)', [usdc(3) + 1n]]],
    ['takes a second token', (w) => [w.shop, 'setExtraCharge(address,uint256)', [p.dai, 1n]]],
    ['pays nothing', (w) => [w.shop, 'setPayout(uint256)', [0n]]],
  ]
  const purchase: Action = { ...BUY, expect: PURCHASE }
  const holdings = ({ wallet }: Trader) =>
    Promise.all([p.usdc, p.dai].map((token) => chain.balanceOf(token, wallet.address)))

  async function customer(guarded: boolean): Promise<Trader> {
    const w = await setUpTrader(chain, p, { guarded })
    await w.lands({ calls: [approve('USDC', 'shop', '50 USDC'), approve('DAI', 'shop', '50 DAI')] })
    return w
  }

  async function expectOnlyGasLost(w: Trader, action: Action, ahead: Interference): Promise<void> {
    const [before, ether] = [await holdings(w), await chain.balanceOf('ETH', w.wallet.address)]
    const decision = await overtake(chain, w, action, ahead)
    expect(decision, decision.reason).toMatchObject({ status: 'failed', code: 'REVERTED' })
    const receipt = await chain.client.getTransactionReceipt({ hash: decision.transactions[0]?.hash as Hex })
    expect(await holdings(w)).toEqual(before)
    expect(await chain.balanceOf('ETH', w.wallet.address)).toBe(
      ether - receipt.gasUsed * receipt.effectiveGasPrice,
    )
  }

  test.each(SWITCHES)('a contract that now %s reverts a guarded transaction', async (_, change) => {
    const w = await customer(true)
    await expectOnlyGasLost(w, purchase, change(w))
  })

  test("a plain wallet's loss is reported by the reconciler", async () => {
    const w = await customer(false)
    await overtake(chain, w, purchase, [w.shop, 'setPrice(uint256)', [usdc(40)]])
    expect(await holdings(w)).toEqual([usdc(60), parseEther('100')])
    expect(await reconcile(w.gate)).toMatchObject({
      status: 'findings',
      findings: [{ losses: [{ token: p.usdc }] }],
    })
  })

  test('a change within the bounds lands, and a new policy or a freeze ahead of it stops it', async () => {
    const w = await customer(true)
    const cheaper = await overtake(chain, w, purchase, [w.shop, 'setPrice(uint256)', [usdc(2)]])
    expect(cheaper.status).toBe('executed')
    const { freezeSwitch, policyRegistry } = w.registries
    const setPolicy = 'setPolicy(address,bytes32,(address,uint256,uint256)[],uint64)'
    const other = [w.wallet.address, keccak256('0x01'), [], 0n]
    await expectOnlyGasLost(w, purchase, [policyRegistry, setPolicy, other, w.owner.address])
    await w.anchor({ raise: true })
    const freeze = [w.wallet.address, 'drill']
    await expectOnlyGasLost(w, purchase, [freezeSwitch, 'freeze(address,string)', freeze, w.guardian.address])
  })

  describe('a spender that draws less than it did in the trace', () => {
    const calls = [approve('USDC', 'shop', '3 USDC'), BUY]
    const leftover: Expect = { kind: 'approve', asset: 'USDC', spender: 'shop', max: '3 USDC' }
    const tight = { ...LOOSE, allowances: [{ token: 'USDC', perSpender: '1 USDC', aggregate: '1 USDC' }] }

    test('cannot keep an allowance that the invariants never saw', async () => {
      const expected = { expect: PURCHASE }
      const rules = [openRule('bounded', ['shop'], 'buy()', expected)]
      const w = await setUpTrader(chain, p, { guarded: true, invariants: tight, rules })
      await w.refuses({ calls, expect: [...PURCHASE, leftover] }, 'invariants', 'SPENDER_ALLOWANCE_CAP')
      await expectOnlyGasLost(w, { calls }, [w.shop, 'setPrice(uint256)', [0n]])
    })

    test('keeps one that was declared, and the ledger holds what it really is', async () => {
      const w = await setUpTrader(chain, p, { guarded: true })
      const action = { calls, expect: [...PURCHASE, leftover] }
      const decision = await overtake(chain, w, action, [w.shop, 'setPrice(uint256)', [usdc(1)]])
      expect(decision.status).toBe('executed')
      expect(await w.gate.ledger.read(liveAllowances)).toMatchObject([{ amount: usdc(2) }])
      expect(await reconcile(w.gate)).toMatchObject({ status: 'clean' })
    })
  })
})
