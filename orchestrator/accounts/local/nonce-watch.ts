import { setTimeout as sleep } from 'node:timers/promises'
import type { Address } from 'viem'
import { type Rpc, readNonce } from '../../chain/index.ts'

/** The least time between two readings. */
const EVERY_MS = 200

/** The wallet's nonce, for all its waiting steps at the cost of one. */
export type NonceWatch = {
  /** The nonce by a request that leaves after this call. */
  read(wallet: Address): Promise<number>
  /** The nonce as it was last seen. A reorg or a lagging node may since show a lower one. */
  last: number
}

/** Creates one that has seen nothing. */
export function createNonceWatch(rpc: Rpc): NonceWatch {
  let next: Promise<number> | undefined
  let readAt = Number.NEGATIVE_INFINITY
  const watch: NonceWatch = {
    last: 0,
    read(wallet) {
      next ??= sleep(Math.max(0, readAt + EVERY_MS - performance.now())).then(async () => {
        next = undefined
        readAt = performance.now()
        watch.last = await readNonce(rpc, wallet, 'latest')
        return watch.last
      })
      return next
    },
  }
  return watch
}
