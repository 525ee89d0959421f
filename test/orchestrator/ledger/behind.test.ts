/** @module-tag slow */

import { type Address, maxUint256, zeroAddress } from 'viem'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { observe } from '../../../orchestrator/gate/index.ts'
import { affirmCall } from '../../../orchestrator/owner/affirm.ts'
import { planAffirmation, submit } from '../../../orchestrator/owner/index.ts'
import { GATE } from '../../../orchestrator/workspace/index.ts'
import { STRANGER } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import { closeRigs, setUpRig } from '../../support/executors.ts'
import { LONG } from '../../support/long.ts'
import { type Operated, operate } from '../../support/restore.ts'
import { payment, submitSigned } from '../../support/signatures.ts'
import { approve, ON_SQLITE, transfer } from '../../support/workspace.ts'
import { call, type Lax, useRig } from '../effects/rig.ts'

const rig = useRig()
const desks: Operated[] = []
let token: Address
let ann: Address
beforeAll(async () => {
  token = await rig.chain.deployToken('USDC', 6)
  ann = rig.chain.newAddress()
})
afterAll(async () => {
  for (const { gate } of desks) await gate.close()
  await closeRigs()
})

async function open(lax: Lax = {}) {
  const outflows = [
    { asset: 'A', max: 100, window: '24h' },
    { asset: 'A', max: 60, to: 'ann' },
    { asset: 'ETH', max: 1000 },
  ]
  const invariants = { outflows, actions: [{ max: 50 }] }
  const w = await rig.open({
    tokens: { A: { address: token } },
    addresses: { ann },
    invariants,
    env: ON_SQLITE,
    ...lax,
  })
  await rig.mint(token, w.wallet.address, 1_000n)
  const desk = operate(w)
  desks.push(desk)
  const figures = async () => (await desk.gate.status()).budgets.map(({ baseUnits }) => baseUnits)
  return { w, desk, figures }
}

it('`unfreeze` on a restored store charges every budget with what the chain shows, once, and lists it', async () => {
  const { w, desk, figures } = await open()
  await w.lands(approve('A', STRANGER, 20n))
  const backup = await desk.backUp()
  await w.lands(approve('A', STRANGER, 0n))
  const paid = await w.lands(transfer('A', 'ann', 50n))
  await w.lands({ to: 'ann', value: 700 })
  await w.lands(approve('A', rig.chain.newAddress(), 30n))
  const before = await figures()

  await desk.restore(backup)
  await rig.mint(token, w.wallet.address, 50n)
  expect((await desk.gate.status()).freeze).toMatchObject({ code: 'NONCE_UNEXPLAINED', call: undefined })
  await desk.unfreeze('--print')
  const { json } = await desk.unfreeze()
  expect(json.lost).toHaveLength(4)
  expect(json.lost[1]).toMatchObject({ hash: paid.transactions[0]?.hash, summary: 'paid 0.00005 A to ann' })
  expect(json.notes.join()).toContain('idempotency keys are lost')
  expect((await figures()).slice(0, 4)).toEqual(before.slice(0, 4))
  expect(await desk.gate.send(transfer('A', 'ann', 21n))).toMatchObject({ code: 'OUTFLOW_CAP' })
  expect(await desk.gate.send(transfer('A', 'ann', 10n))).toMatchObject({ status: 'executed' })
  expect((await runCli(['reconcile', '--json'], w)).json).toMatchObject({
    status: 'acknowledged',
    charges: [],
  })
})

it('a store that lacks an anchor is caught up too, and its trail verifies', LONG, async () => {
  const { w, desk } = await open()
  const backup = await desk.backUp()
  await w.lands(transfer('A', 'ann', 60n))
  expect((await runCli(['audit', 'anchor'], w)).code).toBe(0)
  await desk.restore(backup)
  expect((await desk.gate.status()).freeze?.code).toBe('STORE_ROLLED_BACK')
  await desk.unfreeze('--print')
  expect((await desk.unfreeze()).code).toBe(0)
  expect(await desk.gate.send(transfer('A', STRANGER, 41n))).toMatchObject({ code: 'OUTFLOW_CAP' })
  expect((await runCli(['audit', 'verify'], w)).code).toBe(0)
})

it(
  'where the node keeps no old state the blocks are read, and where it cannot show them `--new-store` is asked for',
  LONG,
  async () => {
    const proxy = await rig.proxy()
    const { w, desk } = await open({ config: { rpcUrl: proxy.url } })
    await w.lands(transfer('A', 'ann', 1n))
    const backup = await desk.backUp()
    await w.lands({ to: 'ann', value: 1000 })
    await rig.chain.client.mine({ blocks: 25, interval: 0 })
    proxy.faults.stateBlocks = 5
    await desk.restore(backup)

    proxy.faults.intercept = ({ method, params }) =>
      method === 'eth_getBlockByNumber' && params[1]
        ? { error: { code: -32000, message: 'pruned history unavailable' } }
        : undefined
    const refused = await desk.unfreeze()
    expect(refused.code).not.toBe(0)
    expect(refused.stdout).toContain('--new-store')
    expect((await desk.gate.status()).frozen).toBe(true)

    proxy.faults.intercept = undefined
    expect((await desk.unfreeze()).json.lost).toHaveLength(1)
    expect(await desk.gate.send({ to: 'ann', value: 1 })).toMatchObject({ code: 'OUTFLOW_CAP' })
  },
)

it(
  "a sponsor's payments use no nonce, so a restore waits for the owner, who is shown them",
  LONG,
  async () => {
    const w = await setUpRig(rig.chain, token, 'sponsored', { env: ON_SQLITE })
    const desk = operate(w)
    desks.push(desk)
    const half = { to: 'treasury', value: '0.0005 ETH' }
    await w.lands(half)
    const backup = await desk.backUp()
    await w.lands(half)
    await desk.restore(backup)
    expect(await desk.gate.send(half)).toMatchObject({ code: 'STORE_RESTORED' })
    expect((await desk.unfreeze()).json.lost).toMatchObject([{ summary: 'paid 0.0005 ETH to treasury' }])
    expect(await desk.gate.send(half)).toMatchObject({ code: 'OUTFLOW_CAP' })
  },
)

it('a signed payment that the backup lacks is charged before the next verdict, though income hides it', async () => {
  const usdc = await rig.chain.deploy('UsdcLikeToken')
  const rules = [{ name: 'x402', sign: 'payment', token: 'A', to: 'any', max: '1 A', maxLifetime: '1h' }]
  const { w, desk } = await open({ tokens: { A: { address: usdc } }, rules })
  await rig.mint(usdc, w.wallet.address, 500n)
  await w.status()
  const backup = await desk.backUp()
  const typedData = payment(usdc, { from: w.wallet.address, to: STRANGER, value: 100n })
  await submitSigned(rig.chain, typedData, (await w.send({ typedData })).signature)
  await rig.mint(usdc, w.wallet.address, 100n)
  await desk.restore(backup)
  expect(await desk.gate.send(transfer('A', 'ann', 1n))).toMatchObject({ code: 'OUTFLOW_CAP' })
})

it('no affirmation hides what a restored store lacks, unless it was drawn up from that store since', async () => {
  const { w, desk } = await open()
  const { call: printed } = await planAffirmation(w.gate)
  const backup = await desk.backUp()
  await w.lands({ to: 'ann', value: 1000 })
  await submit(w.gate, [printed], w.owner.account)
  await desk.restore(backup)
  expect(await desk.gate.send({ to: 'ann', value: 1 })).toMatchObject({ code: 'NONCE_UNEXPLAINED' })
  const gate = desk.gate[GATE]
  const { snapshot, state } = await observe(gate)
  await submit(gate, [affirmCall(gate, snapshot, snapshot.authorities, state.storeId)], w.owner.account)
  expect(await desk.gate.send({ to: 'ann', value: 1 })).toMatchObject({ code: 'NONCE_UNEXPLAINED' })
  expect((await desk.unfreeze()).json.lost).toHaveLength(1)
  expect(await desk.gate.send({ to: 'ann', value: 1 })).toMatchObject({ code: 'OUTFLOW_CAP' })
})

it(
  'an allowance that was used since the backup is charged once, and one set over an old one holds budget',
  LONG,
  async () => {
    const [shop, wallet] = [
      await rig.chain.deploy('Shop', [token, 20n, zeroAddress, 0n]),
      await rig.chain.newAccount(),
    ]
    await rig.chain.write(token, 'approve(address,uint256)', [STRANGER, maxUint256], { from: wallet.address })
    const outflows = [
      { asset: 'A', max: 100, window: '24h' },
      { asset: 'A', max: 80, to: shop },
    ]
    const { w, desk, figures } = await open({ wallet, functions: ['buy()'], invariants: { outflows } })
    await w.lands(approve('A', shop, 60n))
    const backup = await desk.backUp()
    await w.lands(call(shop, 'buy()', [], [{ kind: 'send', asset: 'A', max: 20 }]))
    await w.lands(approve('A', STRANGER, 30n))
    const before = await figures()
    await desk.restore(backup)
    await desk.unfreeze()
    expect(await figures()).toEqual(before)
  },
)
