import { type Address, type Hex, parseEther, zeroAddress } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import { approve, openRule, transfer } from '../../support/workspace.ts'
import { call, type Lax, SOURCES, used, useRig } from '../effects/rig.ts'

const rig = useRig()
let usdc: Address
let ann: Address
let bob: Address
beforeAll(async () => {
  usdc = await rig.chain.deployToken('USDC', 6)
  ;[ann, bob] = [rig.chain.newAddress(), rig.chain.newAddress()]
})

async function open(invariants: object, lax: Lax = {}) {
  const w = await rig.open({
    tokens: { USDC: { address: usdc } },
    addresses: { ann, bob },
    functions: ['buy()'],
    invariants,
    ...lax,
  })
  await rig.mint(usdc, w.wallet.address, 100n)
  return w
}
const pay = (to: string, amount: number) => transfer('USDC', to, BigInt(amount))

describe('outflow caps', () => {
  it('all bind: in all, to one recipient, to each, and under one rule', async () => {
    const outflows = [
      { max: 20 },
      { max: 3, to: 'ann' },
      { max: 8, perRecipient: true },
      { max: 1, rule: 'gift' },
    ]
    const carl = rig.chain.newAddress()
    const gift = {
      name: 'gift',
      to: ['USDC'],
      function: 'transfer(address to, uint256)',
      args: { to: { in: [carl] } },
    }
    const w = await open({ outflows: outflows.map((cap) => ({ asset: 'USDC', ...cap })) }, { rules: [gift] })
    const over = async (to: string, amount: number) =>
      (await w.refuses(pay(to, amount), 'invariants', 'OUTFLOW_CAP')).reason
    await w.lands(pay('ann', 3))
    expect(await over('ann', 1)).toContain('to ann')
    await w.lands(pay('bob', 8))
    expect(await over('bob', 1)).toContain('to bob')
    expect(await over(carl, 2)).toContain('under rule "gift"')
    await w.lands(pay(rig.chain.newAddress(), 8))
    expect(await over(rig.chain.newAddress(), 2)).toBe(
      '0.000021 USDC in all would pass the cap of 0.00002 USDC',
    )
    await w.refuses({ to: 'ann', value: 1 }, 'invariants', 'NO_OUTFLOW_CAP')
  })

  it('roll with their window, and income does not refill them', async () => {
    const w = await open({ outflows: [{ asset: 'USDC', max: 10, window: '1h' }] })
    const wait = async (seconds: number): Promise<void> => {
      await rig.chain.client.increaseTime({ seconds })
      await rig.mint(usdc, w.wallet.address, 100n)
    }
    await w.lands(pay('ann', 6))
    await wait(2400)
    await w.lands(pay('ann', 4))
    expect((await w.refuses(pay('ann', 1), 'invariants', 'OUTFLOW_CAP')).retryable).toBe(true)
    await wait(1800)
    await w.refuses(pay('ann', 7), 'invariants', 'OUTFLOW_CAP')
    await w.lands(pay('ann', 6))
  })

  it('count what a spender draws, so approving again stops', async () => {
    const shop = await rig.chain.deploy('Shop', [usdc, 0n, zeroAddress, 0n])
    const w = await open({ outflows: [{ asset: 'USDC', max: 10 }] })
    await w.lands(approve('USDC', shop, 6n))
    await rig.chain.write(shop, 'draw(address,address,uint256)', [usdc, w.wallet.address, 6n])
    await w.refuses(approve('USDC', shop, 6n), 'invariants', 'OUTFLOW_CAP')
    await w.refuses(pay('ann', 5), 'invariants', 'OUTFLOW_CAP')
    await w.lands(approve('USDC', shop, 4n))
    expect(await used(w, 'USDC')).toBe(6n)
  })

  it.each(SOURCES)('reserve the declared worst case and settle to the net, once (%s)', async (source) => {
    const shop = await rig.chain.deploy('Shop', [usdc, 5n, usdc, 2n])
    await rig.mint(usdc, shop, 10n)
    await rig.chain.write(shop, 'setRefund(uint256)', [40n])
    const w = await open(
      {
        outflows: [
          { asset: 'USDC', max: 10 },
          { asset: 'ETH', max: 1000 },
        ],
      },
      { source },
    )
    const buy = (max: number) => ({
      ...call(
        shop,
        'buy()',
        [],
        [
          { kind: 'send', asset: 'USDC', max },
          { kind: 'send', asset: 'ETH', max: 100 },
        ],
      ),
      value: 100,
    })
    await w.lands(approve('USDC', shop, 10n))
    await w.refuses(buy(11), 'invariants', 'OUTFLOW_CAP')
    await w.lands(buy(10))
    // A refund of ETH shows only in the landed transaction's trace.
    expect([await used(w, 'USDC'), await used(w, 'ETH')]).toEqual([
      3n,
      source === 'debug_traceCall' ? 60n : 100n,
    ])
  })

  it('count a loss that has no event', async () => {
    const address = await rig.chain.deploy('SilentToken')
    const w = await rig.open({ tokens: { QUIET: { address, decimals: 18 } } })
    await rig.mint(address, w.wallet.address, 9n)
    await w.lands(transfer('QUIET', ann, 4n))
    expect(await used(w, 'QUIET')).toBe(4n)
  })
})

it('a minimum balance holds among concurrent actions, and counts fees', async () => {
  const w = await open({
    minBalances: [
      { asset: 'USDC', min: 75 },
      { asset: 'ETH', min: '9 ETH' },
    ],
  })
  const decisions = await Promise.all([1, 2, 3, 4].map(() => w.send(pay('ann', 10))))
  expect(decisions.map(({ code }) => code).sort()).toEqual([
    'MIN_BALANCE',
    'MIN_BALANCE',
    undefined,
    undefined,
  ])
  expect(await rig.chain.balanceOf(usdc, w.wallet.address)).toBe(80n)
  const spare = (await rig.chain.balanceOf('ETH', w.wallet.address)) - parseEther('9')
  await w.refuses({ to: 'ann', value: spare }, 'invariants', 'MIN_BALANCE')
})

it('actions per window stop all but revokes', async () => {
  const w = await open({ actions: [{ max: 2, window: '1h' }] })
  await w.lands(approve('USDC', 'ann', 5n))
  await w.lands(pay('ann', 1))
  await w.refuses(pay('ann', 1), 'invariants', 'ACTION_CAP')
  await w.lands(approve('USDC', 'ann', 0n))
})

describe('fees', () => {
  it('are capped per action, for revokes too', async () => {
    const w = await open({})
    await w.lands(approve('USDC', 'ann', 5n))
    await w.anchor({ invariants: { fees: { perAction: '1000 gwei' } } })
    await w.refuses({ to: 'self' }, 'invariants', 'FEE_CAP')
    await w.refuses(approve('USDC', 'ann', 0n), 'invariants', 'FEE_CAP')
  })

  it("are capped per window, with the oracle's L1 fee reserved and the receipt's settled", async () => {
    const address = '0x420000000000000000000000000000000000000f'
    const bytecode = (await rig.chain.client.getCode({
      address: await rig.chain.deploy('TestGasPriceOracle'),
    })) as Hex
    const l1Fee = parseEther('0.002')
    const proxy = await rig.proxy({
      async intercept({ method }, forward) {
        if (!/Receipt$|Sync$/.test(method)) return undefined
        const reply = await forward()
        return reply.result ? { result: { ...reply.result, l1Fee: `0x${l1Fee.toString(16)}` } } : reply
      },
    })
    const w = await open(
      { fees: { windows: [{ max: '0.005 ETH', window: '1h' }] } },
      { config: { rpcUrl: proxy.url } },
    )
    await rig.chain.client.setCode({ address, bytecode })
    await rig.chain.write(address, 'setL1Fee(uint256)', [l1Fee * 3n])
    await w.refuses({ to: 'self' }, 'invariants', 'FEE_CAP')
    await rig.chain.write(address, 'setL1Fee(uint256)', [l1Fee])
    await w.lands({ to: 'self' })
    await w.lands({ to: 'self' })
    await w.refuses({ to: 'self' }, 'invariants', 'FEE_WINDOW_CAP')
    await rig.chain.client.setCode({ address, bytecode: '0x' })
  })
})

it.each(SOURCES)('a watched slot may not change, nor leave its pinned value (%s)', async (source) => {
  const address = await rig.chain.deploy('SlotStore')
  const STORE = 'store(uint256,uint256)'
  await rig.chain.write(address, STORE, [1n, 7n])
  const w = await open(
    { storage: [{ address, slot: '0x1', equals: '0x7' }] },
    { source, rules: [openRule('store', [address], STORE)] },
  )
  await w.lands(call(address, STORE, [2, 9]))
  await w.lands(approve('USDC', 'ann', 5n))
  for (const value of [0, 8])
    await w.refuses(call(address, STORE, [1, value]), 'invariants', 'STORAGE_CHANGED')
  await rig.chain.write(address, STORE, [1n, 8n])
  await w.refuses(pay('ann', 1), 'invariants', 'STORAGE_CHANGED')
  await w.lands(approve('USDC', 'ann', 0n))
})
