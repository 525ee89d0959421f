import { type Address, type Hex, maxUint128, toHex, zeroHash } from 'viem'
import { z } from 'zod'
import { wireBytes, wireQuantity, wireWord } from '../../base/index.ts'
import { type Call, ETHER, NATIVE, Refusal } from '../../model/index.ts'
import { transfersIn } from '../../protocols/index.ts'
import { isFrom, untilProven } from '../block-proof.ts'
import { toRpcCall } from '../fees.ts'
import { balanceQuery } from '../holdings.ts'
import { READ_GAS, READER, readWitnessed, type StateView, viewAt, witnessedCall } from '../reader.ts'
import type { Rpc } from '../rpc/rpc.ts'
import { traceLogSchema } from './call-tree.ts'
import {
  assertWithinLimit,
  type CallTrace,
  nextBlock,
  readingBlock,
  type Trace,
  type TraceRequest,
} from './trace.ts'

/** Sends the reads, so that they use neither the wallet's nonce nor its balance. */
const OBSERVER: Address = '0x000000000000000000000000000000001e7e710d'

const resultSchema = z.object({
  status: wireQuantity,
  returnData: wireBytes,
  gasUsed: wireQuantity,
  logs: z.array(z.unknown()).nullish(),
  error: z.object({ message: z.string(), data: wireBytes.nullish().catch(undefined) }).nullish(),
})

const blocksSchema = z.array(z.object({ parentHash: wireWord.nullish(), calls: z.array(resultSchema) }))

/** `eth_simulateV1`'s answer, as the results of all its calls in order. */
export const simulationSchema = blocksSchema.transform((blocks) => blocks.flatMap(({ calls }) => calls))

type Result = z.output<typeof resultSchema>

/** Reads one simulated call. Native movements come as logs of a made-up address. */
export function readSimulatedCall(from: Address, call: Call, result: Result): CallTrace {
  const { returnData: output, gasUsed, error } = result
  if (result.status !== 1n) {
    const revert = { data: error?.data ?? output, error: error?.message ?? 'execution reverted' }
    return { revert, output, gasUsed, logs: [], moves: [], frames: [] }
  }
  assertWithinLimit('logs', result.logs?.length ?? 0)
  const logs = (result.logs ?? []).map((log) => traceLogSchema.parse(log))
  const moves = logs
    .filter(({ address }) => address === NATIVE)
    .flatMap(transfersIn)
    .map((move) => ({ ...move, asset: ETHER }))
  if (call.value > 0n && !moves.some((move) => move.from === from && move.to === call.to))
    moves.unshift({ asset: ETHER, from, to: call.to, amount: call.value })
  const frames = [{ from, to: call.to, input: call.data }]
  return { output, gasUsed, logs: logs.filter(({ address }) => address !== NATIVE), moves, frames }
}

/** Forecasts with `eth_simulateV1`. A later state is read by running the steps again with a read behind them. */
export async function traceWithSimulate(rpc: Rpc, { from, head, steps }: TraceRequest): Promise<Trace> {
  const blockOverrides = await nextBlock(rpc, head)
  const reading = readingBlock(blockOverrides)
  const calls = steps.map(({ call, terms }) => toRpcCall(from, call, terms))
  const { maxFeePerGas = 0n, maxPriorityFeePerGas = 0n } = steps[0]?.terms ?? {}
  // Without validation a node zeroes the base fee, which a contract can see.
  const validation = maxFeePerGas > 0n

  /** Runs the first `count` steps and then a read, which shows the block that they all ran on. */
  const simulate = (
    count: number,
    at: Address,
    data: () => Hex,
  ): Promise<{ results: Result[]; output: Hex }> => {
    const params = (): unknown[] => {
      const { call, stateOverrides } = witnessedCall(head.number, at, data(), {
        [OBSERVER]: { balance: toHex(maxUint128) },
      })
      const read = toRpcCall(OBSERVER, call, { gas: READ_GAS, maxFeePerGas, maxPriorityFeePerGas })
      // The read's overrides go in a later block. Otherwise a contract could see them, and behave well only while it is watched.
      const blockStateCalls = [
        { blockOverrides, calls: calls.slice(0, count) },
        { blockOverrides: reading, stateOverrides, calls: [read] },
      ]
      return [{ blockStateCalls, validation, traceTransfers: true }, { blockHash: head.hash }]
    }
    return untilProven(rpc, head.number, async () => {
      const blocks = await rpc.request('eth_simulateV1', params, blocksSchema, { alone: true })
      const results = blocks.flatMap((block) => block.calls)
      const last = results.pop()
      if (results.length !== count || !last)
        throw new Refusal('NODE_MALFORMED', 'the node left calls out of its simulation')
      if (last.status !== 1n) throw unreadable()
      const [output, evidence] = readWitnessed(last.returnData)
      // geth and reth build real blocks, which name their parent and record its hash. anvil does neither.
      const parent = blocks[0]?.parentHash ?? zeroHash
      const isProven = parent === zeroHash ? await isFrom(rpc, head, evidence, true) : parent === head.hash
      return isProven ? { results, output } : undefined
    })
  }

  const viewAfter =
    (count: number): StateView =>
    async (at, data) => {
      const { results, output } = await simulate(count, at, data)
      if (results.every(({ status }) => status === 1n)) return output
      throw unreadable()
    }

  const trace: Trace = { source: 'eth_simulateV1', steps: [], views: [viewAt(rpc, head, {}, reading)] }
  const { results } = await simulate(calls.length, READER, () => balanceQuery(ETHER, from).data)
  for (const [index, result] of results.entries()) {
    const step = readSimulatedCall(from, steps[index]?.call as Call, result)
    trace.steps.push(step)
    if (step.revert) break
    trace.views.push(viewAfter(index + 1))
  }
  return trace
}

function unreadable(): Refusal {
  return new Refusal('CHECK_FAILED', 'the state after the call could not be read', { retryable: true })
}
