import { max } from '../base/index.ts'
import { lastHead, readHead, readHeader } from './head.ts'
import type { Rpc } from './rpc/rpc.ts'

/** Timestamps are in whole seconds, so it takes this many of Base's blocks to measure one. */
const SAMPLE_BLOCKS = 100n
const FEWEST_BLOCKS = 10n
const FASTEST_SECONDS = 0.1
/** A slower chain mines on demand, or has stalled. */
const SLOWEST_SECONDS = 20
/** Taken for such a chain, and for one that is too young to measure. */
const USUAL_SECONDS = 2
const KEPT_MS = 3_600_000
const GUESS_KEPT_MS = 60_000

type Measure = { until: number; seconds: Promise<number> }

const measures = new WeakMap<Rpc, Measure>()

/** The chain's block time, measured over its newest blocks once an hour. */
export function secondsPerBlock(rpc: Rpc): Promise<number> {
  const known = measures.get(rpc)
  if (known && performance.now() < known.until) return known.seconds
  const measure: Measure = {
    until: performance.now() + GUESS_KEPT_MS,
    seconds: sample(rpc).then(
      (seconds) => {
        if (seconds !== undefined) measure.until += KEPT_MS
        return seconds ?? USUAL_SECONDS
      },
      (error) => {
        measures.delete(rpc)
        throw error
      },
    ),
  }
  measures.set(rpc, measure)
  return measure.seconds
}

async function sample(rpc: Rpc): Promise<number | undefined> {
  const { number, timestamp } = lastHead(rpc) ?? (await readHead(rpc))
  // The first block's time is often made up.
  const first = max(1n, number - SAMPLE_BLOCKS)
  if (number - first < FEWEST_BLOCKS) return undefined
  const seconds = Number(timestamp - (await readHeader(rpc, first)).timestamp) / Number(number - first)
  return seconds > SLOWEST_SECONDS ? undefined : Math.max(seconds, FASTEST_SECONDS)
}

/** How many blocks the chain makes in some time, rounded up. */
export async function blocksIn(rpc: Rpc, seconds: number): Promise<bigint> {
  return BigInt(Math.ceil(seconds / (await secondsPerBlock(rpc))))
}

/** How deep a reorg is allowed for, in seconds of blocks. */
export const REORG_SECONDS = 128
