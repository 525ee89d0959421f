import { afterAll, expect, it, onTestFinished, vi } from 'vitest'
import { z } from 'zod'
import { createNodeQueue } from '../../../orchestrator/chain/rpc/queue.ts'
import { waitInLine } from '../../../orchestrator/gate/requests/line.ts'
import type { Decision } from '../../../orchestrator/index.ts'
import { flushAlerts } from '../../../orchestrator/monitor/index.ts'
import { createToken } from '../../../orchestrator/owner/index.ts'
import { createMetrics } from '../../../orchestrator/servers/metrics.ts'
import { alertSettings } from '../../../orchestrator/workspace/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { startReceivers } from '../../support/chat-services.ts'
import { setUpWorkspace, useChain } from '../../support/workspace.ts'
import { ask, closeServed, setUpServed } from './support.ts'

const chain = await useChain()
const payees = [chain.newAddress(), chain.newAddress(), chain.newAddress()] as const
const RULES = {
  policy: {
    agents: { shopper: { rules: ['pay'] } },
    rules: [{ name: 'pay', to: payees, maxValue: '1 ETH' }],
  },
  invariants: {
    outflows: [
      { asset: 'ETH', max: '1 ETH', window: '24h', agent: 'shopper' },
      { asset: 'ETH', max: '0.5 ETH', window: '24h', perRecipient: true },
    ],
  },
}

afterAll(closeServed)

/** The values of a metric's series that have some labels. */
function valuesOf(text: string, name: string, labels = ''): number[] {
  const lines = text
    .split('\n')
    .filter((line) => line.startsWith(`interlock_${name}{`) && line.includes(labels))
  return lines.map((line) => Number(line.split(' ').at(-1)))
}

it("a viewer sees each agent's budget, the gas and the undelivered alerts", async () => {
  const { slack } = await startReceivers()
  slack.fault = () => ({ status: 500 })
  const w = await setUpServed(chain, { ...RULES, env: { INTERLOCK_SLACK_URL: slack.url } })
  const [agent, viewer] = [
    await createToken(w.gate, 'shopper', 'agent'),
    await createToken(w.gate, 'prom', 'viewer'),
  ]
  for (const [index, to] of payees.entries()) {
    const params = [{ to, value: `0x${(BigInt(index + 2) * 5n * 10n ** 16n).toString(16)}` }]
    await ask(`${w.url}/rpc`, agent.token, { id: 1, method: 'eth_sendTransaction', params })
  }
  await w.send({ to: chain.newAddress(), value: '1 wei' })
  await flushAlerts(w.gate, alertSettings(w.workspace))
  const text = await (await ask(`${w.url}/metrics`, viewer.token)).text()

  expect(valuesOf(text, 'budget_left', 'agent="shopper"')).toEqual([0.55])
  expect(valuesOf(text, 'budget_max', 'agent="shopper"')).toEqual([1])
  expect(valuesOf(text, 'budget_left', 'recipient="each"')).toEqual([0.3])
  for (const payee of payees) expect(text.toLowerCase()).not.toContain(payee.toLowerCase())
  expect(valuesOf(text, 'decisions_total', 'status="executed",stage="",code="",agent="shopper"')).toEqual([3])
  expect(valuesOf(text, 'gas_balance_eth', 'payer="wallet"')[0]).toBeGreaterThan(9)
  expect(valuesOf(text, 'gas_transactions_left')).toHaveLength(2)
  expect([valuesOf(text, 'alerts_undelivered', 'slack'), valuesOf(text, 'alerts_failing')]).toEqual([
    [1],
    [1],
  ])
  const own = `{chain_id="${w.gate.chainId}",wallet="${w.gate.wallet}"}`
  for (const released of ['frozen', 'open_actions', 'held_actions'])
    expect(text).toContain(`interlock_${released}${own} 0`)
  expect(text).toContain(`interlock_decision_seconds_count${own} 3`)
  expect(valuesOf(text, 'decision_seconds_bucket', 'le="+Inf"')).toEqual([3])
  expect(valuesOf(text, 'newest_block')[0]).toBeGreaterThan(0)
})

it('many scrapes cost the node one reading, and a dead node loses only the gas', async () => {
  const proxy = await startProxy(chain.url)
  onTestFinished(() => proxy.close())
  const w = await setUpWorkspace(chain, { ...RULES, config: { rpcUrl: proxy.url } })
  const calls: string[] = []
  proxy.faults.intercept = ({ method }) => void calls.push(method)
  const metrics = createMetrics(w.gate, [])
  await vi.waitUntil(async () => (await metrics.render()).includes('gas_balance_eth'), 20_000)
  const first = [...calls]
  await Promise.all(Array.from({ length: 20 }, metrics.render))
  expect(calls).toEqual(first)
  // An idle development chain is also asked for its name and its pending block.
  expect(calls.length).toBeLessThanOrEqual(7)

  proxy.faults.intercept = () => ({ error: { code: -32000, message: 'down' } })
  const text = await createMetrics((await w.reopen()).gate, []).render()
  expect([valuesOf(text, 'budget_left', 'outflow'), valuesOf(text, 'gas_balance_eth')]).toEqual([
    [1, 0.5],
    [],
  ])
})

it("the node's queue and each agent's line are counted, and made-up codes are bounded", async () => {
  const queue = createNodeQueue()
  const turns = [queue.turn({}), queue.turn({})]
  expect([queue.lengthOf('fresh'), queue.lengthOf('urgent')]).toEqual([2, 0])
  await Promise.all(turns)

  const { gate } = await setUpWorkspace(chain)
  const asked = gate.rpc.request('eth_blockNumber', [], z.string())
  expect(gate.rpc.queued()).toMatchObject({ fresh: 1, urgent: 0 })
  await asked
  const metrics = createMetrics(gate, [])
  const places = Array.from({ length: 51 }, () => waitInLine(gate, 'action', { agent: 'shopper' }))
  for (let index = 0; index < 500; index++)
    metrics.count({ status: 'blocked', code: `"${index}` } as Decision, 0)
  const text = await metrics.render()
  for (const place of places) (await place)()
  expect(valuesOf(text, 'waiting_requests', 'agent="shopper"')).toEqual([3])
  expect(valuesOf(text, 'node_queue_calls')).toHaveLength(5)
  expect([valuesOf(text, 'decisions_total').length, valuesOf(text, 'decisions_total', 'other')]).toEqual([
    201,
    [300],
  ])
})
