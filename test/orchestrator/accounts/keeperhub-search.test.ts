import { type Address, toHex } from 'viem'
import { afterAll, expect, it, onTestFinished } from 'vitest'
import { createSearch } from '../../../orchestrator/accounts/keeperhub/search.ts'
import { createRpc, type Transaction } from '../../../orchestrator/chain/index.ts'
import type { Order } from '../../../orchestrator/model/index.ts'
import type { Faults } from '../../../sandbox/provider/faults.ts'
import { openModelRig } from '../../../sandbox/provider/model-rig.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { closeRigs, setUpRig } from '../../support/executors.ts'
import { LONG } from '../../support/long.ts'
import { useChain } from '../../support/workspace.ts'

const chain = await useChain()
afterAll(closeRigs)

/** A search for a stranger's payment to `to`. Like a sponsored call that reverts, it moves no nonce of the wallet. */
async function searchFor(to: Address, faults: Faults = {}) {
  const proxy = await startProxy(chain.url, faults)
  const rpc = createRpc({ urls: [proxy.url] })
  onTestFinished(() => proxy.close().finally(rpc.close))
  await chain.client.mine({ blocks: 1 })
  const order = { from: chain.newAddress(), block: await chain.client.getBlockNumber() } as Order
  const look = createSearch(rpc, order, (transaction: Transaction) => transaction.to === to)
  async function finish(): Promise<Transaction[]> {
    for (;;) {
      const { head, transactions } = await look()
      if (head) return transactions
    }
  }
  const blocksRead = () =>
    proxy.calls.filter(({ method, params }) => method === 'eth_getBlockByNumber' && params[1])
  return { proxy, order, look, finish, blocksRead }
}

async function pass(seconds: number, blockSeconds: number): Promise<void> {
  if (blockSeconds >= 1) return chain.client.mine({ blocks: seconds / blockSeconds, interval: blockSeconds })
  for (let second = 0; second < seconds; second++) {
    await chain.client.mine({ blocks: 1, interval: 1 })
    await chain.client.mine({ blocks: 1 / blockSeconds - 1, interval: 0 })
  }
}

it.each([0.2, 2, 12])(
  'finds what moved no nonce 24 s after the order, on %d s blocks',
  async (blockSeconds) => {
    const to = chain.newAddress()
    const { finish, blocksRead } = await searchFor(to)
    await pass(24, blockSeconds)
    const { transactionHash } = await chain.pay(to, 1n)
    await pass(720, 12)
    expect((await finish()).map(({ hash }) => hash)).toEqual([transactionHash])
    expect(blocksRead().length).toBeLessThan(24 / blockSeconds + 20)
  },
)

it('keeps its place when a backend lags, and claims no head', async () => {
  const to = chain.newAddress()
  const { proxy, look, finish, blocksRead } = await searchFor(to)
  await chain.pay(to, 1n)
  await pass(6, 2)
  await finish()
  proxy.reset()
  proxy.faults.lag = 2
  expect(await look()).toEqual({ transactions: [expect.objectContaining({ to })] })
  proxy.faults.lag = 0
  expect([await finish(), blocksRead()]).toEqual([[expect.objectContaining({ to })], []])
})

it('starts over after a reorg in the middle of a look', async () => {
  const to = chain.newAddress()
  const { proxy, order, finish } = await searchFor(to)
  const id = await chain.client.snapshot()
  await pass(40, 2)
  let reorg: Promise<void> | undefined
  async function replaceAll(): Promise<void> {
    await chain.client.revert({ id })
    await chain.pay(to, 1n)
    await pass(40, 2)
  }
  proxy.faults.intercept = async ({ params }) => {
    if (params[0] === toHex(order.block + 11n)) reorg ??= replaceAll()
    await reorg
    return undefined
  }
  expect(await finish()).toHaveLength(1)
})

it.each(['sponsored', 'direct'] as const)(
  '%s sends are paid once on the hosted node',
  LONG,
  async (shape) => {
    const usdc = await chain.deployToken('USDC', 6)
    const model = await openModelRig(chain.url)
    onTestFinished(() => model.stop().finally(model.close))
    const executor = { pollSeconds: 0.5, quietSeconds: 2 }
    const w = await setUpRig(chain, usdc, shape, { config: { rpcUrl: model.node.url }, executor })
    await model.start('hosted', usdc)
    const mishaps = [
      {},
      { reportFailed: 'without-hash' },
      { nextRepliesDropped: 1 },
      { nextRequestsDropped: 1 },
    ] as const
    for (const faults of mishaps) {
      w.setFaults(faults)
      await w.lands({ to: 'treasury', value: '7' })
    }
    expect(await w.books()).toEqual({ paid: 28n, charged: 28n, open: 0 })
  },
)
