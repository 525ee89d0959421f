import { type Address, maxUint128, toHex } from 'viem'
import { z } from 'zod'
import { Refusal } from '../base/errors.ts'
import { wireBytes, wireQuantity } from '../base/wire.ts'
import { toRpcCall } from '../chain/fees.ts'
import { READ_GAS, type StateView, viewAt, withReader } from '../chain/reader.ts'
import type { Rpc } from '../chain/rpc.ts'
import { transfersIn } from '../chain/token-events.ts'
import { ETHER, NATIVE } from '../intent/assets.ts'
import type { Call } from '../intent/call.ts'
import { traceLogSchema } from './call-tree.ts'
import { assertWithinLimit, type CallTrace, nextBlock, type Trace, type TraceRequest } from './trace.ts'

/** Sends the reads, so that they use neither the wallet's nonce nor its balance. */
const OBSERVER: Address = '0x000000000000000000000000000000001e7e710d'

const resultSchema = z.object({
  status: wireQuantity,
  returnData: wireBytes,
  gasUsed: wireQuantity,
  logs: z.array(z.unknown()).nullish(),
  error: z.object({ message: z.string(), data: wireBytes.nullish().catch(undefined) }).nullish(),
})

/** `eth_simulateV1`'s answer, as the results of all its calls in order. */
export const simulationSchema = z
  .array(z.object({ calls: z.array(resultSchema) }))
  .transform((blocks) => blocks.flatMap(({ calls }) => calls))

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
  const blockOverrides = nextBlock(head)
  // Every state is read at this one time, so that interest on a balance is not taken for an effect.
  const readingBlock = {
    ...blockOverrides,
    number: toHex(head.number + 2n),
    time: toHex(Number(blockOverrides.time) + 1),
  }
  const calls = steps.map(({ call, terms }) => toRpcCall(from, call, terms))
  const { maxFeePerGas = 0n, maxPriorityFeePerGas = 0n } = steps[0]?.terms ?? {}
  // Without validation a node zeroes the base fee, which a contract can see.
  const validation = maxFeePerGas > 0n

  const simulate = async (
    blockStateCalls: { calls: unknown[]; [overrides: string]: unknown }[],
  ): Promise<Result[]> => {
    const params = [{ blockStateCalls, validation, traceTransfers: true }, toHex(head.number)]
    const results = await rpc.request('eth_simulateV1', params, simulationSchema, { alone: true })
    if (results.length === blockStateCalls.flatMap((block) => block.calls).length) return results
    throw new Refusal('NODE_MALFORMED', 'the node left calls out of its simulation')
  }

  const viewAfter =
    (count: number): StateView =>
    async (at, data) => {
      const read = toRpcCall(
        OBSERVER,
        { to: at, data },
        { gas: READ_GAS, maxFeePerGas, maxPriorityFeePerGas },
      )
      const stateOverrides = withReader(at, { [OBSERVER]: { balance: toHex(maxUint128) } })
      // Overrides wait for a block of their own, or the steps could see them and behave for the read alone.
      const results = await simulate([
        { blockOverrides, calls: calls.slice(0, count) },
        { blockOverrides: readingBlock, stateOverrides, calls: [read] },
      ])
      if (results.every(({ status }) => status === 1n)) return results.at(-1)?.returnData ?? '0x'
      throw new Refusal('CHECK_FAILED', 'the state after the call could not be read', { retryable: true })
    }

  const trace: Trace = {
    source: 'eth_simulateV1',
    steps: [],
    views: [viewAt(rpc, head.number, {}, readingBlock)],
  }
  const all = { blockOverrides, calls }
  for (const [index, result] of (await simulate([all])).entries()) {
    const step = readSimulatedCall(from, steps[index]?.call as Call, result)
    trace.steps.push(step)
    if (step.revert) break
    trace.views.push(viewAfter(index + 1))
  }
  return trace
}
