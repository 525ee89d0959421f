import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { createHash, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { build } from 'tsdown'
import { readNonce } from '../../orchestrator/chain/index.ts'
import { type Action, createInterlock } from '../../orchestrator/index.ts'
import { readWalletState } from '../../orchestrator/ledger/index.ts'
import type { Faults } from '../../sandbox/keeperhub/faults.ts'
import { cli } from '../../tsdown.config.ts'
import { assertPays, assertStatus, assertTrailVerifies } from '../support/executor-checks.ts'
import { isBroadcast, type Rig, type Shape } from '../support/executors.ts'

/** Draws whole numbers below a bound. */
export type Random = (bound: number) => number

/** The same draws for the same seed. */
export function seeded(seed: string): Random {
  let drawn = 0
  return (bound) => createHash('sha256').update(`${seed}:${drawn++}`).digest().readUInt32BE() % bound
}

const stored = (what: string): string[] => [`while storing ${what}`, `after storing ${what}`]
const IN_FLIGHT = 'with the send in flight'
const LANDED = 'with the reply in flight'

/** Every point from reservation to settlement at which a process can die. The mark says that a key may have gone out. */
export function killPoints(shape: Shape): string[] {
  const isLocal = shape === 'local'
  return [
    ...stored('the reservation'),
    ...(isLocal ? ['before signing', 'after signing'] : []),
    ...stored('the attempt'),
    ...(isLocal ? [] : stored('the mark')),
    IN_FLIGHT,
    LANDED,
    ...(isLocal ? [] : stored('the reply')),
    ...stored('the settlement'),
    'after storing the answer',
  ]
}

/** Bundles the child, which then starts several times faster than from source. */
export async function buildChild(): Promise<{ path: string; remove(): void }> {
  const cache = fileURLToPath(new URL('../../cache', import.meta.url))
  mkdirSync(cache, { recursive: true })
  const outDir = mkdtempSync(join(cache, 'crash-'))
  const entry = { child: fileURLToPath(new URL('crash-child.ts', import.meta.url)) }
  const { platform, alias, deps } = cli
  await build({
    platform,
    alias,
    deps,
    entry,
    outDir,
    dts: false,
    config: false,
    logLevel: 'error',
    report: false,
  })
  return { path: join(outDir, 'child.mjs'), remove: () => rmSync(outDir, { recursive: true, force: true }) }
}

/** Runs the child until it dies at a point, and says whether it did. The network's points are watched from here. */
async function runChild(rig: Rig, path: string, point: string, action: Action): Promise<boolean> {
  const { paid } = await rig.books()
  const isNetwork = [IN_FLIGHT, LANDED].includes(point)
  rig.setFaults({ writeDelayMs: point === IN_FLIGHT ? 400 : 0, replyDelayMs: point === LANDED ? 2_000 : 0 })
  const child = spawn(process.execPath, [path, rig.dir, point, JSON.stringify(action)], {
    env: rig.env,
    stdio: ['ignore', 'ignore', 'inherit'],
  })
  const closed = once(child, 'close')
  rig.proxy.faults.intercept = async ({ method }, forward) => {
    if (!isNetwork || !isBroadcast(method)) return undefined
    if (point === LANDED) await forward()
    child.kill('SIGKILL')
    await closed
    return 'drop'
  }
  while (isNetwork && rig.shape !== 'local' && child.exitCode === null && !child.killed) {
    if (rig.sends() > 0 && (point === IN_FLIGHT || (await rig.books()).paid > paid)) child.kill('SIGKILL')
    await sleep(5)
  }
  const [code, signal] = await closed
  assert.ok(code === 0 || signal === 'SIGKILL', `the child exited with ${code}`)
  return signal === 'SIGKILL'
}

/** The next broadcasts and receipts are lost on the way there or back, delayed or delivered twice. */
function disturb(rig: Rig, random: Random): void {
  const faults: Partial<Faults> = {
    nextRequestsDropped: random(2),
    nextRepliesDropped: random(2),
    nextGatewayErrors: random(2),
    nextSessionsExpired: random(2),
    duplicateReplies: random(2) === 1,
    replyDelayMs: random(80),
    replies: random(2) ? 'new' : 'old',
  }
  rig.setFaults(faults)
  const mishaps = Array.from({ length: 1 + random(3) }, () => random(4))
  rig.proxy.faults.intercept = async ({ method }, forward) => {
    if (!isBroadcast(method) && method !== 'eth_getTransactionReceipt') return undefined
    const mishap = mishaps.shift()
    if (mishap === undefined) return undefined
    if (mishap === 0) return 'drop'
    const reply = await forward()
    if (mishap === 1) return 'drop'
    return mishap === 2 ? forward() : sleep(50, reply)
  }
}

/** What goes wrong in a round: a process dies at each point in turn, and then replies may misbehave. */
export type Round = { child: string; points: string[]; isDisturbed: boolean; random: Random }

/** Makes one payment through a round's faults. Throws unless a retry leaves it paid once, charged once and on record. */
export async function playRound(rig: Rig, { child, points, isDisturbed, random }: Round): Promise<void> {
  const wei = BigInt(1 + random(1_000_000))
  const action = { to: 'treasury', value: String(wei), idempotencyKey: randomUUID() }
  await assertPays(rig, wei, async () => {
    for (const [index, point] of points.entries()) {
      // A second process may finish the action without passing its point.
      assert.ok((await runChild(rig, child, point, action)) || index > 0, `never killed ${point}`)
    }
    if (isDisturbed) disturb(rig, random)
    else rig.setFaults()
    const fresh = await createInterlock({ dir: rig.dir, env: rig.env })
    assertStatus(await fresh.send(action).finally(fresh.close), 'executed')
    rig.setFaults()
  })
  const { rpc, ledger, wallet } = rig.gate
  assert.equal(await readNonce(rpc, wallet, 'pending'), (await ledger.read(readWalletState)).nextNonce)
  await assertTrailVerifies(rig.gate)
}
