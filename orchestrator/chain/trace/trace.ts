import { type Address, type Hex, toHex } from 'viem'
import { type Call, Refusal, type Terms } from '../../model/index.ts'
import type { EventLog, Transfer } from '../../protocols/index.ts'
import { secondsPerBlock } from '../block-time.ts'
import { clockNear, type Head } from '../head.ts'
import type { StateView } from '../reader.ts'
import type { Rpc } from '../rpc/rpc.ts'

/** The node method that a forecast came from. */
export type TraceSource = 'debug_traceCall' | 'eth_simulateV1'

/** Calls to trace one after another, each with the terms that would be signed. */
export type TraceRequest = { from: Address; head: Head; steps: readonly { call: Call; terms: Terms }[] }

/** What one call did, with everything from reverted inner calls left out. */
export type CallTrace = {
  /** Set if the call itself failed. */
  revert?: { data?: Hex; error: string }
  output: Hex
  gasUsed: bigint
  logs: EventLog[]
  /** Movements of the native coin. */
  moves: Transfer[]
  /** Calls that may change state, as far as the source shows them. */
  frames: { from: Address; to: Address; input: Hex }[]
  walletChange?: 'code' | 'storage'
}

/** A forecast. It ends at the first step that reverts. `views[n]` is the state after `n` steps. */
export type Trace = { source: TraceSource; steps: CallTrace[]; views: StateView[] }

const LIMITS = { 'call frames': 5_000, logs: 2_000, contracts: 200, 'balances and approvals': 2_000 }

/** Refuses a trace that holds more of something than the gate will examine. */
export function assertWithinLimit(what: keyof typeof LIMITS, count: number): void {
  if (count <= LIMITS[what]) return
  throw new Refusal(
    'TRACE_TOO_LARGE',
    `the call involves more than ${LIMITS[what]} ${what}, too many to verify`,
    {
      hint: 'Split the action into smaller ones.',
    },
  )
}

/** The next block's fields, so that a contract sees nothing that a real transaction would not show it. */
export async function nextBlock(rpc: Rpc, head: Head): Promise<Record<string, Hex>> {
  // A simulation's block must be later than its parent, though Base's share a second.
  const due = Number(head.timestamp) + Math.max(1, Math.round(await secondsPerBlock(rpc)))
  return {
    number: toHex(head.number + 1n),
    time: toHex(Math.max(clockNear(head.timestamp), due)),
    feeRecipient: head.miner,
    prevRandao: head.mixHash,
    baseFeePerGas: toHex(head.baseFeePerGas),
  }
}

/** The block after `next`. Every state is read in it, so that interest on a balance is not taken for an effect. */
export function readingBlock(next: Record<string, Hex>): Record<string, Hex> {
  return { ...next, number: toHex(Number(next.number) + 1), time: toHex(Number(next.time) + 1) }
}
