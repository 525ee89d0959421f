/** @module-tag slow */

import type { Address } from 'viem'
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { createWatcher, reconcile, type Tick } from '../../../orchestrator/monitor/index.ts'
import type { Faults } from '../../../sandbox/provider/faults.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { STRANGER } from '../../support/chain.ts'
import { LONG } from '../../support/long.ts'
import { deploySpenderProxy } from '../../support/proxies.ts'
import { payment, permit, submitSigned } from '../../support/signatures.ts'
import { approve, everydayRules, setUpWorkspace, transfer, useChain } from '../../support/workspace.ts'

const FREE: Faults = { logRange: { blocks: 5 }, stateBlocks: 20, missingMethods: ['debug_'] }

const chain = await useChain()
let usdc: Address

beforeAll(async () => {
  usdc = await chain.deploy('UsdcLikeToken')
})

const alertsOf = ({ events }: Tick): string[] =>
  events.filter(({ level }) => level === 'alert').map(({ event }) => event)
const mine = (blocks: number) => chain.client.mine({ blocks, interval: 0 })

async function setUp() {
  const node = await startProxy(chain.url)
  onTestFinished(node.close)
  const w = await setUpWorkspace(chain, {
    ...everydayRules(usdc, chain.newAddress()),
    config: { rpcUrl: node.url },
  })
  const earn = (amount: bigint) => chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, amount])
  await earn(10n ** 9n)
  /** A stolen key's payment, which uses no nonce. Gives its block. */
  async function steal(): Promise<string> {
    const typedData = payment(usdc, { from: w.wallet.address, to: STRANGER, value: 7n })
    await submitSigned(chain, typedData, await w.wallet.account.signTypedData(typedData as never))
    return String(await chain.client.getBlockNumber())
  }
  const pay = () => w.lands(transfer('USDC', 'treasury', '1 USDC'))
  return { ...w, node, earn, steal, pay, watcher: createWatcher(w.gate) }
}

describe('a look at a wallet that has not stirred', () => {
  it('takes four calls at most, with allowances standing and income arriving', async () => {
    const w = await setUp()
    for (const spender of ['spender1', 'spender2', 'spender3'])
      await w.lands(approve('USDC', spender, '1 USDC'))
    await w.watcher.tick()
    await w.earn(5n)
    w.node.reset()
    expect(await w.watcher.tick()).toMatchObject({ events: [], problems: [], unchecked: [] })
    expect(w.node.calls.length).toBeLessThanOrEqual(4)
  })

  it('finds by its log a transfer that income of the same size hides', async () => {
    const w = await setUp()
    await w.watcher.tick()
    await w.steal()
    await w.earn(7n)
    expect(alertsOf(await w.watcher.tick())).toEqual(['frozen', 'unauthorized'])
  })

  it('calls the blocks unchecked where their logs are too dear, and `--full` then finds that transfer', async () => {
    const w = await setUp()
    await w.watcher.tick()
    w.node.faults = FREE
    const block = await w.steal()
    await w.earn(7n)
    await mine(200)
    const tick = await w.watcher.tick()
    expect([alertsOf(tick), tick.unchecked]).toMatchObject([
      [],
      [{ reason: expect.stringContaining('--full') }],
    ])
    await mine(20)
    expect(await w.watcher.tick()).toMatchObject({ events: [], unchecked: [{}] })
    expect(await reconcile(w.gate)).toMatchObject({ status: 'unchecked', findings: [] })
    const report = await reconcile(w.gate, { full: true })
    expect(report).toMatchObject({ status: 'findings', findings: [{ class: 'unauthorized', block }] })
  })

  it('finds on such a node a transfer that nothing hides', async () => {
    const w = await setUp()
    await w.watcher.tick()
    w.node.faults = FREE
    await mine(60)
    await w.watcher.tick()
    const block = await w.steal()
    await mine(200)
    expect(alertsOf(await w.watcher.tick())).toEqual(['frozen', 'unauthorized'])
    // By now only the watcher's word is left of it.
    expect(await reconcile(w.gate)).toMatchObject({ status: 'findings', findings: [{ block }] })
  })

  it('reads the logs of however long a pause, where they come in wide ranges', LONG, async () => {
    const w = await setUp()
    w.node.faults = { logRange: { blocks: 400 } }
    await w.watcher.tick()
    await w.steal()
    await w.earn(7n)
    await mine(850)
    expect(alertsOf(await w.watcher.tick())).toEqual(['frozen', 'unauthorized'])
  })

  it('is no comfort on a node that has fallen far behind', LONG, async () => {
    const w = await setUp()
    await w.watcher.tick()
    await mine(130)
    await w.watcher.tick()
    w.node.faults = { lag: 120 }
    expect((await w.watcher.tick()).problems).toEqual([expect.stringContaining('has been seen')])
  })

  it('is not taken until a spender that the node did not show yet is watched', async () => {
    const [w, spender] = [await setUp(), await deploySpenderProxy(chain, 'uups')]
    const { policy } = everydayRules(usdc, STRANGER)
    const rules = [
      {
        name: 'permit',
        sign: 'permit',
        token: 'USDC',
        to: [spender.address],
        max: '1 USDC',
        maxLifetime: '1h',
      },
    ]
    await w.anchor({ policy: { ...policy, rules } })
    await mine(5)
    await w.send({
      typedData: permit(usdc, { owner: w.wallet.address, spender: spender.address, value: 1n }),
    })
    w.node.faults = { lag: 2 }
    await w.watcher.tick()
    w.node.faults = {}
    await spender.upgrade()
    expect(alertsOf(await w.watcher.tick())).toContain('implementation-changed')
  })
})

it('a backend that lacks a receipt raises no alert', async () => {
  const w = await setUp()
  await w.pay()
  let misses = 2
  w.node.faults.intercept = ({ method }) =>
    method === 'eth_getTransactionReceipt' && misses-- > 0 ? { result: null } : undefined
  w.node.reset()
  const tick = await w.watcher.tick()
  expect([alertsOf(tick), tick.problems, misses < 0]).toEqual([[], [], true])
})

describe('`reconcile`', () => {
  it('reads only the blocks since its last report, and still reports on them all', async () => {
    const w = await setUp()
    await w.pay()
    const { toBlock } = await reconcile(w.gate)
    await w.pay()
    w.node.reset()
    expect(await reconcile(w.gate)).toMatchObject({
      status: 'clean',
      matched: [{}, {}],
      assets: [{ actual: '2 USDC' }],
    })
    const read = w.node.calls.filter(({ method, params }) => method === 'eth_getBlockByNumber' && params[1])
    expect(read.map(({ params }) => Number(params[0]))).toEqual([Number(toBlock) + 1])
  })

  it('reads again what a reorg replaced', async () => {
    const w = await setUp()
    const id = await chain.client.snapshot()
    await mine(3)
    expect((await reconcile(w.gate)).status).toBe('clean')
    await chain.client.revert({ id })
    await w.steal()
    await mine(5)
    expect((await reconcile(w.gate)).status).toBe('findings')
  })

  it('finds by their balance the thefts in blocks whose logs are too dear, where the node keeps state', async () => {
    const w = await setUp()
    await reconcile(w.gate)
    await mine(100)
    const block = await w.steal()
    await mine(100)
    w.node.faults = { logRange: { blocks: 5 } }
    expect(await reconcile(w.gate)).toMatchObject({ findings: [{ class: 'unauthorized', block }] })
  })

  it(
    "reads only the wallet's own blocks of a long stretch with no state, and misses no outside nonce",
    LONG,
    async () => {
      const w = await setUp()
      await w.pay()
      await chain.pay(STRANGER, 1n, { from: w.wallet.address })
      await mine(700)
      w.node.faults = FREE
      w.node.reset()
      expect(await reconcile(w.gate)).toMatchObject({
        status: 'findings',
        matched: [{}],
        findings: [{ class: 'unauthorized' }],
      })
      expect(
        w.node.calls.filter(({ method, params }) => method === 'eth_getBlockByNumber' && params[1]),
      ).toHaveLength(1)
    },
  )
})
