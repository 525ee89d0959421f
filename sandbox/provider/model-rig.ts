import { randomInt } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Address, encodeFunctionData, erc20Abi, parseEther, toHex } from 'viem'
import { z } from 'zod'
import { ahead } from '../../orchestrator/base/index.ts'
import { createRpc } from '../../orchestrator/chain/index.ts'
import { type Cheats, createCheats } from '../cheats.ts'
import type { Faults } from './faults.ts'
import { BLOCK_MS, MODEL_NODES, type ModelNode } from './model-nodes.ts'
import { type ProxyOptions, type RpcProxy, startProxy } from './proxy.ts'

/** Blocks mined first, so that no backend lags behind what has been set up. */
const SETTLING_BLOCKS = 12
/** The same few addresses are paid over and over, so that the chain's state stays small. */
const PAYER: Address = '0x5700000000000000000000000000000000000000'
const PAYEES = 16
const TRANSFER_GAS = 100_000n

/** A proxy that passes everything on at once until `start`, so that a workspace is quick to set up behind it. */
export type ModelRig = {
  node: RpcProxy
  /** Mines every 200 ms and applies the limits. With a token that anyone can mint, a stranger pays some in about every block. */
  start(limits: ModelNode | Faults, token?: Address): Promise<void>
  /** Goes back to mining on demand, with no limits. */
  stop(): Promise<void>
  close(): Promise<void>
}

/** Has a stranger hold some of a token, and gives a way to put one transfer of it in the pool. */
export async function fundStranger(cheats: Cheats, token: Address): Promise<() => Promise<unknown>> {
  await cheats.setBalance(PAYER, parseEther('1000000'))
  await cheats.callAs(PAYER, token, 'mint(address,uint256)', [PAYER, 10n ** 9n])
  await cheats.rpc.request('anvil_impersonateAccount', [PAYER], z.unknown())
  return () => {
    const args = [toHex(BigInt(PAYER) + BigInt(1 + randomInt(PAYEES))), 1n] as const
    const data = encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args })
    const transfer = { from: PAYER, to: token, data, gas: toHex(TRANSFER_GAS) }
    return cheats.rpc.request('eth_sendTransaction', [transfer], z.unknown(), { retry: false })
  }
}

/** Puts a model node before an anvil. */
export async function openModelRig(anvilUrl: string, options?: ProxyOptions): Promise<ModelRig> {
  const node = await startProxy(anvilUrl, {}, options)
  const cheats = createCheats(createRpc({ urls: [anvilUrl], timeoutMs: 120_000 }))
  const ask = (method: string, ...params: unknown[]) => cheats.rpc.request(method, params, z.unknown())
  let isRunning = false
  let loops: Promise<unknown> | undefined

  // A running anvil takes its interval only in whole seconds.
  async function everyBlock(work: () => Promise<unknown>): Promise<void> {
    for (let due = performance.now(); isRunning; await sleep(Math.max(0, due - performance.now()))) {
      due = Math.max(due + BLOCK_MS, performance.now())
      await work()
    }
  }

  return {
    node,
    async start(limits, token) {
      const transfer = token && (await fundStranger(cheats, token))
      await ask('anvil_mine', toHex(SETTLING_BLOCKS), '0x0')
      node.faults = { ...(typeof limits === 'string' ? MODEL_NODES[limits] : limits) }
      node.reset()
      isRunning = true
      await ask('evm_setAutomine', false)
      loops = ahead(Promise.all([everyBlock(() => ask('evm_mine')), transfer && everyBlock(transfer)]))
    },
    async stop() {
      isRunning = false
      await loops
      node.faults = {}
      await ask('evm_setAutomine', true)
    },
    async close() {
      isRunning = false
      cheats.rpc.close()
      await node.close()
    },
  }
}
