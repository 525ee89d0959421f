import { type Address, pad, toHex } from 'viem'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { wireQuantity } from '../../../orchestrator/base/index.ts'
import {
  atPriority,
  balanceQuery,
  blocksIn,
  type Rpc,
  readAll,
  readHead,
  viewAt,
  wordOf,
} from '../../../orchestrator/chain/index.ts'
import { createRate, type Sent } from '../../../orchestrator/chain/rpc/rate.ts'
import { ETHER } from '../../../orchestrator/model/index.ts'
import { startChain } from '../../support/chain.ts'
import { LONG } from '../../support/long.ts'
import { useChain } from '../../support/workspace.ts'
import { behindProxy, failureOf, rpcFor } from './rig.ts'

const chain = await useChain()

const addressOf = (index: number): Address => pad(toHex(0x1000 + index), { size: 20 })
const balance = (rpc: Rpc, index: number) =>
  rpc.request('eth_getBalance', [addressOf(index), 'latest'], wireQuantity)

/** Sends all that the rate allows for some seconds of a made-up clock, to a provider with a limit that may change. */
function saturate(limitAt: (second: number) => number, seconds: number) {
  const rate = createRate()
  const [served, refused]: [number[], number[]] = [[], []]
  let onTheWay: { call: Sent; arrivesAt: number }[] = []
  for (let [now, count] = [0, 0]; now < seconds * 1000; now += 5) {
    for (; rate.wait(now) === 0 && onTheWay.length < 40; count++)
      onTheWay.push({ call: rate.take(now, true), arrivesAt: now + 50 + ((count * 37) % 100) })
    for (const { call } of onTheWay.filter(({ arrivesAt }) => arrivesAt <= now)) {
      const isOver = now - (served.at(-limitAt(now / 1000)) ?? -1000) < 1000
      ;(isOver ? refused : served).push(now)
      if (isOver) rate.refuse(call, now)
      else rate.serve()
    }
    onTheWay = onTheWay.filter(({ arrivesAt }) => arrivesAt > now)
  }
  const perSecond = (times: number[]): number => times.filter((at) => at >= (seconds - 30) * 1000).length / 30
  return { served: perSecond(served), refused: perSecond(refused) }
}

describe("a provider's rate", () => {
  it.each([12, 25, 100])('of %i a second is mostly used, and seldom passed', (limit) => {
    const { served, refused } = saturate(() => limit, 60)
    expect(served).toBeGreaterThan(0.8 * limit)
    expect(refused).toBeLessThan(0.08 * limit)
  })

  it('is learned anew when it rises or falls', () => {
    expect(saturate((second) => (second < 20 ? 12 : 50), 120).served).toBeGreaterThan(40)
    expect(saturate((second) => (second < 20 ? 50 : 12), 70).refused).toBeLessThan(1)
  })
})

describe('the queue', () => {
  it('puts a revoke ahead of a backlog, and starves no history', async () => {
    const { rpc, proxy } = await behindProxy(chain.url, { perSecond: 60 })
    await Promise.all(Array.from({ length: 62 }, (_, index) => balance(rpc, index)))
    expect(rpc.perSecond()).toBeLessThanOrEqual(60)
    proxy.reset()
    await Promise.all([
      atPriority('history', () => Promise.all([1, 2].map((index) => balance(rpc, index)))),
      Promise.all(Array.from({ length: 40 }, (_, index) => balance(rpc, 100 + index))),
      atPriority('urgent', () => balance(rpc, 0)),
    ])
    const order = proxy.calls.map(({ params }) => Number(params[0]) - 0x1000)
    expect(order.indexOf(0)).toBeLessThan(order.indexOf(110))
    expect(order.indexOf(2)).toBeGreaterThan(order.indexOf(105))
    expect(order.indexOf(2)).toBeLessThan(order.indexOf(139))
  })

  it('holds nothing back from a provider whose quota is spent', LONG, async () => {
    const { rpc } = await behindProxy(chain.url, { rateLimit: { times: Number.POSITIVE_INFINITY } })
    const failures = await Promise.all(
      Array.from({ length: 40 }, (_, index) => failureOf(balance(rpc, index))),
    )
    expect(new Set(failures.map(({ code }) => code))).toEqual(new Set(['NODE_RATE_LIMITED']))
  })

  it('keeps a group in one batch', async () => {
    const { rpc, proxy } = await behindProxy(chain.url)
    const group = {}
    const ask = (index: number) =>
      rpc.request('eth_getBalance', [addressOf(index), 'latest'], wireQuantity, index > 8 ? { group } : {})
    await Promise.all(Array.from({ length: 11 }, (_, index) => ask(index)))
    expect(proxy.batches.toSorted()).toEqual([2, 9])
  })

  it('asks once for an optional method that the node lacks, and always for one that is needed', async () => {
    const { rpc, proxy } = await behindProxy(chain.url, { missingMethods: ['debug_'] })
    for (const isOptional of [true, true, false])
      expect(
        (await failureOf(rpc.request('debug_traceTransaction', [], z.unknown(), { isOptional }))).kind,
      ).toBe('unsupported')
    expect(proxy.calls).toHaveLength(2)
  })
})

describe('reads of one state', () => {
  it('share a call, and each gets its own answers', async () => {
    const { rpc, proxy } = await behindProxy(chain.url)
    for (const index of [1, 2]) await chain.pay(addressOf(index), BigInt(index))
    const head = await readHead(rpc)
    proxy.reset()
    const read = (index: number) => readAll(viewAt(rpc, head), [balanceQuery(ETHER, addressOf(index))])
    expect((await Promise.all([read(1), read(2), read(1)])).map(([one]) => wordOf(one))).toEqual([1n, 2n, 1n])
    expect(proxy.calls).toHaveLength(1)
  })

  it("do not fail for another reader's getters, which burn all the gas", async () => {
    const burner = chain.newAddress()
    await chain.client.setCode({ address: burner, bytecode: '0xfe' })
    await chain.pay(addressOf(3), 3n)
    const rpc = rpcFor({ urls: [chain.url] })
    const head = await readHead(rpc)
    const hostile = Array.from({ length: 80 }, (_, index) => ({
      target: burner,
      data: toHex(index, { size: 4 }),
    }))
    const [failure, [answer]] = await Promise.all([
      failureOf(readAll(viewAt(rpc, head), hostile)),
      readAll(viewAt(rpc, head), [balanceQuery(ETHER, addressOf(3))]),
    ])
    expect([failure.kind, wordOf(answer)]).toEqual(['rejected', 3n])
  })
})

it.each([
  { blocksASecond: 5, seconds: 1, blocks: 300n },
  { blocksASecond: 1, seconds: 2, blocks: 30n },
  { blocksASecond: 1, seconds: 12, blocks: 5n },
])('a minute is $blocks blocks', async ({ blocksASecond, seconds, blocks }) => {
  const own = await startChain()
  const start = (await own.client.getBlock()).timestamp + 100n
  for (let number = 0; number <= 20; number++) {
    await own.client.setNextBlockTimestamp({
      timestamp: start + BigInt(Math.floor(number / blocksASecond) * seconds),
    })
    await own.client.request({ method: 'evm_mine', params: undefined })
  }
  expect(await blocksIn(rpcFor({ urls: [own.url] }), 60).finally(own.stop)).toBe(blocks)
})
