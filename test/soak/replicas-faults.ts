import { setTimeout as sleep } from 'node:timers/promises'
import type { Address } from 'viem'
import { ahead, createQueue } from '../../orchestrator/base/index.ts'
import { createRpc } from '../../orchestrator/chain/index.ts'
import { createCheats } from '../../sandbox/cheats.ts'
import { BLOCK_MS, MODEL_NODES, type ModelNode } from '../../sandbox/provider/model-nodes.ts'
import { fundStranger } from '../../sandbox/provider/model-rig.ts'
import type { RpcProxy } from '../../sandbox/provider/proxy.ts'
import type { TestChain } from '../support/chain.ts'
import type { TestPostgres } from '../support/postgres.ts'
import type { Random } from './crash-round.ts'
import type { Fleet } from './replicas-fleet.ts'

/** How many replicas run. */
export const REPLICAS = 4
/** The one that is never killed, so that its memory can be followed through the whole run. */
export const SPARED = 0

const SLOW_BLOCK_MS = 1_000

/** Mines blocks, and replaces the newest few with empty ones when asked. */
export type Miner = { blocksPerSecond: number; reorg(depth: number): Promise<void>; stop(): Promise<void> }

/**
 * A real node goes from one head to the next at an instant. Anvil can answer a call at one block
 * from the state of the next, so the proxy's calls are held while its head changes. With `model`, the
 * proxy has that node's limits, blocks come at Base's pace, and a stranger pays the token in each.
 */
export async function startMiner(
  { client, url }: TestChain,
  proxy: RpcProxy,
  model?: { node: ModelNode; token: Address },
): Promise<Miner> {
  const rpc = createRpc({ urls: [url] })
  const transfer = model && (await fundStranger(createCheats(rpc), model.token))
  if (model) Object.assign(proxy.faults, MODEL_NODES[model.node])
  const inTurn = createQueue()
  const inFlight = new Set<Promise<unknown>>()
  let change: Promise<unknown> | undefined
  proxy.faults.intercept = async (_, forward) => {
    while (change) await change
    const reply = forward()
    inFlight.add(reply)
    return reply.finally(() => inFlight.delete(reply))
  }
  // A send that waits inside the node for its block would hold that block up.
  proxy.faults.missingMethods = ['eth_sendRawTransactionSync']
  const alone = (work: () => Promise<unknown>): Promise<void> =>
    inTurn(async () => {
      change = Promise.allSettled(inFlight).then(work)
      await change
      change = undefined
    })

  const blockMs = model ? BLOCK_MS : SLOW_BLOCK_MS
  await client.setAutomine(false)
  let isStopped = false
  async function mine(): Promise<void> {
    while (!isStopped) {
      const due = sleep(blockMs)
      await alone(async () => {
        await transfer?.()
        await client.mine({ blocks: 1 })
      })
      await due
    }
  }
  const mining = ahead(mine())
  return {
    blocksPerSecond: 1000 / blockMs,
    reorg: (depth) => alone(() => client.request({ method: 'anvil_reorg', params: [depth, []] } as never)),
    stop() {
      isStopped = true
      return mining.finally(rpc.close)
    },
  }
}

type World = { miner: Miner; postgres: TestPostgres; proxy: RpcProxy; fleet: Fleet; random: Random }

/** The faults, by name. Each has mended itself when it resolves. */
export function createFaults(world: World): Record<string, () => Promise<void>> {
  const { miner, postgres, proxy, fleet, random } = world
  return {
    async kill() {
      const leader = fleet.leader()
      const slot = leader > SPARED ? leader : 1 + random(REPLICAS - 1)
      await fleet.kill(slot)
      await sleep(random(1_000))
      await fleet.start(slot)
    },
    restart: () => postgres.restart(random(2_000)),
    reorg: () => miner.reorg((1 + random(3)) * miner.blocksPerSecond),
    async lag() {
      const usual = proxy.faults.lag
      proxy.faults.lag = (1 + random(8)) * miner.blocksPerSecond
      await sleep(1_000 + random(2_000))
      proxy.faults.lag = usual
    },
    async rateLimit() {
      proxy.faults.rateLimit = { times: 20 + random(100), status: random(2) === 0 ? 200 : 429 }
      await sleep(2_000)
      proxy.faults.rateLimit = undefined
    },
  }
}
