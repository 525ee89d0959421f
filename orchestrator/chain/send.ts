import type { Hex } from 'viem'
import { z } from 'zod'
import type { Rpc } from './rpc/rpc.ts'

/** How long each URL has to take a transaction. It outlasts the sends that wait for a receipt, which may hold every connection. */
const WAIT_MS = 3_000
const SLOW_MS = 2_500
/** More URLs than this share a request's full time. */
const MOST_URLS = 5

const slowNodes = new WeakSet<Rpc>()

/**
 * Broadcasts signed bytes. One that hangs holds up every later nonce, so it is given up early, to be sent again.
 * A node that was slow to answer the last one gets a request's full time.
 */
export async function sendSigned(rpc: Rpc, signed: Hex): Promise<void> {
  const startedAt = performance.now()
  const timeoutMs = slowNodes.has(rpc) ? undefined : WAIT_MS * Math.min(rpc.origins.length, MOST_URLS)
  try {
    await rpc.request('eth_sendRawTransaction', [signed], z.unknown(), { timeoutMs })
  } finally {
    if (performance.now() - startedAt < SLOW_MS) slowNodes.delete(rpc)
    else slowNodes.add(rpc)
  }
}
