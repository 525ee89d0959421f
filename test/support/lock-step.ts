import { setTimeout as sleep } from 'node:timers/promises'
import type { RpcProxy } from '../../sandbox/provider/proxy.ts'

/** Turns of the event loop with no new call, after which a caller in this process must be waiting for an answer. */
const QUIET_TURNS = 20

/**
 * Counts the sequential round trips up to and including the first broadcast. The proxy holds back all
 * answers until the caller has nothing more to ask, so the count does not depend on the machine's speed.
 */
export async function tripsToBroadcast(proxy: RpcProxy, work: () => Promise<unknown>): Promise<number> {
  let [trips, isBroadcast] = [0, false]
  let held: Promise<unknown>[] = []
  let released: Promise<void> | undefined

  async function release(): Promise<void> {
    trips++
    for (let seen = 0; seen < held.length; ) {
      seen = held.length
      await Promise.allSettled(held)
      for (let turn = 0; turn < QUIET_TURNS; turn++) await sleep(1)
    }
    held = []
    released = undefined
  }

  proxy.faults.intercept = ({ method }, forward) => {
    if (isBroadcast) return undefined
    isBroadcast = method.startsWith('eth_sendRawTransaction')
    const reply = forward()
    held.push(reply)
    released ??= release()
    return released.then(() => reply)
  }
  await work().finally(() => {
    proxy.faults.intercept = undefined
  })
  if (!isBroadcast) throw new Error('nothing was broadcast')
  return trips
}
