import { setTimeout as sleep } from 'node:timers/promises'
import type { Hex } from 'viem'
import { z } from 'zod'
import { type Receipt, type Rpc, RpcError, readReceipt, receiptSchema } from '../../chain/index.ts'
import type { Attempt } from '../../model/index.ts'
import { createReceiptPause } from './receipt-pause.ts'

/** How long a send waits for its receipt, where the node can answer with one. */
const SYNC_WAIT_MS = 2_500
/** How long a plain send waits for a prompt node. It outlasts the sends above, which may hold every connection. */
const PLAIN_WAIT_MS = 3_000

/** Sends signed bytes, and gives their receipt if that comes quickly. */
export type Broadcast = (attempt: Attempt) => Promise<Receipt | undefined>

/** Sends synchronously until the node shows that it cannot, and from then on pauses before the look. */
export function createBroadcast(rpc: Rpc): Broadcast {
  const pause = createReceiptPause()
  let lacksSyncSend = false
  let isPrompt = true

  /** One that hangs holds up every later nonce, so it is given up early. A slow node gets a request's full time. */
  async function sendPlain(payload: string): Promise<void> {
    const startedAt = performance.now()
    const options = { timeoutMs: isPrompt ? PLAIN_WAIT_MS : undefined }
    try {
      await rpc.request('eth_sendRawTransaction', [payload], z.unknown(), options)
    } finally {
      isPrompt = performance.now() - startedAt < SYNC_WAIT_MS
    }
  }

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
    await sendPlain(payload)
    if (!lacksSyncSend) return readReceipt(rpc, id as Hex)
    const pausedMs = pause.ms
    if (pausedMs > 0) await sleep(pausedMs)
    const receipt = await readReceipt(rpc, id as Hex)
    pause.learn(pausedMs, receipt !== undefined)
    return receipt
  }
}
