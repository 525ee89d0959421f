/** @module-tag slow */

import type { Address } from 'viem'
import { beforeAll, expect, it } from 'vitest'
import type { Faults } from '../../../sandbox/provider/faults.ts'
import type { RpcProxy } from '../../../sandbox/provider/proxy.ts'
import {
  approve,
  everydayRules,
  setUpWorkspace,
  type TestWorkspace,
  transfer,
} from '../../support/workspace.ts'
import { useRig } from '../effects/rig.ts'

const rig = useRig()
let usdc: Address
let treasury: Address
beforeAll(async () => {
  usdc = await rig.chain.deployToken('USDC', 6)
})

async function behindProxy(config: object = {}): Promise<[TestWorkspace, RpcProxy]> {
  const proxy = await rig.proxy()
  treasury = rig.chain.newAddress()
  const w = await setUpWorkspace(rig.chain, {
    ...everydayRules(usdc, treasury),
    config: { rpcUrl: proxy.url, ...config },
  })
  await rig.mint(usdc, w.wallet.address, 50_000_000n)
  return [w, proxy]
}

/** Holds until the first receipts have been handed out, as a block that is sealed a moment later does. */
function briefly(faults: Faults): Faults {
  let asked = 0
  const fading: Faults = {
    ...faults,
    intercept({ method }) {
      if (method === 'eth_getTransactionReceipt' && ++asked > 1) fading.preconfirmed = false
      return undefined
    },
  }
  return fading
}

it.each<[string, Faults]>([
  ['a batch limit of 10', { batchLimit: 10 }],
  ['no batches', { batchLimit: 0 }],
  ['log ranges of 10 blocks', { logRange: { blocks: 10, form: 'alchemy' } }],
  ['a rate limit under HTTP 200', { rateLimit: { times: 3 } }],
  ['a rate limit under HTTP 429', { rateLimit: { times: 1, status: 429 } }],
  ['a short outage', { outage: 1 }],
  ['preconfirmed receipts', briefly({ preconfirmed: true })],
  ['pruned state', { stateBlocks: 3 }],
  ['no sync send', { missingMethods: ['eth_sendRawTransactionSync'] }],
])('the whole gate works through %s', async (_, faults) => {
  const [w, proxy] = await behindProxy()
  proxy.faults = faults
  await w.lands(approve('USDC', 'spender1', '3 USDC'))
  await w.refuses(approve('USDC', 'spender2', '3 USDC'), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
  await w.lands(transfer('USDC', 'treasury', 5n))
  expect([await rig.chain.balanceOf(usdc, treasury), await rig.chain.nonce(w.wallet.address)]).toEqual([
    5n,
    2,
  ])
})

it('counts an approval that a lagging node does not show yet', async () => {
  const [w, proxy] = await behindProxy({ waitSeconds: 0.5 })
  await w.lands(approve('USDC', 'spender1', '3 USDC'))
  proxy.faults.lag = 1
  await w.refuses(approve('USDC', 'spender2', '3 USDC'), 'effect', 'APPROVAL_PENDING')
})

it('waits for a node that lacks the pinned block', async () => {
  const [w, proxy] = await behindProxy()
  let misses = 2
  proxy.faults.intercept = ({ method }) =>
    method === 'debug_traceCall' && misses-- > 0
      ? { error: { code: -32000, message: 'header not found' } }
      : undefined
  expect((await w.lands(transfer('USDC', 'treasury', 5n))).source).toBe('debug_traceCall')
})

it('moves to a fallback URL', async () => {
  const [w, proxy] = await behindProxy({ fallbackRpcUrls: [rig.chain.url] })
  proxy.faults.outage = true
  await w.lands(transfer('USDC', 'treasury', 5n))
})

it('refuses with neither trace source', async () => {
  const [w, proxy] = await behindProxy()
  proxy.faults.missingMethods = ['debug_traceCall', 'eth_simulateV1']
  await w.refuses({ to: 'treasury', value: 1 }, 'effect', 'NO_TRACE_SOURCE')
})

it.each([{}, { pre: {}, post: {} }, null])('refuses the empty state diff %j', async (result) => {
  const [w, proxy] = await behindProxy()
  proxy.faults.intercept = ({ params }) =>
    JSON.stringify(params).includes('prestateTracer') ? { result } : undefined
  await w.refuses(transfer('USDC', 'treasury', 5n), 'effect')
})

it('pays but does not approve while logs cannot be searched', async () => {
  const [w, proxy] = await behindProxy()
  proxy.faults.missingMethods = ['eth_getLogs']
  await w.lands(transfer('USDC', 'treasury', 5n))
  await w.refuses(approve('USDC', 'spender1', 1n), 'invariants')
  expect((await w.status()).scan?.notScanned).toContain('may be short')
})
