import { type Address, parseGwei, zeroAddress } from 'viem'
import { beforeAll, expect, it } from 'vitest'
import { calldata, STRANGER } from '../../support/chain.ts'
import { approve, transfer } from '../../support/workspace.ts'
import { call, type Lax, used, useRig } from '../effects/rig.ts'

const rig = useRig()
let usdc: Address
let ann: Address
beforeAll(async () => {
  usdc = await rig.chain.deployToken('USDC', 6)
  ann = rig.chain.newAddress()
})

async function open(lax: Lax) {
  const w = await rig.open({ tokens: { USDC: { address: usdc } }, addresses: { ann }, ...lax })
  await rig.mint(usdc, w.wallet.address, 100n)
  return w
}

it('a contract that poses as a token can neither dodge the budgets nor veto a real revoke', async () => {
  const fake = await rig.chain.deploy('FakeRevokeToken')
  const w = await open({ invariants: { actions: [{ max: 2 }] } })
  await w.lands(approve('USDC', ann, 5n))
  await w.lands({ ...approve(fake, ann, 0n), expect: [] })
  await w.refuses({ ...approve(fake, ann, 0n), expect: [] }, 'invariants', 'ACTION_CAP')
  await rig.chain.write(fake, 'watch(address,address)', [usdc, ann])
  await w.lands(approve('USDC', ann, 0n))
})

it.each([3n, 2n])(
  'a spender that draws ahead of an approval of %d, in its block, does so only once',
  async (next) => {
    const { chain } = rig
    const shop = await chain.deploy('Shop', [usdc, 0n, zeroAddress, 0n])
    const proxy = await rig.proxy()
    const w = await open({
      config: { rpcUrl: proxy.url },
      invariants: { outflows: [{ asset: 'USDC', max: 3 }] },
    })
    await w.lands(approve('USDC', shop, 3n))
    proxy.faults.missingMethods = ['eth_sendRawTransactionSync']
    proxy.faults.intercept = async ({ method }, forward) => {
      if (method !== 'eth_sendRawTransaction') return undefined
      await chain.client.setAutomine(false)
      const data = calldata('draw(address,address,uint256)', [usdc, w.wallet.address, 3n])
      await chain.client.sendTransaction({ account: STRANGER, to: shop, data, gasPrice: parseGwei('100') })
      const reply = await forward()
      await chain.client.mine({ blocks: 1 })
      await chain.client.setAutomine(true)
      return reply
    }
    await w.lands(approve('USDC', shop, next))
    proxy.faults.intercept = undefined
    expect([await chain.balanceOf(usdc, shop), await used(w, 'USDC')]).toEqual([3n, 3n])
    await w.refuses(approve('USDC', shop, next - 1n), 'invariants', 'OUTFLOW_CAP')
    await w.lands(approve('USDC', shop, 0n))
  },
)

it("a bundle's income does not erase what a recipient was paid", async () => {
  const outflows = [{ asset: 'USDC', max: 12, to: 'ann' }]
  const w = await open({ functions: ['mint(address,uint256)'], invariants: { outflows } })
  const bundle = {
    calls: [call('USDC', 'mint(address,uint256)', ['self', 10]), transfer('USDC', 'ann', 10n)],
  }
  await w.lands(bundle)
  await w.refuses(bundle, 'invariants', 'OUTFLOW_CAP')
})

it("a tag that one rule allows does not shake off another rule's cap", async () => {
  const rule = { to: ['USDC'], function: 'transfer(address to, uint256 amount)', args: { to: 'any' } }
  const rules = [
    { name: 'tagged', ...rule, attributionTag: true },
    { name: 'strict', ...rule },
  ]
  const outflows = [
    { asset: 'USDC', max: 100 },
    { asset: 'USDC', max: 1, rule: 'strict' },
  ]
  const w = await open({ rules, invariants: { outflows } })
  await w.refuses(
    { to: 'USDC', data: `${calldata('transfer(address,uint256)', [ann, 2n])}00` },
    'invariants',
    'OUTFLOW_CAP',
  )
})

it('a declared send does not disguise an approval on its way as a draw', async () => {
  const proxy = await rig.proxy()
  const w = await open({ config: { rpcUrl: proxy.url, waitSeconds: 0.2 } })
  await w.lands(approve('USDC', ann, 30n))
  proxy.faults.intercept = ({ method }) => (method.startsWith('eth_sendRaw') ? 'drop' : undefined)
  const declared = [
    { kind: 'approve', asset: 'USDC', spender: 'ann', amount: 25 },
    { kind: 'send', asset: 'USDC', max: 1 },
  ] as const
  expect((await w.send({ ...approve('USDC', ann, 25n), expect: [...declared] })).status).toBe('unknown')
  expect((await w.check(transfer('USDC', 'ann', 1n))).code).toBe('APPROVAL_PENDING')
})
