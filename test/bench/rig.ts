import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { Worker } from 'node:worker_threads'
import { build } from 'tsdown'
import type { Address } from 'viem'
import type { Action, Interlock } from '../../orchestrator/index.ts'
import type { Faults } from '../../sandbox/provider/faults.ts'
import { type RpcProxy, startProxy } from '../../sandbox/provider/proxy.ts'
import bundles from '../../tsdown.config.ts'
import { startChain, type TestChain } from '../support/chain.ts'
import {
  closeWorkspaces,
  everydayRules,
  ON_SQLITE,
  setUpWorkspace,
  type TestWorkspace,
  transfer,
} from '../support/workspace.ts'

const CACHE = fileURLToPath(new URL('../../cache', import.meta.url))

/** The action that is timed. */
export const PAYMENT: Action = transfer('USDC', 'treasury', '0.01 USDC')

/** A local chain, and the product as it ships: the bundled bin and the built library. */
export type Rig = {
  chain: TestChain
  usdc: Address
  treasury: Address
  cli: string
  /** A workspace under the everyday policy, whose wallet holds USDC. */
  newPayer(): Promise<TestWorkspace>
  /** The built library on a workspace, through another node URL if one is given. */
  open(workspace: TestWorkspace, url?: string): Promise<Interlock>
  proxy(faults: Faults): Promise<RpcProxy>
  /** The URL of the node behind a delay, optionally without one of its methods. */
  slowLink(delayMs: number, missingMethod?: string): Promise<string>
  /** Stops and removes all of it. */
  close(): Promise<void>
}

/** Builds the product into a folder of this run's own, inside the project so that its dependencies resolve. */
export async function startRig(): Promise<Rig> {
  mkdirSync(CACHE, { recursive: true })
  const outDir = mkdtempSync(join(CACHE, 'bench-'))
  process.once('exit', () => rmSync(outDir, { recursive: true, force: true }))
  for (const bundle of bundles)
    await build({
      ...bundle,
      outDir,
      dts: false,
      clean: false,
      config: false,
      logLevel: 'error',
      report: false,
    })
  const library: typeof import('../../orchestrator/index.ts') = await import(
    pathToFileURL(join(outDir, 'index.js')).href
  )
  const chain = await startChain()
  const [usdc, treasury] = [await chain.deployToken('USDC', 6), chain.newAddress()]
  const opened: { close(): Promise<void> }[] = []
  function keep<Part extends (typeof opened)[number]>(part: Part): Part {
    opened.push(part)
    return part
  }
  return {
    chain,
    usdc,
    treasury,
    cli: join(outDir, 'cli.js'),
    async newPayer() {
      const { policy, invariants } = everydayRules(usdc, treasury)
      // The default would stop the busiest wallets here part way.
      const fees = { windows: [{ max: '100 ETH', window: '24h' }] }
      const workspace = await setUpWorkspace(chain, {
        policy,
        invariants: { ...invariants, fees },
        env: ON_SQLITE,
      })
      await chain.write(usdc, 'mint(address,uint256)', [workspace.wallet.address, 10n ** 9n])
      return workspace
    },
    open: ({ dir, env }, url) =>
      library.createInterlock({ dir, env: { ...env, INTERLOCK_RPC_URL: url } }).then(keep),
    proxy: (faults) => startProxy(chain.url, faults).then(keep),
    async slowLink(delayMs, missingMethod) {
      const workerData = { url: chain.url, delayMs, missingMethod }
      const worker = new Worker(new URL('slow-link.mjs', import.meta.url), { workerData })
      keep({ close: async () => void (await worker.terminate()) })
      return (await once(worker, 'message'))[0]
    },
    async close() {
      for (const part of opened.splice(0).reverse()) await part.close()
      await closeWorkspaces()
      await chain.stop()
    },
  }
}

/** Sends an action, and throws unless it landed: a quick refusal must not pass for speed. */
export async function land(interlock: Interlock, action: Action = PAYMENT): Promise<void> {
  const { status, reason } = await interlock.send(action)
  if (status !== 'executed') throw new Error(`an action is ${status}: ${reason}`)
}

/** Runs Node with none of this process's environment, `NODE_OPTIONS` included. Throws unless it exits with 0. */
export function runNode(args: string[]): Promise<{ stdout: string; stderr: string }> {
  return promisify(execFile)(process.execPath, args, { env: {} })
}
