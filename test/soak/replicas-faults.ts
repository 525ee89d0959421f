import { setTimeout as sleep } from 'node:timers/promises'
import type { TestChain } from '../support/chain.ts'
import type { TestPostgres } from '../support/postgres.ts'
import type { RpcProxy } from '../support/proxy.ts'
import type { Random } from './crash-round.ts'
import type { Fleet } from './replicas-fleet.ts'

/** How many replicas run. */
export const REPLICAS = 4
/** The one that is never killed, so that its memory can be followed through the whole run. */
export const SPARED = 0

type World = { chain: TestChain; postgres: TestPostgres; proxy: RpcProxy; fleet: Fleet; random: Random }

/** The faults, by name. Each has mended itself when it resolves. */
export function createFaults({
  chain,
  postgres,
  proxy,
  fleet,
  random,
}: World): Record<string, () => Promise<void>> {
  // A real node changes branch at one instant. Anvil does not, so calls are held while it does.
  let reorg: Promise<unknown> | undefined
  const inFlight = new Set<Promise<unknown>>()
  proxy.faults.intercept = async (_, forward) => {
    while (reorg) await reorg
    const reply = forward()
    inFlight.add(reply)
    return reply.finally(() => inFlight.delete(reply))
  }
  // Waiting for a receipt inside the node would hold a reorg up.
  proxy.faults.missingMethods = ['eth_sendRawTransactionSync']

  async function changeBranch(): Promise<void> {
    await Promise.allSettled(inFlight)
    await chain.client.setIntervalMining({ interval: 0 })
    await chain.client.request({ method: 'anvil_reorg', params: [1 + random(3), []] } as never)
    await chain.client.setIntervalMining({ interval: 1 })
  }

  return {
    async kill() {
      const leader = fleet.leader()
      const slot = leader > SPARED ? leader : 1 + random(REPLICAS - 1)
      await fleet.kill(slot)
      await sleep(random(1_000))
      await fleet.start(slot)
    },
    restart: () => postgres.restart(random(2_000)),
    async reorg() {
      reorg = changeBranch()
      await reorg
      reorg = undefined
    },
    async lag() {
      proxy.faults.lag = 1 + random(8)
      await sleep(1_000 + random(2_000))
      proxy.faults.lag = undefined
    },
    async rateLimit() {
      proxy.faults.rateLimit = { times: 20 + random(100), status: random(2) === 0 ? 200 : 429 }
      await sleep(2_000)
      proxy.faults.rateLimit = undefined
    },
  }
}
