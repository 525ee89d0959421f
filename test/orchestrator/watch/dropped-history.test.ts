import type { TypedDataDefinition } from 'viem'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createWatcher, reconcile } from '../../../orchestrator/monitor/index.ts'
import { OVER_RATE } from '../../../sandbox/provider/faults.ts'
import { type Faults, startProxy } from '../../../sandbox/provider/proxy.ts'
import { STRANGER } from '../../support/chain.ts'
import { closeRigs, setUpRig } from '../../support/executors.ts'
import { LONG } from '../../support/long.ts'
import { permit, submitSigned } from '../../support/signatures.ts'
import { approve, everydayRules, setUpWorkspace, transfer, useChain } from '../../support/workspace.ts'

const KEPT = 120

const chain = await useChain()
const usdc = await chain.deploy('UsdcLikeToken')
const age = (blocks = KEPT + 10): Promise<void> => chain.client.mine({ blocks, interval: 2 })
await age()

/** A watched wallet that has made one payment since its watcher last ran. */
async function setUp(config?: object) {
  const node = await startProxy(chain.url)
  onTestFinished(node.close)
  const w = await setUpWorkspace(chain, {
    ...everydayRules(usdc, chain.newAddress()),
    config: { rpcUrl: node.url, ...config },
  })
  await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 9_000_000n])
  const tick = () => createWatcher(w.gate, { anchorEverySeconds: 0 }).tick()
  await tick()
  const paid = Number((await w.lands(transfer('USDC', 'treasury', '1 USDC'))).transactions[0]?.block)
  const steal = () =>
    chain.write(usdc, 'transfer(address,uint256)', [STRANGER, 2_000_000n], { from: w.wallet.address })
  return { node, w, tick, paid, steal }
}

const covers = (ranges: { fromBlock: string; toBlock: string }[], block: number): boolean =>
  ranges.some(({ fromBlock, toBlock }) => Number(fromBlock) <= block && block <= Number(toBlock))

describe.each([
  { drops: 'receipts', isSilent: true },
  { drops: 'receipts', isSilent: false },
  { drops: 'blocks', isSilent: true },
  { drops: 'blocks', isSilent: false },
] as const)('a node that drops old $drops (in silence: $isSilent)', (form) => {
  const history = { ...form, blocks: KEPT }

  it('leaves an old payment unchecked, blames nobody, and shows a later theft', LONG, async () => {
    const { node, w, tick, paid, steal } = await setUp()
    await age()
    node.faults = { history, stateBlocks: KEPT }

    const first = await tick()
    expect(first).toMatchObject({ problems: [], frozen: false })
    expect(covers(first.unchecked, paid)).toBe(true)
    const report = await reconcile(w.gate)
    expect(report).toMatchObject({
      status: 'unchecked',
      findings: [],
      matched: [],
      inFlight: [],
      charges: [],
    })
    expect([covers(report.unchecked, paid), report.toBlock]).toEqual([true, first.block])

    await w.lands(transfer('USDC', 'treasury', '1 USDC'))
    const theft = await steal()
    expect(await tick()).toMatchObject({ problems: [], frozen: true })
    expect(await reconcile(w.gate)).toMatchObject({
      matched: [{ outcome: 'success' }],
      findings: [{ class: 'unauthorized', hash: theft.transactionHash }],
    })
    await w.unfreeze()
    expect((await reconcile(w.gate)).status).toBe('acknowledged')
    expect((await w.status()).budgets).toContainEqual(expect.objectContaining({ used: '4 USDC' }))
  })

  it('still shows an old use of the key, which `unfreeze` does not take for free', LONG, async () => {
    const { node, w, tick, steal } = await setUp()
    await steal()
    await age()
    node.faults = { history, stateBlocks: KEPT }

    const { frozen, problems } = await tick()
    // The thief may have granted an allowance too, so that search must not pass for done.
    expect([frozen, problems.filter((one) => !one.includes('search for approvals'))]).toEqual([true, []])
    expect((await reconcile(w.gate)).findings).toMatchObject([{ class: 'unauthorized' }])
    await expect(w.unfreeze()).rejects.toMatchObject({ code: 'STORE_BEHIND', retryable: false })
    await w.unfreeze({ newStore: true })
    await w.lands(transfer('USDC', 'treasury', '1 USDC'))
  })
})

it.for([
  ['sponsored', 'receipts'],
  ['sponsored', 'blocks'],
  ['direct', 'receipts'],
  ['direct', 'blocks'],
] as const)(
  "KeeperHub's %s payments are no findings once their %s are gone",
  LONG,
  async ([shape, drops]) => {
    onTestFinished(closeRigs)
    const w = await setUpRig(chain, usdc, shape)
    await w.lands(transfer('USDC', 'treasury', '1 USDC'))
    await w.lands({ to: 'treasury', value: '7' })
    await age()
    await w.lands(transfer('USDC', 'treasury', '1 USDC'))
    w.proxy.faults = { history: { blocks: KEPT, drops, isSilent: drops === 'receipts' } }
    expect(await reconcile(w.gate)).toMatchObject({
      status: 'unchecked',
      findings: [],
      matched: [{ outcome: 'success' }],
      inFlight: [],
      charges: [],
    })
  },
)

it('a node that only cannot find old transactions by hash is asked by block', LONG, async () => {
  const { node, w, tick, steal } = await setUp()
  const theft = await steal()
  await age()
  node.faults = { history: { blocks: KEPT, drops: 'index', isSilent: true } }

  expect(await tick()).toMatchObject({ problems: [], frozen: true, unchecked: [] })
  expect(await reconcile(w.gate)).toMatchObject({
    matched: [{ outcome: 'success' }],
    findings: [{ class: 'unauthorized', hash: theft.transactionHash }],
  })
  await w.unfreeze()
  expect((await w.status()).budgets).toContainEqual(expect.objectContaining({ used: '3 USDC' }))
})

describe.for([false, true])('logs that are left out in silence (with a fallback: %s)', (hasFallback) => {
  /** Only a log shows this use of the key, for it takes no nonce of the wallet's. */
  async function hidePermit() {
    const { node, w, tick } = await setUp({ fallbackRpcUrls: hasFallback ? [chain.url] : [] })
    await Promise.all([tick(), reconcile(w.gate)])
    const forged = permit(usdc, {
      owner: w.wallet.address,
      spender: STRANGER,
      value: 1n,
      deadline: 2n ** 40n,
    })
    await submitSigned(
      chain,
      forged,
      await w.wallet.account.signTypedData(forged as unknown as TypedDataDefinition),
    )
    const block = await chain.client.getBlockNumber({ cacheTime: 0 })
    await age()
    node.faults = { history: { blocks: KEPT, drops: 'receipts', isSilent: true } }
    return { w, tick, block }
  }

  it('leave their blocks unchecked', LONG, async () => {
    const { w, tick, block } = await hidePermit()
    const [{ unchecked }, report] = [await tick(), await reconcile(w.gate)]
    expect(report.status).toBe('unchecked')
    for (const ranges of [unchecked, report.unchecked])
      expect([block, report.toBlock].map((one) => covers(ranges, Number(one)))).toEqual([true, false])
  })

  it('let no allowance rise beside one that they may hide', LONG, async () => {
    const { w } = await hidePermit()
    expect(await w.send(approve('USDC', 'spender1', '1 USDC'))).toMatchObject({
      status: 'blocked',
      reason: expect.stringContaining('dropped'),
    })
    await w.lands(transfer('USDC', 'treasury', '1 USDC'))
  })
})

describe.for([undefined, { blocks: 50 }])(
  'a past whose logs are left out in silence (range: %o)',
  (logRange) => {
    async function adopt(hasApproved: boolean) {
      const wallet = await chain.newAccount()
      if (hasApproved)
        await chain.write(usdc, 'approve(address,uint256)', [STRANGER, 1n], { from: wallet.address })
      await age()
      const history = { blocks: KEPT, drops: 'receipts', isSilent: true } as const
      const node = await startProxy(chain.url, { history, logRange, stateBlocks: KEPT })
      onTestFinished(node.close)
      const rules = everydayRules(usdc, chain.newAddress())
      return { node, w: await setUpWorkspace(chain, { ...rules, wallet, config: { rpcUrl: node.url } }) }
    }

    it('lets no allowance rise until a better node has shown it', LONG, async () => {
      const { node, w } = await adopt(true)
      await w.lands({ to: 'treasury', value: '7' })
      expect(
        await w.refuses(approve('USDC', 'spender1', '1 USDC'), 'invariants', 'PAST_UNKNOWN'),
      ).toMatchObject({
        reason: expect.stringContaining('dropped'),
      })
      node.faults = {}
      expect((await w.status()).allowances).toMatchObject([{ baseUnits: '1' }])
      await w.lands(approve('USDC', 'spender1', '1 USDC'))
    })

    it('is no obstacle to a fresh wallet', LONG, async () => {
      await (await adopt(false)).w.lands(approve('USDC', 'spender1', '1 USDC'))
    })
  },
)

it('an honest wallet approves though its logs are left out in silence', LONG, async () => {
  const { node, w } = await setUp()
  await age()
  node.faults = { history: { blocks: KEPT, drops: 'receipts', isSilent: true } }
  await w.lands(approve('USDC', 'spender1', '1 USDC'))
})

it.for(['receipts', 'blocks'] as const)(
  'a fallback that keeps the %s is asked, and waited for while it is over its rate limit',
  LONG,
  async (drops) => {
    const archive = await startProxy(chain.url)
    onTestFinished(archive.close)
    const { node, tick, steal } = await setUp({ fallbackRpcUrls: [archive.url] })
    const theft = await steal()
    await age()
    node.faults = { history: { blocks: KEPT, drops } }
    archive.faults = { intercept: () => ({ error: OVER_RATE }) }
    expect((await tick()).unchecked).toEqual([])

    archive.faults = {}
    const { events, unchecked } = await tick()
    expect(events.find(({ event }) => event === 'unauthorized')?.details?.hash).toBe(theft.transactionHash)
    expect(unchecked).toEqual([])
  },
)

it.for([true, false])(
  'a wallet whose blocks were dropped before its first action pays (in silence: %s)',
  LONG,
  async (isSilent) => {
    const node = await startProxy(chain.url)
    onTestFinished(node.close)
    const rules = everydayRules(usdc, chain.newAddress())
    const w = await setUpWorkspace(chain, { ...rules, config: { rpcUrl: node.url } })
    await age()
    node.faults = { history: { blocks: KEPT, drops: 'blocks', isSilent }, stateBlocks: KEPT }
    await w.lands({ to: 'treasury', value: '7' })
    expect(await reconcile(w.gate)).toMatchObject({ status: 'unchecked', findings: [] })
  },
)

it('an open action settles though the node can no longer find it by hash', LONG, async () => {
  const { node, w } = await setUp()
  w.gate.settings.waitMs = 1
  await chain.client.setAutomine(false)
  onTestFinished(() => chain.client.setAutomine(true))
  node.faults = { missingMethods: ['eth_sendRawTransactionSync'] }
  expect((await w.send(transfer('USDC', 'treasury', '2 USDC'))).status).toBe('unknown')
  await expect
    .poll(() => chain.client.getTransactionCount({ address: w.wallet.address, blockTag: 'pending' }), {
      timeout: 60_000,
    })
    .toBe(2)
  await w.close()
  await age()
  node.faults = { history: { blocks: KEPT, drops: 'index', isSilent: true } }

  const restarted = await w.reopen()
  expect(await reconcile(restarted.gate)).toMatchObject({ status: 'clean', inFlight: [] })
  expect((await restarted.status()).open).toEqual([])
})

it('the watcher gets ahead of a node that drops blocks as it reads', LONG, async () => {
  const { node, tick, steal } = await setUp()
  await age()
  const theft = await steal()
  await age(KEPT / 2)
  node.faults = {
    history: { blocks: KEPT, drops: 'blocks' },
    // Each stretch begins with a look at the wallet's state, and by then one more block is gone.
    intercept: ({ method }) => (method === 'eth_getProof' ? age(1).then(() => undefined) : undefined),
  }
  const { events } = await tick()
  expect(events.find(({ event }) => event === 'unauthorized')?.details?.hash).toBe(theft.transactionHash)
})

describe.each([
  ['receipt', 'eth_getTransactionReceipt', { result: null }],
  ['trace', 'debug_traceTransaction', { error: { code: -32001, message: 'Resource not found' } }],
])('a new %s that the node lacks', (_, lacking, reply) => {
  function lagFor(times: number): Faults & { served: number } {
    const faults = {
      served: 0,
      intercept({ method }: { method: string }) {
        if (method !== lacking) return undefined
        if (times-- > 0) return reply
        faults.served++
        return undefined
      },
    }
    return faults
  }

  it('is asked for until it comes, with no alert', async () => {
    const { node, tick } = await setUp()
    const faults = lagFor(4)
    node.faults = faults
    const { problems, unchecked, events } = await tick()
    expect([problems, unchecked, events.filter(({ level }) => level === 'alert')]).toEqual([[], [], []])
    expect(faults.served).toBe(1)
  })

  it('keeps its block for the next reading, if it does not come', LONG, async () => {
    const { node, w } = await setUp()
    node.faults = lagFor(Number.POSITIVE_INFINITY)
    expect(await reconcile(w.gate)).toMatchObject({ status: 'unchecked', matched: [] })
    node.faults = {}
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', matched: [{ outcome: 'success' }] })
  })
})
