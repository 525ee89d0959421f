import { Refusal } from '../../model/index.ts'
import { RpcError } from '../rpc/error.ts'
import { ASK_AGAIN_MS, type Rpc } from '../rpc/rpc.ts'
import { traceWithDebug } from './debug-source.ts'
import { traceWithSimulate } from './simulate-source.ts'
import type { Trace, TraceRequest } from './trace.ts'

/** Forecasts calls with the best source that a node offers. */
export type Tracer = (request: TraceRequest) => Promise<Trace>

const isUnsupported = (error: unknown): boolean => error instanceof RpcError && error.kind === 'unsupported'

/** Prefers `debug_traceCall`, falls back to `eth_simulateV1`, and refuses with neither. */
export function createTracer(rpc: Rpc): Tracer {
  let lacksDebugUntil = 0
  return async (request) => {
    if (Date.now() >= lacksDebugUntil) {
      try {
        return await traceWithDebug(rpc, request)
      } catch (error) {
        if (!isUnsupported(error)) throw error
      }
    }
    try {
      const trace = await traceWithSimulate(rpc, request)
      if (Date.now() >= lacksDebugUntil) lacksDebugUntil = Date.now() + ASK_AGAIN_MS
      return trace
    } catch (error) {
      if (!isUnsupported(error)) throw error
      lacksDebugUntil = 0
      throw new Refusal(
        'NO_TRACE_SOURCE',
        `the node at ${rpc.origin} offers neither debug_traceCall nor eth_simulateV1`,
        {
          hint: 'Point rpcUrl at a node that offers one of them: with neither, no effect can be verified.',
        },
      )
    }
  }
}
