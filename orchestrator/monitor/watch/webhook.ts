import { createHmac } from 'node:crypto'
import { z } from 'zod'
import type { Entry } from '../../audit/index.ts'
import type { Gate } from '../../gate/index.ts'
import { defineNote, trailPages } from '../../ledger/index.ts'
import type { EntryType } from '../../model/index.ts'

const TYPES: readonly EntryType[] = ['watch', 'reconciliation', 'registry', 'freeze', 'decision']
const TIMEOUT_MS = 5_000
/** The most requests in one call, so that a long backlog holds nobody up. */
const MAX_DELIVERIES = 200

/** Where events go, and the secret that signs them. */
export type Webhook = { url: string; secret: string }

/** How a flush ended. After a `problem`, the next flush starts with the entry that failed. */
export type Delivery = { delivered: number; problem?: string }

const cursorNote = defineNote('webhook-cursor', z.int())
const heldSchema = z.object({ status: z.literal('held') })

/** Gives what went wrong, if anything did. It never repeats the URL, which may hold a token. */
async function post(gate: Gate, { url, secret }: Webhook, entry: Entry): Promise<string | undefined> {
  const body = JSON.stringify({ chainId: gate.chainId, wallet: gate.wallet, entry })
  const timestamp = String(Math.floor(Date.now() / 1000))
  const signature = createHmac('sha256', secret).update(`${timestamp}.${body}`).digest('hex')
  const headers = {
    'content-type': 'application/json',
    'interlock-timestamp': timestamp,
    'interlock-signature': `sha256=${signature}`,
  }
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS)
    const response = await fetch(url, { method: 'POST', body, headers, redirect: 'manual', signal })
    await response.body?.cancel()
    return response.ok ? undefined : `the webhook answered HTTP ${response.status}`
  } catch {
    return `the webhook could not be reached, or did not answer within ${TIMEOUT_MS / 1000} s`
  }
}

/**
 * Posts the trail's events that have not been delivered, in order and at least once. Any process may
 * call it. A receiver that fails is reported, not thrown.
 */
export async function deliverWebhooks(gate: Gate, webhook: Webhook): Promise<Delivery> {
  const { ledger } = gate
  const advance = (seq: number): Promise<void> =>
    ledger.write(async (tx) => cursorNote.save(tx, Math.max(seq, (await cursorNote.read(tx)) ?? -1)))
  let delivered = 0
  for await (const lines of trailPages(ledger, { after: await ledger.read(cursorNote.read), types: TYPES })) {
    const entries: Entry[] = lines.map((line) => JSON.parse(line))
    for (const entry of entries) {
      const isWanted = entry.type !== 'decision' || heldSchema.safeParse(entry.payload).success
      const problem = isWanted ? await post(gate, webhook, entry) : undefined
      if (problem) return { delivered, problem }
      if (isWanted || entry === entries.at(-1)) await advance(entry.seq)
      if (isWanted && ++delivered === MAX_DELIVERIES) return { delivered }
    }
  }
  return { delivered }
}
