/** @module-tag slow */

import { type Hex, toHex } from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { z } from 'zod'
import { lowerAddress, wireQuantity } from '../../../orchestrator/base/index.ts'
import {
  createRpc,
  type LogFilter,
  type LogPage,
  type Rpc,
  readBlock,
  readReceipt,
  readTransaction,
  receiptSchema,
  scanLogs,
  secondsPerBlock,
} from '../../../orchestrator/chain/index.ts'
import { authorityOf } from '../../../orchestrator/chain/transactions.ts'
import { ANVIL_KEYS, type Anvil, startAnvil } from '../../../sandbox/anvil.ts'
import type { Call, Faults } from '../../../sandbox/provider/faults.ts'
import { behindProxy, failureOf } from './rig.ts'

const EMITTER = toHex(0xe117, { size: 20 })
const HEAD = 40n
const EMITTED = [1n, 10n, 11n, 25n, HEAD]
const sender = privateKeyToAccount(ANVIL_KEYS[0])
const authority = privateKeyToAccount(ANVIL_KEYS[1])
const anyObject = z.record(z.string(), z.unknown())

let anvil: Anvil
let direct: Rpc
/** The last transaction, which also carries a delegation. */
let hash: Hex

beforeAll(async () => {
  anvil = await startAnvil()
  direct = createRpc({ urls: [anvil.url], chainId: 84532 })
  // Logs an empty event.
  await direct.request('anvil_setCode', [EMITTER, '0x5f5fa0'], z.unknown())
  const tuple = await authority.signAuthorization({ chainId: 84532, address: EMITTER, nonce: 0 })
  for (const [nonce, block] of EMITTED.entries()) {
    await direct.request('anvil_mine', [toHex(block - (EMITTED[nonce - 1] ?? 0n) - 1n)], z.unknown())
    const fields = { chainId: 84532, to: EMITTER, nonce, gas: 100_000n, maxFeePerGas: 10n ** 10n }
    const signed = await sender.signTransaction(
      block === HEAD ? { ...fields, authorizationList: [tuple] } : fields,
    )
    hash = (await direct.request('eth_sendRawTransactionSync', [signed], receiptSchema))?.hash as Hex
  }
})
afterAll(() => {
  direct.close()
  return anvil.stop()
})

/** Scans, and checks that the pages cover the range with no gap or overlap. */
async function scan(rpc: Rpc, changes: Partial<LogFilter> = {}): Promise<bigint[]> {
  const filter = { address: [EMITTER], topics: [], fromBlock: 1n, toBlock: HEAD, ...changes }
  const pages: LogPage[] = []
  for await (const page of scanLogs(rpc, filter)) pages.push(page)
  const ends = [filter.fromBlock, ...pages.map((page) => page.toBlock + 1n)]
  expect([...pages.map((page) => page.fromBlock), filter.toBlock + 1n]).toEqual(ends)
  return pages.flatMap((page) => page.logs.map((log) => log.blockNumber))
}

function spanOf({ method, params }: Call): number {
  if (method !== 'eth_getLogs') return 0
  const { fromBlock, toBlock } = params[0] as { fromBlock: Hex; toBlock: Hex }
  return Number(toBlock) - Number(fromBlock) + 1
}

const refusingOver = (blocks: number, code: number, message: string): Faults => ({
  intercept: (call) => (spanOf(call) > blocks ? { error: { code, message } } : undefined),
})

describe('scanLogs', () => {
  it.each<[string, Faults, number[]]>([
    ['no limit', {}, [40]],
    ["Base's limit", { logRange: { blocks: 15 } }, [15, 15, 10]],
    ["Alchemy's limit", { logRange: { blocks: 10, form: 'alchemy' }, batchLimit: 0 }, [10, 10, 10, 10]],
    ['an unstated limit', refusingOver(12, -32602, 'block range too wide'), [10, 10, 10, 10]],
    ['a limit of one block', { logRange: { blocks: 1 }, rateLimit: { times: 3 } }, Array(40).fill(1)],
  ])('finds every log under %s, and remembers it', async (_, faults, spans) => {
    const { rpc, proxy } = await behindProxy(anvil.url, faults)
    expect(await scan(rpc)).toEqual(EMITTED)
    proxy.reset()
    expect(await scan(rpc)).toEqual(EMITTED)
    expect(proxy.calls.map(spanOf).filter(Boolean).sort()).toEqual(spans.sort())
  })

  it('narrows for a crowded range without remembering it', async () => {
    const { rpc, proxy } = await behindProxy(
      anvil.url,
      refusingOver(6, -32005, 'query returned more than 10000 results'),
    )
    expect(await scan(rpc)).toEqual(EMITTED)
    proxy.faults = {}
    proxy.reset()
    await scan(rpc)
    expect(proxy.calls.map(spanOf)).toEqual([0, 40])
  })

  it('gives up when one block is too much', async () => {
    const { rpc } = await behindProxy(anvil.url, refusingOver(0, -32020, 'backend response too large'))
    expect((await failureOf(scan(rpc))).kind).toBe('too-large')
  })

  it('spends 24 calls on 10,000 blocks at a limit of 500', async () => {
    const { rpc, proxy } = await behindProxy(anvil.url, {
      logRange: { blocks: 500 },
      // Stands in for 9,960 more blocks, all empty.
      intercept: (call) => {
        if (!spanOf(call) && !(Number(call.params[0]) > HEAD)) return undefined
        if (!spanOf(call)) return { result: { number: call.params[0] } }
        return Number((call.params[0] as { fromBlock: Hex }).fromBlock) > HEAD ? { result: [] } : undefined
      },
    })
    await secondsPerBlock(rpc)
    proxy.reset()
    expect(await scan(rpc, { toBlock: 10_000n })).toEqual(EMITTED)
    expect(proxy.calls).toHaveLength(24)
  })

  it.each([HEAD, 10n])('does not believe a lagging node (ranges of %i)', async (blocks) => {
    const { rpc, proxy } = await behindProxy(anvil.url, { logRange: { blocks: Number(blocks) } })
    let behind = 2
    // Behind a load balancer: the batches that ask for the last block's logs reach a node without it.
    proxy.faults.lag = () => {
      const asksForLast = (seen: Call): boolean => JSON.stringify(seen).includes(`"toBlock":"${toHex(HEAD)}"`)
      const batch = proxy.calls.slice(-(proxy.batches.at(-1) ?? 0))
      if (behind === 0 || !batch.some((seen) => asksForLast(seen) && spanOf(seen) <= blocks)) return 0
      behind--
      return 1
    }
    expect(await scan(rpc)).toEqual(EMITTED)
    expect(behind).toBe(0)
  })

  it('takes an empty list of addresses to match nothing', async () => {
    expect(await scan(direct, { address: [] })).toEqual([])
  })

  it('refuses logs from outside the range', async () => {
    const all = { method: 'eth_getLogs', params: [{ fromBlock: '0x0' }] }
    const { rpc } = await behindProxy(anvil.url, {
      intercept: (call, forward) => forward(spanOf(call) ? all : call),
    })
    expect((await failureOf(scan(rpc, { toBlock: 5n }))).kind).toBe('malformed')
  })
})

describe('receipts', () => {
  it('states the fee that the sender paid', async () => {
    const balanceAt = (block: bigint): Promise<bigint> =>
      direct.request('eth_getBalance', [sender.address, toHex(block)], wireQuantity)
    expect(await readReceipt(direct, hash)).toMatchObject({
      status: 'success',
      blockNumber: HEAD,
      fee: (await balanceAt(HEAD - 1n)) - (await balanceAt(HEAD)),
      logs: [{ address: EMITTER, topics: [], data: '0x' }],
    })
  })

  it('adds the L1 and operator fees, and needs a price and a status', async () => {
    const raw = await direct.request('eth_getTransactionReceipt', [hash], anyObject)
    const base = { ...raw, gasUsed: toHex(1000), effectiveGasPrice: '0x2', l1Fee: toHex(50) }
    const isthmus = { ...base, operatorFeeScalar: toHex(3000), operatorFeeConstant: '0x7' }
    const deposit = { ...raw, type: '0x7e', effectiveGasPrice: undefined }
    const fees = [base, isthmus, { ...isthmus, daFootprintGasScalar: '0x190' }, deposit].map(
      (receipt) => receiptSchema.parse(receipt)?.fee,
    )
    expect(fees).toEqual([2050n, 2060n, 300_002_057n, 0n])
    expect(receiptSchema.safeParse({ ...raw, effectiveGasPrice: undefined }).success).toBe(false)
    expect(receiptSchema.safeParse({ ...raw, status: undefined }).success).toBe(false)
  })

  it.each<Faults>([{ preconfirmed: true }, { lag: 1 }])('has none yet under %o', async (faults) => {
    const { rpc } = await behindProxy(anvil.url, faults)
    expect(await readReceipt(rpc, hash)).toBeUndefined()
  })

  it("refuses another transaction's receipt", async () => {
    const { rpc } = await behindProxy(anvil.url, {
      intercept: (call, forward) => forward({ ...call, params: [hash] }),
    })
    expect((await failureOf(readReceipt(rpc, toHex(1, { size: 32 })))).kind).toBe('malformed')
  })
})

describe('transactions', () => {
  it('recovers the authority of a tuple, unless the chain would skip it', async () => {
    const transaction = await readTransaction(direct, hash)
    expect(transaction).toMatchObject({
      type: 4,
      from: lowerAddress(sender.address),
      nonce: 4,
      blockNumber: HEAD,
    })
    const tuple = transaction?.authorizations[0] ?? expect.unreachable()
    expect(await authorityOf(tuple)).toBe(lowerAddress(authority.address))
    const order = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n
    const mirrored = { s: toHex(order - BigInt(tuple.s)), yParity: 1 - tuple.yParity }
    for (const flaw of [mirrored, { yParity: 27 }, { r: toHex(0, { size: 32 }) }, { chainId: 2 ** 200 }]) {
      expect(await authorityOf({ ...tuple, ...flaw })).toBeUndefined()
    }
    expect(await readTransaction(direct, toHex(1, { size: 32 }))).toBeUndefined()
  })

  it('waits for a block, and reads deposits and unknown types in it', async () => {
    const { rpc, proxy } = await behindProxy(anvil.url)
    const odd = ['0x7e', '0x7b'].map((type) => ({ type, hash, from: EMITTER }))
    proxy.faults.intercept = async (_, forward) => {
      if (proxy.calls.length === 1) return { result: null }
      const block = (await forward()).result as { transactions: unknown[] }
      return { result: { ...block, transactions: [...odd, ...block.transactions] } }
    }
    expect((await readBlock(rpc, HEAD)).transactions.map(({ type }) => type)).toEqual([0x7e, 0x7b, 4])
  })
})
