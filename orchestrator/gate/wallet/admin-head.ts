import { setTimeout as sleep } from 'node:timers/promises'
import { max } from '../../base/index.ts'
import { type Head, readHead } from '../../chain/index.ts'
import { readAdminBlock } from '../../ledger/index.ts'
import type { Gate } from './gate.ts'

/** How long a node is asked again for a block that it has shown. Its backends differ by a few seconds at most. */
export const CATCH_UP_MS = 4_000

/**
 * A head that includes the last admin transaction of this store, and the block `least`. If the node stays behind,
 * its head is given all the same: a freeze must not wait for it.
 */
export async function readHeadAfterAdmin({ rpc, ledger }: Gate, least = 0n): Promise<Head> {
  const wanted = max(least, await ledger.read(readAdminBlock))
  const deadline = Date.now() + CATCH_UP_MS
  for (let pause = 20; ; pause = Math.min(pause * 2, 400)) {
    const head = await readHead(rpc)
    if (head.number >= wanted || Date.now() >= deadline) return head
    await sleep(pause)
  }
}
