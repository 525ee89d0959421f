import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Address } from 'viem'
import type { Action, Decision, Interlock } from '../../orchestrator/index.ts'
import { startChain, type TestChain } from '../support/chain.ts'
import { type ModelRig, openModelNode } from '../support/model-node.ts'
import {
  everydayRules,
  ON_SQLITE,
  type SetUp,
  setUpWorkspace,
  type TestWorkspace,
  transfer,
} from '../support/workspace.ts'
import type { Rig } from './rig.ts'

/** A chain of its own behind a model node that has yet to be started, and a wallet on it that holds USDC. */
export type BaseRig = ModelRig & {
  chain: TestChain
  usdc: Address
  treasury: Address
  /** Its own gate talks to the chain directly. */
  payer: TestWorkspace
  /** The built library on the payer's workspace, through the model node. */
  open(): Promise<Interlock>
  /** The built bin on the same, until the row ends. */
  spawn(...args: string[]): Running
}

/** A command that is running. */
export type Running = { pid: number; says(text: RegExp): Promise<string>; kill(): Promise<void> }

/** Gives one row a chain, and stops all that the row has started. `setUp` may add to the everyday rules. */
export async function onBase<T>(
  rig: Rig,
  work: (base: BaseRig) => Promise<T>,
  setUp: (chain: TestChain, usdc: Address, treasury: Address) => Promise<SetUp> = async () => ({}),
): Promise<T> {
  const chain = await startChain()
  const model = await openModelNode(chain)
  const stops: (() => Promise<void>)[] = []
  try {
    const [usdc, treasury] = [await chain.deployToken('USDC', 6), chain.newAddress()]
    const rules = everydayRules(usdc, treasury)
    const { policy, invariants, ...rest } = await setUp(chain, usdc, treasury)
    const payer = await setUpWorkspace(chain, {
      policy: { ...rules.policy, ...policy },
      invariants: {
        ...rules.invariants,
        fees: { windows: [{ max: '100 ETH', window: '24h' }] },
        ...invariants,
      },
      env: ON_SQLITE,
      ...rest,
    })
    await chain.write(usdc, 'mint(address,uint256)', [payer.wallet.address, 10n ** 9n])
    const env = { ...payer.env, INTERLOCK_RPC_URL: model.node.url, INTERLOCK_TOKEN: TOKEN }
    async function open(): Promise<Interlock> {
      const interlock = await rig.open(payer, model.node.url)
      stops.push(interlock.close)
      return interlock
    }
    function start(...args: string[]): Running {
      const running = run([rig.cli, ...args, '--dir', payer.dir], env)
      stops.push(running.kill)
      return running
    }
    return await work({ ...model, chain, usdc, treasury, payer, open, spawn: start })
  } finally {
    for (const stop of stops) await stop()
    await model.stop()
    await model.close()
    await chain.stop()
  }
}

/** What a `serve` of these rows takes. */
export const TOKEN = 'a-token-for-the-benchmark-alone-0123456789'

/** Starts Node. */
export function run(args: string[], env: Record<string, string | undefined>): Running {
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'pipe'] })
  const closed = once(child, 'close')
  const lines: string[] = []
  let hasEnded = false
  void closed.then(() => {
    hasEnded = true
  })
  for (const input of [child.stdout, child.stderr])
    createInterface({ input }).on('line', (line) => lines.push(line))
  return {
    pid: child.pid as number,
    async says(text) {
      for (const deadline = Date.now() + 300_000; Date.now() < deadline; await sleep(20)) {
        const line = lines.find((one) => text.test(one))
        if (line) return line
        if (hasEnded) break
      }
      throw new Error(`${args[1]} never said ${text}: ${lines.at(-1)}`)
    },
    async kill() {
      child.kill('SIGKILL')
      await closed
    },
  }
}

/** Amounts differ, as they would in earnest, so that no two payments can share a trace. */
export function paymentOf(index: number, to = 'treasury'): Action {
  return transfer('USDC', to, String(10_000 + index))
}

/** Sends until the answer is something other than `BUSY`, coming back when told to. */
export async function sendPatiently<Answer extends { code?: string; details?: Decision['details'] }>(
  send: () => Promise<Answer>,
): Promise<Answer> {
  for (;;) {
    const decision = await send()
    if (decision.code !== 'BUSY') return decision
    await sleep(Number(decision.details?.retryAfterSeconds) * 1000)
  }
}

/** How many of some names there are of each, in words. */
export function tallied(names: readonly string[]): string {
  return [...new Set(names)].map((name) => `${names.filter((one) => one === name).length} ${name}`).join(', ')
}

/** Waits for something, and throws after two minutes. */
export async function until(holds: () => boolean | Promise<boolean>): Promise<void> {
  for (const deadline = Date.now() + 120_000; !(await holds()); await sleep(50))
    if (Date.now() > deadline) throw new Error('it did not happen in two minutes')
}
