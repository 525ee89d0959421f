import { setTimeout as sleep } from 'node:timers/promises'
import { ahead } from '../../base/index.ts'
import { findWalletState } from '../../ledger/index.ts'
import { Refusal } from '../../model/index.ts'
import { CATCH_UP_MS, readHeadAfterAdmin } from './admin-head.ts'
import type { Gate } from './gate.ts'
import { observe, type Standing } from './observe.ts'

/** Observes the chain at a block that includes all that this store has seen land, on a node that lags now and then too. */
export async function observeCurrent(gate: Gate): Promise<Standing> {
  const deadline = Date.now() + CATCH_UP_MS
  for (; ; await sleep(100)) {
    const state = await gate.ledger.read(findWalletState)
    try {
      return await observe(gate, ahead(readHeadAfterAdmin(gate, state?.settledBlock)))
    } catch (error) {
      const isStale = error instanceof Refusal && error.code === 'STALE_SNAPSHOT'
      if (!isStale || Date.now() >= deadline) throw error
    }
  }
}
