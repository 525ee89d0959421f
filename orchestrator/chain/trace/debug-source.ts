import type { z } from 'zod'
import { Refusal } from '../../model/index.ts'
import { untilProven } from '../block-proof.ts'
import { toRpcCall } from '../fees.ts'
import { type StateOverrides, viewAt } from '../reader.ts'
import type { Rpc } from '../rpc/rpc.ts'
import { frameSchema, readCallTree } from './call-tree.ts'
import { assertStartsFrom, movesAgree } from './proof.ts'
import { applyDiff, changeTo, stateDiffSchema } from './state-diff.ts'
import { nextBlock, readingBlock, type Trace, type TraceRequest } from './trace.ts'

/** Forecasts with `debug_traceCall`: a call tree and a state diff for each step, chained through overrides. */
export async function traceWithDebug(rpc: Rpc, { from, head, steps }: TraceRequest): Promise<Trace> {
  const blockOverrides = await nextBlock(rpc, head)
  const reading = readingBlock(blockOverrides)
  const proofs: (() => Promise<void>)[] = []
  const trace: Trace = {
    source: 'debug_traceCall',
    steps: [],
    views: [viewAt(rpc, head, {}, reading)],
  }
  let stateOverrides: StateOverrides = {}
  for (const { call, terms } of steps) {
    const run = <T>(tracer: string, tracerConfig: object, schema: z.ZodType<T>): Promise<T> => {
      const options = { tracer, tracerConfig, stateOverrides, blockOverrides }
      const params = [toRpcCall(from, call, terms), { blockHash: head.hash }, options]
      // Alone, since some providers refuse a whole batch for one method that they lack.
      return rpc.request('debug_traceCall', params, schema, { alone: true })
    }
    const { step, diff } = await untilProven(rpc, head.number, async () => {
      const [root, diff] = await Promise.all([
        run('callTracer', { withLog: true }, frameSchema),
        run('prestateTracer', { diffMode: true }, stateDiffSchema),
      ])
      const step = readCallTree(root)
      if (root.from !== from || root.to !== call.to || !(step.revert || diff.post[from]))
        throw new Refusal(
          'NODE_MALFORMED',
          'the node answered with the trace of some other call, or an empty one',
        )
      return movesAgree(from, head, step, diff) ? { step, diff } : undefined
    })
    trace.steps.push({ ...step, walletChange: changeTo(diff, from) })
    if (step.revert) break
    const before = stateOverrides
    let proof: Promise<void> | undefined
    // The proof is sent with the first read that depends on the diff, and so costs no round trip.
    proofs.push(() => (proof ??= assertStartsFrom(rpc, head, before, diff)))
    stateOverrides = applyDiff(before, diff)
    const [view, restsOn] = [viewAt(rpc, head, stateOverrides, reading), [...proofs]]
    trace.views.push(async (at, data) => {
      const [answer] = await Promise.all([view(at, data), ...restsOn.map((prove) => prove())])
      return answer
    })
  }
  return trace
}
