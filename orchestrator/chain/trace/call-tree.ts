import { z } from 'zod'
import { wireAddress, wireBytes, wireQuantity, wireWord } from '../../base/index.ts'
import { ETHER } from '../../model/index.ts'
import { assertWithinLimit, type CallTrace } from './trace.ts'

/** A log as tracers give it. */
export const traceLogSchema = z.object({
  address: wireAddress,
  topics: z
    .array(wireWord)
    .nullish()
    .transform((topics) => topics ?? []),
  data: wireBytes.nullish().transform((data) => data ?? '0x'),
})

/** One frame of `callTracer`'s answer. Children are parsed as they are reached, so depth costs no stack. */
export const frameSchema = z.object({
  type: z.enum(['CALL', 'STATICCALL', 'DELEGATECALL', 'CALLCODE', 'CREATE', 'CREATE2', 'SELFDESTRUCT']),
  from: wireAddress,
  to: wireAddress.nullish(),
  value: wireQuantity.nullish(),
  gasUsed: wireQuantity,
  input: wireBytes.nullish(),
  output: wireBytes.nullish(),
  error: z.string().nullish(),
  calls: z.array(z.unknown()).nullish(),
  logs: z.array(z.unknown()).nullish(),
})

// The other types show a value that moves nothing.
const MOVES_VALUE = ['CALL', 'CREATE', 'CREATE2', 'SELFDESTRUCT']

/** Flattens a call tree. A failed frame still shows its value and children, so its whole subtree is skipped. */
export function readCallTree(root: z.output<typeof frameSchema>): CallTrace {
  const trace: CallTrace = {
    output: root.output ?? '0x',
    gasUsed: root.gasUsed,
    logs: [],
    moves: [],
    frames: [],
  }
  if (root.error) return { ...trace, revert: { data: trace.output, error: root.error } }
  const waiting = [root]
  let seen = 1
  for (let frame = waiting.pop(); frame; frame = waiting.pop()) {
    if (frame.error) continue
    const { type, from, to, value, input } = frame
    const [calls, logs] = [frame.calls ?? [], frame.logs ?? []]
    seen += calls.length
    assertWithinLimit('call frames', seen)
    assertWithinLimit('logs', trace.logs.length + logs.length)
    if (to && value && MOVES_VALUE.includes(type)) trace.moves.push({ asset: ETHER, from, to, amount: value })
    if (to && type === 'CALL') trace.frames.push({ from, to, input: input ?? '0x' })
    trace.logs.push(...logs.map((log) => traceLogSchema.parse(log)))
    waiting.push(...calls.map((call) => frameSchema.parse(call)).reverse())
  }
  return trace
}
