import { setTimeout as sleep } from 'node:timers/promises'
import type { Hex } from 'viem'
import { z } from 'zod'
import { type Receipt, type Rpc, RpcError, readReceipt, receiptSchema } from '../../chain/index.ts'
import type { Attempt } from '../../model/index.ts'

/** How long a send waits for its receipt, where the node can answer with one. */
const SYNC_WAIT_MS = 2_500
/** The bounds of the pause between a plain send and the first look for its receipt. */
const PAUSE_MS = { first: 200, longest: 1_000 }

/** Sends signed bytes, and gives their receipt if that comes quickly. */
export type Broadcast = (attempt: Attempt) => Promise<Receipt | undefined>

/** Learns whether the node sends synchronously, and else how long a receipt takes, so that one look mostly finds it. */
export function createBroadcast(rpc: Rpc): Broadcast {
  let pauseMs: number | undefined
  return async ({ id, payload }) => {
    if (pauseMs === undefined) {
      try {
        const options = { retry: false, timeoutMs: SYNC_WAIT_MS }
        return await rpc.request('eth_sendRawTransactionSync', [payload], receiptSchema, options)
      } catch (error) {
        // Whatever went wrong, the same bytes can safely go again by the plain method.
        if (error instanceof RpcError && error.kind === 'unsupported') pauseMs ??= PAUSE_MS.first
      }
    }
    await rpc.request('eth_sendRawTransaction', [payload], z.unknown())
    const paused = pauseMs
    if (paused === undefined) return readReceipt(rpc, id as Hex)
    await sleep(paused)
    const receipt = await readReceipt(rpc, id as Hex)
    pauseMs = receipt ? (pauseMs ?? paused) * 0.96 : Math.min(paused * 1.2 + 50, PAUSE_MS.longest)
    return receipt
  }
}
