import { setTimeout as sleep } from 'node:timers/promises'
import type { Address } from 'viem'
import type { Faults } from '../../sandbox/provider/faults.ts'
import { BLOCK_MS, MODEL_NODES, type ModelNode } from '../../sandbox/provider/model-nodes.ts'
import { type RpcProxy, startProxy } from '../../sandbox/provider/proxy.ts'
import type { TestChain } from './chain.ts'

/** Blocks mined first, so that no backend lags behind what a test has set up. */
const SETTLING_BLOCKS = 12

/** A proxy that passes everything on at once until `start`, so that a workspace is quick to set up behind it. */
export type ModelRig = {
  node: RpcProxy
  /** Mines every 200 ms, with a stranger's transfer of `token` in about every block, and applies the limits. */
  start(limits: ModelNode | Faults, token?: Address): Promise<void>
  /** Goes back to mining on demand, with no limits. */
  stop(): Promise<void>
  close(): Promise<void>
}

/** Puts a model node before a chain. */
export async function openModelNode(chain: TestChain): Promise<ModelRig> {
  const node = await startProxy(chain.url)
  let isRunning = false
  let loops: Promise<unknown> | undefined

  // A running anvil takes its interval only in whole seconds.
  async function mine(): Promise<void> {
    for (let due = performance.now(); isRunning; await sleep(Math.max(0, due - performance.now()))) {
      due = Math.max(due + BLOCK_MS, performance.now())
      await chain.client.request({ method: 'evm_mine', params: undefined })
    }
  }

  async function transferAmongStrangers(token: Address, from: Address): Promise<void> {
    for (; isRunning; await sleep(BLOCK_MS))
      await chain.submit(token, 'transfer(address,uint256)', [chain.newAddress(), 1n], { from })
  }

  async function stop(): Promise<void> {
    isRunning = false
    await loops
    node.faults = {}
    await chain.client.setAutomine(true)
  }

  return {
    node,
    stop,
    close: node.close,
    async start(limits, token) {
      const { address: stranger } = await chain.newAccount()
      if (token) await chain.write(token, 'mint(address,uint256)', [stranger, 10n ** 9n])
      await chain.client.mine({ blocks: SETTLING_BLOCKS, interval: 0 })
      node.faults = { ...(typeof limits === 'string' ? MODEL_NODES[limits] : limits) }
      node.reset()
      isRunning = true
      await chain.client.setAutomine(false)
      loops = Promise.all([mine(), token && transferAmongStrangers(token, stranger)])
    },
  }
}
