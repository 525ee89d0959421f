import { parseEther } from 'viem'
import { expect, it, onTestFinished, vi } from 'vitest'
import { raisers } from '../../../orchestrator/monitor/alerts/alerts.ts'
import { raiseRefusals } from '../../../orchestrator/monitor/alerts/refusals.ts'
import { raiseRepeats } from '../../../orchestrator/monitor/alerts/repeats.ts'
import { raiseBudgets, raiseGas } from '../../../orchestrator/monitor/alerts/shortages.ts'
import {
  createWatcher,
  flushAlerts,
  lastReading,
  reconcile,
  takeReading,
} from '../../../orchestrator/monitor/index.ts'
import { freeze, reject } from '../../../orchestrator/owner/index.ts'
import { alertSettings, interlockOf } from '../../../orchestrator/workspace/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { shownWith, startReceivers } from '../../support/chat-services.ts'
import { toldOf } from '../../support/told.ts'
import { setUpWorkspace, useChain } from '../../support/workspace.ts'

const chain = await useChain()
const [treasury, vendor, stranger] = [chain.newAddress(), chain.newAddress(), chain.newAddress()]
const HOUR_MS = 3_600_000

async function setUp() {
  const { discord } = await startReceivers()
  const w = await setUpWorkspace(chain, {
    env: { INTERLOCK_DISCORD_URL: discord.url, INTERLOCK_CONSOLE_URL: 'https://gate.example/ops/' },
    policy: {
      agents: { shopper: { rules: ['pay'] } },
      rules: [
        { name: 'pay', to: [treasury], maxValue: '1 ETH' },
        { name: 'large', to: [vendor], maxValue: '1 ETH', approval: { approvers: [stranger] } },
      ],
    },
    invariants: { outflows: [{ asset: 'ETH', max: '1 ETH', window: '24h' }] },
  })
  async function flush(): Promise<string[]> {
    expect((await flushAlerts(w.gate, alertSettings(w.workspace))).problems).toEqual([])
    return discord.shown.splice(0).map(({ text }) => text)
  }
  return { w, discord, flush }
}

it('a held action has a link, and one that was decided meanwhile is not asked for', async () => {
  const { w, flush } = await setUp()
  const [first, second] = [
    await w.send({ to: vendor, value: '1 wei' }),
    await w.send({ to: vendor, value: '2 wei' }),
  ]
  await reject(w.gate, first.id, 'no')
  const [message, ...more] = await flush()
  expect(more).toEqual([])
  for (const words of ['needs approval', second.summary, `(https://gate.example/ops/#/action/${second.id})`])
    expect(message).toContain(words)
})

it('a freeze is one message, and so is its end', async () => {
  const { w, flush } = await setUp()
  await freeze(w.gate, 'a drill', [])
  await createWatcher(w.gate).tick()
  expect(await flush()).toEqual([expect.stringMatching(/is frozen.*a drill/s)])
  await w.unfreeze()
  expect(await flush()).toEqual([expect.stringContaining('The freeze has ended')])
})

it.each(['watcher', 'reconciler'])('a finding of the %s is told, with the freeze', async (finder) => {
  const { w, discord } = await setUp()
  const hash = await chain.client.sendTransaction({ account: w.wallet.account, to: stranger, value: 1n })
  await chain.client.waitForTransactionReceipt({ hash })
  await (finder === 'watcher' ? createWatcher(w.gate).tick() : reconcile(w.gate))
  await flushAlerts(w.gate, alertSettings(w.workspace))
  expect(shownWith(discord, 'finding')).toEqual([expect.stringContaining('unauthorized')])
  expect(shownWith(discord, 'Interlock: The wallet is frozen')).toHaveLength(1)
})

it('a loop of refusals is one message, and the rest are summed an hour later', async () => {
  const { w, flush } = await setUp()
  const shopper = interlockOf(w.workspace, 'shopper')
  const loop = async (times: number) => {
    for (let turn = 1; turn <= times; turn++) await shopper.send({ to: stranger, value: `${turn} wei` })
  }
  const messages = async (now: number, gate = w.gate) =>
    (await raiseRefusals(gate, true, now)).map(({ message }) => message)
  await loop(1)
  const startedAt = Date.parse((await w.trail()).at(-1)?.timestamp ?? '')
  expect(await messages(startedAt)).toEqual([])
  await loop(19)
  const replica = await w.reopen()
  const later = Date.now() + 5_000
  expect((await Promise.all([messages(later), messages(later, replica.gate)])).flat()).toHaveLength(1)
  expect(await flush()).toEqual([
    expect.stringMatching(
      /20 actions of agent "shopper" were refused: TARGET_NOT_ALLOWED\nFor example: .*\nWhy: /,
    ),
  ])
  await loop(7)
  expect(await flush()).toEqual([])
  expect(await messages(later + HOUR_MS, replica.gate)).toEqual([expect.stringMatching(/^7 more actions/)])
  await w.send({ to: stranger, value: '1 wei' })
  await shopper.send({ to: treasury, value: '2 ETH' })
  expect(await flush()).toHaveLength(3)
})

it('a node that comes and goes is one message, and then one an hour for as long as it does', async () => {
  const proxy = await startProxy(chain.url)
  onTestFinished(proxy.close)
  const w = await setUpWorkspace(chain, { config: { rpcUrl: proxy.url } })
  const watcher = createWatcher(w.gate)
  async function flap(method: string): Promise<void> {
    await watcher.tick()
    await chain.client.mine({ blocks: 1 })
    proxy.faults.missingMethods = [method]
    await createWatcher(w.gate).tick()
    proxy.faults.missingMethods = []
  }
  for (const method of ['eth_call', 'eth_getLogs', 'eth_call']) await flap(method)
  const problems = (await w.trail()).filter(({ payload }) => JSON.stringify(payload).includes('"problem"'))
  expect(problems.length).toBeGreaterThan(2)
  const later = Date.now() + HOUR_MS
  expect(await raiseRepeats(w.gate.ledger)).toEqual([])
  expect(await toldOf(w.gate)).toEqual([expect.stringContaining('could not read the chain')])
  const replica = await w.reopen()
  await Promise.all([w, replica].map(({ gate }) => raiseRepeats(gate.ledger, later)))
  expect(await toldOf(w.gate)).toEqual([
    expect.stringMatching(
      new RegExp(`failing, again.*${problems.length - 1} more times.*read the chain`, 's'),
    ),
  ])
  expect(await raiseRepeats(w.gate.ledger, later + HOUR_MS)).toEqual([])
  await flap('eth_call')
  expect(await toldOf(w.gate)).toHaveLength(1)
})

it("an idle wallet's gas is read every five minutes, and a busy one's every minute", async () => {
  const { w } = await setUp()
  vi.useFakeTimers({ toFake: ['performance'] })
  onTestFinished(() => void vi.useRealTimers())
  const [[, gas] = []] = raisers(w.gate, { ...alertSettings(w.workspace), pollSeconds: 60 }, true)
  async function isReadAfter(seconds: number): Promise<boolean> {
    const before = lastReading(w.gate)
    vi.advanceTimersByTime(seconds * 1000)
    await gas?.()
    return lastReading(w.gate) !== before
  }
  expect([await isReadAfter(0), await isReadAfter(299), await isReadAfter(1)]).toEqual([true, false, true])
  await w.send({ to: stranger, value: '1 wei' })
  expect([await isReadAfter(59), await isReadAfter(1), await isReadAfter(60)]).toEqual([false, true, false])
})

it('a budget is told of at 80%, once, and again after it has recovered', async () => {
  const { w, flush } = await setUp()
  await w.lands({ to: treasury, value: '0.79 ETH' })
  expect(await flush()).toEqual([])
  await w.lands({ to: treasury, value: '0.01 ETH' })
  const replica = await w.reopen()
  expect((await Promise.all([raiseBudgets(w.gate), raiseBudgets(replica.gate)])).flat()).toHaveLength(1)
  expect(await flush()).toEqual([
    expect.stringContaining('ETH outflow in 24h: 0.8 ETH of 1 ETH used, 0.2 ETH left'),
  ])
  await w.lands({ to: treasury, value: '0.1 ETH' })
  expect(await flush()).toEqual([])
  await chain.client.increaseTime({ seconds: 90_000 })
  await chain.client.mine({ blocks: 1 })
  await takeReading(w.gate, 0)
  expect(await raiseBudgets(w.gate)).toMatchObject([{ event: 'budget-restored' }])
  await w.lands({ to: treasury, value: '0.9 ETH' })
  expect(await flush()).toEqual([expect.stringContaining('A budget is running out')])
})

it('low gas is told of once, until the key has been funded well', async () => {
  const { w, flush } = await setUp()
  const { perTransaction = 0n } = (await takeReading(w.gate)).purses[0] ?? {}
  async function eventsWith(value: bigint): Promise<string[]> {
    await chain.client.setBalance({ address: w.wallet.address, value })
    await chain.client.mine({ blocks: 1 })
    return (await raiseGas(w.gate, await takeReading(w.gate, 0))).map(({ event }) => event)
  }
  expect(await eventsWith(70n * perTransaction)).toEqual([])
  expect(await eventsWith(10n * perTransaction)).toEqual(['gas-low'])
  expect(await flush()).toEqual([expect.stringMatching(/Gas is low.*the wallet 0x.*about \d+ transactions/s)])
  for (const left of [70n, 10n]) expect(await eventsWith(left * perTransaction)).toEqual([])
  expect(await eventsWith(parseEther('1'))).toEqual(['gas-restored'])
})
