/** @module-tag slow */

import { setTimeout as sleep } from 'node:timers/promises'
import type { Address } from 'viem'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { createInterlock } from '../../../orchestrator/index.ts'
import { STAGES } from '../../../orchestrator/model/index.ts'
import { installGuard, planPolicyAnchor, submit } from '../../../orchestrator/owner/index.ts'
import type { Faults } from '../../../sandbox/provider/faults.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { STRANGER } from '../../support/chain.ts'
import { LONG } from '../../support/long.ts'
import { permit, submitSigned } from '../../support/signatures.ts'
import {
  approve,
  everydayRules,
  openRule,
  setUpWorkspace,
  transfer,
  useChain,
} from '../../support/workspace.ts'
import { closeServed, connectAgent, httpTransport, setUpServed } from '../servers/support.ts'

const chain = await useChain()
let usdc: Address

beforeAll(async () => {
  usdc = await chain.deploy('UsdcLikeToken')
})
afterAll(closeServed)

const pay = (units: number) => transfer('USDC', 'treasury', String(units))

async function setUp(config: object = {}) {
  const node = await startProxy(chain.url)
  onTestFinished(node.close)
  const rules = everydayRules(usdc, chain.newAddress())
  const w = await setUpServed(chain, { ...rules, config: { rpcUrl: node.url, ...config } })
  await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 10n ** 9n])
  await w.lands(pay(1))
  const count = (method: string): number => node.calls.filter((call) => call.method === method).length
  return { ...w, node, rules, count }
}

describe('a transfer', () => {
  it('takes ten calls to its broadcast, and no gas estimate once its like has been seen', async () => {
    const w = await setUp()
    await w.lands(pay(2))
    await w.lands(pay(3))
    w.node.reset()
    await w.lands(pay(4))
    expect(w.node.calls.length).toBeLessThanOrEqual(11)
    expect([w.count('eth_estimateGas'), w.count('eth_getLogs')]).toEqual([0, 0])
  })

  it('is estimated anew when the last limit would leave it no headroom', async () => {
    const w = await setUp()
    await w.anchor({
      policy: { ...w.rules.policy, rules: [openRule('pay', ['USDC'], 'transfer(address,uint256)')] },
    })
    const fresh = await createInterlock(w)
    onTestFinished(fresh.close)
    await fresh.send(pay(2))
    w.node.reset()
    expect((await fresh.send(transfer('USDC', chain.newAddress(), '1'))).status).toBe('executed')
    expect(w.count('eth_estimateGas')).toBe(1)
  })
})

describe('an action that the policy refuses', () => {
  const toStranger = transfer('USDC', STRANGER, '1')

  it('costs the node nothing, in a new process too, and is in the trail', async () => {
    const w = await setUp()
    const fresh = await createInterlock(w)
    onTestFinished(fresh.close)
    w.node.reset()
    const refusals = await Promise.all([
      w.send(toStranger),
      fresh.send(toStranger),
      fresh.check({ message: 'hello' }),
    ])
    expect(refusals).toMatchObject(refusals.map(() => ({ status: 'blocked', stage: 'policy' })))
    expect(w.node.calls).toEqual([])
    expect(JSON.stringify(await w.trail())).toContain(refusals[1]?.id)
  })

  it('passes as soon as the owner anchors, from elsewhere, a text that allows it', async () => {
    const w = await setUp()
    w.write({
      policy: { ...w.rules.policy, rules: [openRule('pay', ['USDC'], 'transfer(address,uint256)')] },
    })
    const { calls } = await submit(w.gate, (await planPolicyAnchor(w.gate, {})).calls, 'print')
    w.write(w.rules)
    await w.refuses(toStranger, 'policy')
    for (const { to, data } of calls ?? [])
      await chain.client.sendTransactionSync({ account: w.owner.account, to, data })
    await w.lands(toStranger)
  })
})

it('payments that reach a new store together search for its allowances once', async () => {
  async function logQueriesOf(payments: number): Promise<number> {
    const node = await startProxy(chain.url)
    onTestFinished(node.close)
    const rules = everydayRules(usdc, chain.newAddress())
    const w = await setUpWorkspace(chain, { ...rules, config: { rpcUrl: node.url } })
    node.reset()
    const checks = Array.from({ length: payments }, (_, index) =>
      w.check({ to: 'treasury', value: `${index + 1}` }),
    )
    for (const { status } of await Promise.all(checks)) expect(status).toBe('allowed')
    return node.calls.filter(({ method }) => method === 'eth_getLogs').length
  }
  const alone = await logQueriesOf(1)
  expect([alone > 0, await logQueriesOf(12)]).toEqual([true, alone])
})

describe('more than can start in time', () => {
  it('is told through every door when to come back, costs no call and pays nothing', async () => {
    const w = await setUp({ waitSeconds: 0.3 })
    const agent = await connectAgent(httpTransport(w))
    let release = (): void => {}
    const stalled = new Promise<undefined>((resolve) => {
      release = () => resolve(undefined)
    })
    w.node.faults.intercept = () => stalled
    const ahead = Array.from({ length: 48 }, (_, index) => w.check(pay(10 + index)))
    await vi.waitFor(() => expect(w.node.calls.length).toBeGreaterThan(0))
    await sleep(1_200)
    w.node.reset()
    const keyed = { ...pay(5), idempotencyKey: 'invoice-5' }
    const [library, mcp, rpc] = await Promise.all([
      w.send(keyed),
      agent.call('send_action', { action: pay(6) }),
      w.rpc('eth_sendTransaction', { to: w.wallet.address, value: '0x1' }),
    ])
    const busy = {
      status: 'blocked',
      code: 'BUSY',
      retryable: true,
      details: { retryAfterSeconds: expect.stringMatching(/^[1-9]/) },
    }
    expect([library, mcp.decision, rpc.error.data]).toMatchObject([busy, busy, busy])
    for (const decision of [library, mcp.decision, rpc.error.data]) {
      expect(decision).toMatchObject({ stages: STAGES.map((stage) => ({ stage, verdict: 'not-reached' })) })
      expect(decision).not.toHaveProperty('stage')
    }
    expect([rpc.error.code, mcp.text]).toEqual([-32005, expect.stringMatching(/again in \d+ s/)])
    const entries = (await w.trail()).length
    expect(await w.send(pay(7), { adapt: true })).toMatchObject(busy)
    expect([w.node.calls, (await w.trail()).length]).toEqual([[], entries])
    release()
    await Promise.all(ahead)
    w.gate.settings.waitMs = 30_000
    await w.lands(keyed)
    expect(await chain.nonce(w.wallet.address)).toBe(2)
  })
})

describe('an approval long after the last action, where logs come five blocks at a time', () => {
  const SHORT_RANGES: Faults = { logRange: { blocks: 5 } }
  const idle = () => chain.client.mine({ blocks: 250, interval: 0 })

  it('lands with no search, also after an affirmation', async () => {
    const w = await setUp()
    w.node.faults = SHORT_RANGES
    w.node.reset()
    await idle()
    await w.unfreeze()
    await w.lands(approve('USDC', 'spender1', '1 USDC'))
    expect(w.count('eth_getLogs')).toBeLessThan(5)
  })

  it.each(['a permit', 'a transaction'])(
    'counts what %s from outside the gate granted meanwhile',
    async (how) => {
      const w = await setUp()
      const [owner, spender, value] = [w.wallet.address, chain.newAddress(), 3_000_000n]
      const typedData = permit(usdc, { owner, spender, value })
      if (how === 'a permit')
        await submitSigned(chain, typedData, await w.wallet.account.signTypedData(typedData as never))
      else await chain.write(usdc, 'approve(address,uint256)', [spender, value], { from: owner })
      w.node.faults = SHORT_RANGES
      await idle()
      expect((await w.status()).allowances).toHaveLength(1)
      if (how === 'a transaction') await w.unfreeze()
      await w.refuses(approve('USDC', 'spender1', '3 USDC'), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
    },
  )
})

it('a dry run is answered while the recovery of an earlier payment hangs', async () => {
  const w = await setUp({ waitSeconds: 0.1 })
  w.node.faults.intercept = ({ method }) =>
    method.startsWith('eth_send') ? { error: { code: -32000, message: 'txpool is full' } } : undefined
  const { id, status } = await w.send(pay(2))
  expect(status).toBe('unknown')
  let release = (): void => {}
  const hanging = new Promise<undefined>((resolve) => {
    release = () => resolve(undefined)
  })
  w.node.faults.intercept = ({ method }) => (method.startsWith('eth_send') ? hanging : undefined)
  expect(await w.check(pay(3))).toMatchObject({ status: 'allowed' })
  expect(await chain.nonce(w.wallet.address)).toBe(1)
  release()
  await vi.waitFor(async () => expect((await w.decision(id)).status).toBe('executed'), 20_000)
})

it(
  "a guarded wallet's payments each follow the last into a pool that takes one at a time",
  LONG,
  async () => {
    const w = await setUp()
    await installGuard(w.gate, { owner: w.owner.account, payer: async () => w.owner.account })
    // Only the executor's word that a step is due can then send it again.
    w.gate.account.executor.pace.resendMs = 3_600_000
    w.node.faults = { oneInFlight: true, missingMethods: ['eth_sendRawTransactionSync'], delayMs: 20 }
    await chain.client.setAutomine(false)
    const miner = setInterval(() => void chain.client.mine({ blocks: 1 }), 400)
    onTestFinished(() => {
      clearInterval(miner)
      return chain.client.setAutomine(true)
    })
    w.node.reset()
    await Promise.all([2, 3, 4, 5].map((units) => w.lands(pay(units))))
    expect(w.count('eth_sendRawTransaction')).toBeGreaterThan(4)
    expect(w.count('eth_sendRawTransaction')).toBeLessThanOrEqual(8)
  },
)
