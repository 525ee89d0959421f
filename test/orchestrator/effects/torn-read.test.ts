/** @module-tag slow */

import { type Address, toHex, zeroAddress } from 'viem'
import { describe, expect, it } from 'vitest'
import type { TraceSource } from '../../../orchestrator/chain/trace/trace.ts'
import type { Expect } from '../../../orchestrator/index.ts'
import type { Call, Reply } from '../../../sandbox/provider/faults.ts'
import { longIf } from '../../support/long.ts'
import { approve } from '../../support/workspace.ts'
import { call, SOURCES, useRig } from './rig.ts'

const HISTORY: Address = '0x0000f90827f1c53a10cb7a02335b175320002935'
const READS = ['eth_call', 'eth_getTransactionCount', 'debug_traceCall', 'eth_simulateV1']

describe.each(['with', 'without'])('on a chain %s a history of hashes', (history) => {
  const rig = useRig()

  /** A shop that charges 5, behind a node that is one block short of the chain. Deposits of 2 surround its head. */
  async function setUp(source: TraceSource) {
    const { chain } = rig
    if (history === 'without') {
      await chain.client.setCode({ address: HISTORY, bytecode: '0x' })
      await chain.client.mine({ blocks: 2 })
    }
    const usdc = await chain.deployToken('USDC', 6)
    const shop = await chain.deploy('Shop', [usdc, 5n, zeroAddress, 0n], { value: 100n })
    const missingMethods = source === 'eth_simulateV1' ? ['debug_traceCall'] : []
    const proxy = await rig.proxy({ missingMethods })
    const w = await rig.open({
      tokens: { USDC: { address: usdc } },
      functions: ['buy()'],
      config: { rpcUrl: proxy.url },
    })
    await rig.mint(usdc, w.wallet.address, 100n)
    await w.lands(approve('USDC', shop, 50n))
    const deposit = () => rig.mint(usdc, w.wallet.address, 2n)
    await deposit()
    const head = await chain.client.getBlock()
    proxy.faults.lag = 1

    const isPinned = ({ method, params }: Call): boolean =>
      READS.includes(method) &&
      !missingMethods.includes(method) &&
      [toHex(head.number), head.hash].some((name) => JSON.stringify(params[1]).includes(`"${name}"`))
    /** Answers the pinned reads that `picks` chooses from another block. Gives how many reads there have been. */
    function shift(by: bigint, picks: (index: number, call: Call) => boolean): () => number {
      let seen = 0
      proxy.faults.intercept = async (read): Promise<Reply | undefined> => {
        if (!isPinned(read) || !picks(seen++, read)) return undefined
        const moved = { method: read.method, params: read.params.with(1, toHex(head.number + by)) }
        return { result: await chain.client.request<{ Parameters: unknown[]; ReturnType: unknown }>(moved) }
      }
      return () => seen
    }
    const buy = (max: bigint) => call(shop, 'buy()', [], [{ kind: 'send', asset: 'USDC', max }])
    return { w, shop, proxy, shift, buy, deposit }
  }

  for (const source of SOURCES)
    it(
      `no read from a neighbouring block changes a verdict (${source})`,
      longIf(source === 'eth_simulateV1'),
      async () => {
        const { w, shift, buy, deposit } = await setUp(source)
        await deposit()
        expect(await w.check(buy(5n))).toMatchObject({ status: 'allowed', source })
        const count = shift(0n, () => false)
        const { code, effect } = await w.check(buy(3n))
        const reads = count()
        expect([code, reads > 4]).toEqual(['EFFECT_MISMATCH', true])
        for (const by of [-1n, 1n])
          for (let read = 0; read < reads; read++) {
            shift(by, (index) => index === read)
            expect(await w.check(buy(3n)), `read ${read}, by ${by}`).toMatchObject({ code, effect })
          }
      },
    )

  it.each(SOURCES)('a payout that only the next block makes is not counted (%s)', async (source) => {
    const { w, shop, shift } = await setUp(source)
    await rig.chain.write(shop, 'setPayout(uint256)', [7n])
    const bounds: Expect[] = [
      { kind: 'send', asset: 'USDC', max: 5n },
      { kind: 'receive', asset: 'ETH', min: 7n },
    ]
    let traces = 0
    shift(1n, (_, { method }) => method === source && traces++ === 0)
    expect(await w.check(call(shop, 'buy()', [], bounds))).toMatchObject({ code: 'EFFECT_MISMATCH' })
  })

  if (history === 'without') return

  it('a mismatch is a verdict, though blocks come and the price falls meanwhile', async () => {
    const { w, shop, proxy, buy } = await setUp('debug_traceCall')
    proxy.faults.lag = 0
    let lowered: Promise<unknown> | undefined
    proxy.faults.intercept = async ({ method }) => {
      if (method !== 'debug_traceCall') return undefined
      lowered ??= rig.chain.write(shop, 'setPrice(uint256)', [3n])
      await lowered
      return undefined
    }
    await w.refuses(buy(3n), 'effect', 'EFFECT_MISMATCH')
  })

  it('a node that keeps answering from the next block gets a refusal that can be retried', async () => {
    const { w, shift, buy, deposit } = await setUp('debug_traceCall')
    await deposit()
    shift(1n, () => true)
    expect(await w.send(buy(5n))).toMatchObject({ code: 'STALE_SNAPSHOT', retryable: true, transactions: [] })
  })

  it('a nonce from the next block is not taken for a use of the key', async () => {
    const { w, shift, buy } = await setUp('debug_traceCall')
    await rig.chain.pay(zeroAddress, 1n, { from: w.wallet.address })
    let nonces = 0
    shift(1n, (_, { method }) => method === 'eth_getTransactionCount' && nonces++ === 0)
    expect(await w.check(buy(5n))).toMatchObject({ status: 'allowed' })
  })

  it.each(SOURCES)('a reorg in the middle of a check starts it again (%s)', async (source) => {
    const { w, proxy, buy } = await setUp(source)
    proxy.faults.lag = 0
    let reorg: Promise<unknown> | undefined
    proxy.faults.intercept = async ({ method, params }) => {
      if (method !== 'eth_call' || params.length < 4) return undefined
      const request = { method: 'anvil_reorg', params: [1, []] }
      reorg ??= rig.chain.client.request<{ Parameters: unknown[]; ReturnType: unknown }>(request)
      await reorg
      return undefined
    }
    await w.lands(buy(5n))
  })
})
