import { type Hex, toHex } from 'viem'
import type { Call, Reply } from '../../sandbox/provider/faults.ts'
import { type RpcProxy, startProxy } from '../../sandbox/provider/proxy.ts'
import { startChain, type TestChain } from './chain.ts'

const GENESIS = 30_000_000
const STATE_READS = ['eth_call', 'eth_getCode', 'eth_getTransactionCount']

/** A chain as high as Base. Anvil cannot mine that many blocks, so `node` shows its first few as spread over them. */
export type LongChain = { chain: TestChain; node: RpcProxy }

/** Starts one. What `makePast` does lies millions of blocks back, as `node` shows it. */
export async function startLongChain(makePast: (chain: TestChain) => Promise<void>): Promise<LongChain> {
  const chain = await startChain({ args: ['--number', String(GENESIS)] })
  await makePast(chain)
  const lastOld = Number(await chain.client.getBlockNumber({ cacheTime: 0 }))
  await chain.client.mine({ blocks: 1 })
  const stride = Math.floor(GENESIS / (lastOld - GENESIS + 1))
  const shown = (real: number): number => (real > lastOld ? real : (real - GENESIS) * stride)
  const real = (block: unknown): unknown =>
    Number(block) <= lastOld ? toHex(Math.min(lastOld, GENESIS + Math.floor(Number(block) / stride))) : block

  async function intercept(
    { method, params }: Call,
    forward: (call?: Call) => Promise<Reply>,
  ): Promise<Reply | undefined> {
    const [first, second, ...rest] = params
    if (method === 'eth_call' && Number(second) <= lastOld)
      return forward({ method, params: [first, real(second), rest[0], { number: second }] })
    if (STATE_READS.includes(method)) return forward({ method, params: [first, real(second), ...rest] })
    if (method === 'eth_getBlockByNumber' && Number(first) <= lastOld) {
      const { result } = await forward({ method, params: [real(first), second] })
      return { result: { ...(result as object), number: first } }
    }
    if (method === 'eth_getBlockReceipts') return forward({ method, params: [real(first)] })
    if (method !== 'eth_getLogs') return undefined
    const filter = first as { fromBlock: Hex; toBlock: Hex }
    const range = { fromBlock: real(filter.fromBlock), toBlock: real(filter.toBlock) }
    const reply = await forward({ method, params: [{ ...filter, ...range }] })
    const result = (reply.result as { blockNumber: Hex }[] | undefined)
      ?.map((log) => ({ ...log, blockNumber: toHex(shown(Number(log.blockNumber))) }))
      .filter(({ blockNumber }) => Number(blockNumber) >= Number(filter.fromBlock))
    return result ? { result } : reply
  }
  return { chain, node: await startProxy(chain.url, { intercept }) }
}
