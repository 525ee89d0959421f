import { setTimeout as sleep } from 'node:timers/promises'
import type { Hex } from 'viem'
import {
  type Receipt,
  type Rpc,
  RpcError,
  readReceipt,
  receiptSchema,
  sendSigned,
} from '../../chain/index.ts'
import type { Attempt } from '../../model/index.ts'
import { createReceiptPause } from './receipt-pause.ts'

/** How long a send waits for its receipt, where the node can answer with one. */
const SYNC_WAIT_MS = 2_500

/** Sends signed bytes, and gives their receipt if that comes quickly. */
export type Broadcast = (attempt: Attempt) => Promise<Receipt | undefined>

/** Sends synchronously until the node shows that it cannot, and from then on pauses before the look. */
export function createBroadcast(rpc: Rpc): Broadcast {
  const pause = createReceiptPause()
  let lacksSyncSend = false
  return async ({ id, payload, createdAt }) => {
    // Behind a lost nonce, many sends that wait would take all the connections, and keep that one from going again.
    const hasWaited = Date.now() - createdAt > SYNC_WAIT_MS
    if (!lacksSyncSend && !hasWaited) {
      try {
        const options = { retry: false, timeoutMs: SYNC_WAIT_MS }
        return await rpc.request('eth_sendRawTransactionSync', [payload], receiptSchema, options)
      } catch (error) {
        // Whatever went wrong, the same bytes can safely go again by the plain method.
        if (error instanceof RpcError && error.kind === 'unsupported') lacksSyncSend = true
      }
    }
    await sendSigned(rpc, payload as Hex)
    if (!lacksSyncSend) return readReceipt(rpc, id as Hex)
    const pausedMs = pause.ms
    if (pausedMs > 0) await sleep(pausedMs)
    const receipt = await readReceipt(rpc, id as Hex)
    pause.learn(pausedMs, receipt !== undefined)
    return receipt
  }
}
