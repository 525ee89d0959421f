/** @module-tag slow */

import { setTimeout as sleep } from 'node:timers/promises'
import { type Hex, parseTransaction } from 'viem'
import { expect, it, onTestFinished, vi } from 'vitest'
import { createRpc, sendSigned } from '../../../orchestrator/chain/index.ts'
import { freezeCall, sendAdmin } from '../../../orchestrator/gate/index.ts'
import { type Call, startProxy } from '../../../sandbox/provider/proxy.ts'
import { isBroadcast } from '../../support/executors.ts'
import { everydayRules, setUpWorkspace, useChain } from '../../support/workspace.ts'

const SYNC = 'eth_sendRawTransactionSync'
const PLAIN = 'eth_sendRawTransaction'

const chain = await useChain()
const usdc = await chain.deployToken('USDC', 6)

const pay = (wei: number) => ({ to: 'treasury', value: String(wei) })
const nonceOf = ({ method, params }: Call): number | undefined =>
  isBroadcast(method) ? parseTransaction(params[0] as Hex).nonce : undefined

async function setUp(hasSync: boolean) {
  const node = await startProxy(chain.url, { missingMethods: hasSync ? [] : [SYNC] })
  onTestFinished(node.close)
  const w = await setUpWorkspace(chain, {
    ...everydayRules(usdc, chain.newAddress()),
    config: { rpcUrl: node.url, repriceAfterSeconds: 600 },
  })
  await w.lands(pay(1))
  node.reset()
  return { ...w, node }
}

it.each([
  ['synchronous send', 'hangs', [SYNC]],
  ['send by either method', 'hangs', [SYNC, PLAIN]],
  ['plain send', 'hangs', [PLAIN]],
  ['plain send', 'is swallowed', [PLAIN]],
])('a payment whose %s %s goes again within a few resends', async (_, fate, lost) => {
  const w = await setUp(lost.includes(SYNC))
  const sendsOf = (nonce: number): Call[] => w.node.calls.filter((call) => nonceOf(call) === nonce)
  w.node.faults.intercept = (call) => {
    if (nonceOf(call) !== 2 || sendsOf(2).length > lost.length) return undefined
    return fate === 'hangs' ? new Promise(() => {}) : { result: `0x${'1'.repeat(64)}` }
  }
  await Promise.all([2, 3, 4].map((wei) => w.lands(pay(wei))))

  const again = sendsOf(2)[lost.length] as Call
  expect(again).toEqual({ method: PLAIN, params: sendsOf(2)[0]?.params })
  // The next payment's resends count the intervals that were lost. A request's full time would take six.
  const meanwhile = w.node.calls.slice(0, w.node.calls.indexOf(again))
  expect(meanwhile.filter((call) => call.method === PLAIN && nonceOf(call) === 3).length).toBeLessThan(5)
  expect(await chain.nonce(w.wallet.address)).toBe(4)
})

it("a guardian's freeze whose broadcast hangs goes again within a few resends", async () => {
  const w = await setUp(false)
  const isFreeze = (call: Call): boolean =>
    call.method === PLAIN && parseTransaction(call.params[0] as Hex).to === w.registries.freezeSwitch
  // A payment that the node swallows counts the intervals, by its resends.
  w.node.faults.intercept = (call) => {
    if (call.method !== PLAIN || w.node.calls.filter(isFreeze).length > 1) return undefined
    return isFreeze(call) ? new Promise(() => {}) : { result: `0x${'1'.repeat(64)}` }
  }
  const paying = w.send(pay(2))
  await vi.waitFor(() => expect(w.node.calls.map(nonceOf)).toContain(1), 30_000)
  await sendAdmin(w.gate, w.guardian.account, freezeCall(w.gate, 'odd'))
  await paying

  const [first = 0, again] = w.node.calls.flatMap((call, index) => (isFreeze(call) ? index : []))
  expect(w.node.calls.slice(first + 1, again).filter(({ method }) => method === PLAIN).length).toBeLessThan(4)
})

it('a broadcast is not taken from a node that answers in time, however many fallbacks there are', async () => {
  const [node, fallback] = await Promise.all([startProxy(chain.url), startProxy(chain.url)])
  const rpc = createRpc({ urls: [node.url, ...Array(4).fill(fallback.url)] })
  onTestFinished(async () => void (await Promise.all([rpc.close(), node.close(), fallback.close()])))
  node.faults.intercept = () => sleep(800, { result: `0x${'1'.repeat(64)}` })
  await sendSigned(rpc, '0x02')
  expect(fallback.calls).toEqual([])
})

it('a node that is slow to answer every broadcast is heard out', async () => {
  const w = await setUp(false)
  w.gate.settings.waitMs = 1
  w.node.faults.intercept = ({ method }) =>
    method === PLAIN ? sleep(4_000, { error: { code: -32000, message: 'txpool is full' } }) : undefined
  const { id } = await w.send(pay(2))
  await vi.waitFor(async () => expect((await w.decision(id)).reason).toContain('txpool is full'), 40_000)
})
