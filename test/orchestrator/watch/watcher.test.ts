import { type Address, toHex, zeroAddress } from 'viem'
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { createWatcher, reconcile, type Tick } from '../../../orchestrator/monitor/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { STRANGER } from '../../support/chain.ts'
import { LONG } from '../../support/long.ts'
import {
  approve,
  everydayRules,
  type SetUp,
  setUpWorkspace,
  transfer,
  useChain,
} from '../../support/workspace.ts'

const chain = await useChain()
let usdc: Address
let delegate: Address

beforeAll(async () => {
  usdc = await chain.deployToken('USDC', 6)
  delegate = await chain.deploy('OpenDelegate')
})

const pay = { to: 'treasury', value: '0.00001 ETH' }
const alertsOf = ({ events }: Tick): string[] =>
  events.filter(({ level }) => level === 'alert').map(({ event }) => event)

async function setUp(extra: SetUp = {}) {
  const w = await setUpWorkspace(chain, { ...everydayRules(usdc, chain.newAddress()), ...extra })
  const isFrozenOnChain = () =>
    chain.read<boolean>(w.registries.freezeSwitch, 'isFrozen(address) returns (bool)', [w.wallet.address])
  const bypass = () =>
    chain.client.sendTransactionSync({ account: w.wallet.account, to: STRANGER, value: 5n })
  return { ...w, isFrozenOnChain, bypass, watcher: createWatcher(w.gate) }
}

describe("the wallet's signing authority", () => {
  it('set and restored inside one transaction freezes store and chain, even with freezing off', async () => {
    const w = await setUp()
    const tuple = (address: Address, nonce: number) =>
      w.wallet.account.signAuthorization({ address, nonce, chainId: 0 })
    const authorizationList = [await tuple(delegate, 0), await tuple(zeroAddress, 1)]
    await chain.client.sendTransactionSync({ account: w.owner.account, to: STRANGER, authorizationList })
    expect(await w.isFrozenOnChain()).toBe(false)
    expect(alertsOf(await createWatcher(w.gate, { freeze: false }).tick())).toEqual([
      'frozen',
      'unauthorized',
    ])
    expect(await w.isFrozenOnChain()).toBe(true)
    await w.refuses(pay, 'freeze', 'DELEGATION_CHANGED')
  })

  it('that was seen changed stays frozen on chain after it is restored', async () => {
    const w = await setUp()
    await chain.delegate(w.wallet.key, delegate)
    expect(await w.watcher.tick()).toMatchObject({ frozen: true })
    await chain.delegate(w.wallet.key, zeroAddress)
    expect(await w.isFrozenOnChain()).toBe(true)
  })

  it('raises nothing for an affirmed delegate, or for a stale tuple that a stranger replays', async () => {
    const w = await setUp()
    await w.lands(pay)
    await w.unfreeze({ delegates: [delegate] })
    const stale = await w.wallet.account.signAuthorization({ address: usdc, nonce: 0, chainId: 0 })
    await chain.client.sendTransactionSync({
      account: w.owner.account,
      to: STRANGER,
      authorizationList: [stale],
    })
    await chain.delegate(w.wallet.key, delegate)
    const tick = await w.watcher.tick()
    expect([alertsOf(tick), tick.frozen]).toEqual([[], false])
  })

  it('is guarded with no watcher too: stage 0 freezes on a nonce that the ledger cannot explain', async () => {
    const w = await setUp()
    await chain.delegate(w.wallet.key, delegate)
    await chain.delegate(w.wallet.key, zeroAddress)
    await w.refuses(pay, 'freeze', 'NONCE_UNEXPLAINED')
    expect(await w.isFrozenOnChain()).toBe(true)
  })
})

describe("1,000 blocks of honest use and strangers' traffic", LONG, () => {
  it('raise no alert, and a draw is reported and charged once', async () => {
    const w = await setUp()
    const wallet = w.wallet.address
    const spender = toHex(0xbeef1, { size: 20 })
    const forger = await chain.deploy('PhantomToken')
    await chain.client.setBalance({ address: spender, value: 10n ** 18n })
    await chain.write(usdc, 'mint(address,uint256)', [wallet, 50_000_000n])
    await w.lands(approve('USDC', 'spender1', '3 USDC'))
    const pull = 'transferFrom(address,address,uint256)'
    const ticks: Tick[] = []
    for (let round = 0; round < 4; round++) {
      await w.lands(pay)
      await w.lands(transfer('USDC', 'treasury', '1 USDC'))
      await chain.pay(wallet, 7n)
      await chain.write(usdc, 'mint(address,uint256)', [wallet, 9n])
      await chain.write(usdc, pull, [wallet, STRANGER, 0n])
      await chain.write(forger, 'forgeTransfer(address,address,uint256)', [wallet, STRANGER, 1_000_000n])
      await chain.write(usdc, pull, [wallet, STRANGER, 500_000n], { from: spender })
      await chain.client.mine({ blocks: 243 })
      // A new watcher each time, as after a restart.
      ticks.push(await createWatcher(w.gate).tick())
    }
    expect(ticks.flatMap(alertsOf)).toEqual([])
    const draws = ticks.flatMap(({ events }) => events).filter(({ event }) => event === 'draw')
    expect(draws.map(({ message }) => message)).toEqual(Array(4).fill('spender1 drew 0.5 USDC'))
    const report = await reconcile(w.gate)
    expect(report).toMatchObject({ status: 'clean', charges: [] })
    expect(report.matched).toHaveLength(9)
    expect(report.assets).toContainEqual(
      expect.objectContaining({ asset: 'USDC', authorized: '4 USDC', actual: '6 USDC', drawn: '2 USDC' }),
    )
    expect(await w.status()).toMatchObject({
      frozen: false,
      budgets: expect.arrayContaining([expect.objectContaining({ used: '6 USDC' })]),
    })
  })
})

describe('the cursor', () => {
  it("records the registries' events once, and nothing for an idle tick", async () => {
    const w = await setUp()
    await w.lands(pay)
    const { events } = await w.watcher.tick()
    expect(events.map(({ message }) => message)).toEqual(
      expect.arrayContaining(['freezeSwitch: Affirmed', 'policyRegistry: PolicySet']),
    )
    const { length } = await w.trail()
    await chain.client.mine({ blocks: 3 })
    await Promise.all([w.watcher.tick(), createWatcher(w.gate).tick()])
    expect(await w.trail()).toHaveLength(length)
  })

  it('reads blocks again that a reorg replaced, and finds what the new ones hold', async () => {
    const w = await setUp()
    await w.watcher.tick()
    const id = await chain.client.snapshot()
    await chain.client.mine({ blocks: 3 })
    await w.watcher.tick()
    await chain.client.revert({ id })
    await w.bypass()
    await chain.client.mine({ blocks: 3 })
    const { events } = await w.watcher.tick()
    expect(events.map(({ event }) => event)).toEqual(['reorg', 'frozen', 'unauthorized'])
  })

  it('waits out an outage with one alert, and skips nothing under limits', async () => {
    const proxy = await startProxy(chain.url, { logRange: { blocks: 10 }, batchLimit: 10 })
    onTestFinished(proxy.close)
    const w = await setUp({ config: { rpcUrl: proxy.url } })
    await w.watcher.tick()
    await w.bypass()
    await chain.client.mine({ blocks: 40 })
    proxy.faults.missingMethods = ['eth_getTransactionReceipt']
    expect(alertsOf(await w.watcher.tick())).toEqual(['problem'])
    expect(await w.watcher.tick()).toMatchObject({ events: [], problems: [expect.any(String)] })
    proxy.faults.missingMethods = ['eth_getProof']
    expect(alertsOf(await w.watcher.tick())).toEqual(['frozen', 'unauthorized'])
  })
})

describe('scheduled anchors', () => {
  it('follow news, and not their own entries', async () => {
    const w = await setUp()
    const watcher = createWatcher(w.gate, { anchorEverySeconds: 1e-6 })
    const anchorsIn = async (ticks: number): Promise<number> => {
      const nonce = await chain.nonce(w.wallet.address)
      for (let tick = 0; tick < ticks; tick++) await watcher.tick()
      return (await chain.nonce(w.wallet.address)) - nonce
    }
    expect(await anchorsIn(5)).toBe(1)
    await w.lands(pay)
    expect(await anchorsIn(3)).toBe(1)
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean' })
  })
})

describe('two watchers', () => {
  it('have one leader, and the other takes over when it ends', async () => {
    const w = await setUp()
    const heard: string[] = []
    const start = (name: string) => {
      const stop = new AbortController()
      const onEvent = ({ event }: { event: string }) => void heard.push(`${name} ${event}`)
      const running = createWatcher(w.gate, { pollSeconds: 0.02, onEvent }).run(stop.signal)
      const end = (): Promise<void> => {
        stop.abort()
        return running
      }
      onTestFinished(end)
      return end
    }
    const hears = (line: string) => vi.waitFor(() => expect(heard).toContain(line), 20_000)
    const endFirst = start('first')
    await hears('first leading')
    start('second')
    await hears('first registry')
    expect(await w.watcher.tick()).toMatchObject({ problems: [] })
    expect(heard).not.toContain('second leading')
    await endFirst()
    await w.bypass()
    await hears('second frozen')
  })
})
