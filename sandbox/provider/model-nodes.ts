import { randomInt } from 'node:crypto'
import type { Faults } from './faults.ts'

/** Base's block time. */
export const BLOCK_MS = 200

/** How far behind any model node's slowest backend is. */
export const MAX_LAG_BLOCKS = 10

const hosted: Faults = {
  delayMs: () => randomInt(50, 151),
  perSecond: 25,
  logRange: { blocks: 500 },
  batchLimit: 10,
  lag: () => randomInt(3),
  oneInFlight: true,
  missingMethods: ['eth_sendRawTransactionSync'],
}

/** The limits of a paid plan and of a free one, as a proxy plays them before an anvil that mines every `BLOCK_MS`. */
export const MODEL_NODES: Readonly<Record<'hosted' | 'free', Readonly<Faults>>> = {
  hosted,
  free: {
    ...hosted,
    perSecond: 12,
    logRange: { blocks: 10, form: 'alchemy' },
    lag: () => randomInt(MAX_LAG_BLOCKS + 1),
    missingMethods: ['eth_sendRawTransactionSync', 'debug_'],
    stateBlocks: 128,
  },
}

/** A model node's name. */
export type ModelNode = keyof typeof MODEL_NODES

/** A model node's main limits, in words. */
export function describeNode(name: ModelNode): string {
  const { perSecond, logRange } = MODEL_NODES[name]
  return `a ${name} plan's limits: ${perSecond} calls a second, logs ${logRange?.blocks} blocks at a time, and backends that lag`
}
