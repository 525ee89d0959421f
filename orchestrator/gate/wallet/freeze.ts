import { setTimeout as sleep } from 'node:timers/promises'
import type { Hex, LocalAccount } from 'viem'
import { atPriority } from '../../chain/index.ts'
import { defineTurn, type FreezeCause, freezeStore, type Lease, withLease } from '../../ledger/index.ts'
import { messageOf } from '../../model/index.ts'
import { type AdminCall, sendAdmin } from './admin-call.ts'
import { type Gate, perGate } from './gate.ts'

/** FreezeSwitch's limit on a reason. */
const MAX_REASON_BYTES = 256
/** How long a freeze waits for one that another process is sending. Past that, two are better than none. */
const TURN_MS = 10_000
const TURN_POLL_MS = 100

/** Whether a freeze reached FreezeSwitch, or why not. */
export type ChainFreeze = { hash: Hex } | { problem: string }

/** The call that freezes the wallet on chain. */
export function freezeCall(gate: Gate, reason: string): AdminCall {
  const bytes = new Uint8Array(MAX_REASON_BYTES)
  const { read } = new TextEncoder().encodeInto(reason, bytes)
  return { contract: 'freezeSwitch', functionName: 'freeze', args: [gate.sender, reason.slice(0, read)] }
}

/** Carries a freeze to FreezeSwitch. It never throws: the store's freeze holds either way. */
export async function freezeChain(
  gate: Gate,
  reason: string,
  loadKey: () => Promise<LocalAccount | undefined> = gate.guardian,
): Promise<ChainFreeze> {
  try {
    const account = await loadKey()
    if (!account) return { problem: "no guardian's key is at hand" }
    return {
      hash: (await atPriority('urgent', () => sendAdmin(gate, account, freezeCall(gate, reason)))).hash,
    }
  } catch (error) {
    return { problem: messageOf(error) }
  }
}

/** A second freeze wastes gas, and could land after the owner has ended the first. */
const turn = defineTurn('freeze-lease', TURN_MS)
const freezesOf = perGate(() => new Set<Promise<unknown>>())

function withTurn<T>(gate: Gate, work: (lease: Lease) => Promise<T>): Promise<T> {
  return withLease(TURN_MS, false, (lease) =>
    work(lease).finally(() => gate.ledger.writeLater((tx) => turn.leave(tx, lease))),
  )
}

/** Freezes the store and runs `send`, waiting for nobody. Watchers hold their own freezes back meanwhile. */
export function freezeStoreThen<T>(
  gate: Gate,
  cause: FreezeCause,
  send: (wasFree: boolean) => Promise<T>,
): Promise<T> {
  const freezing = withTurn(gate, (lease) =>
    gate.ledger.write((tx) => turn.take(tx, lease).then(() => freezeStore(tx, cause))).then(send),
  )
  freezesOf(gate).add(freezing)
  return freezing.finally(() => freezesOf(gate).delete(freezing))
}

/** Freezes the store at once, and then FreezeSwitch through the guardian unless the store was frozen already. */
export function freezeWallet(gate: Gate, cause: FreezeCause): Promise<ChainFreeze | undefined> {
  return freezeStoreThen(gate, cause, async (wasFree) =>
    wasFree ? freezeChain(gate, cause.reason) : undefined,
  )
}

/** Runs `send` once each freeze that is on its way has landed or failed, or its process has died or taken too long. */
export async function afterOtherFreezes<T>(gate: Gate, send: () => Promise<T>): Promise<T> {
  await Promise.allSettled(freezesOf(gate))
  const deadline = performance.now() + TURN_MS
  return withTurn(gate, async (lease) => {
    while (!(await gate.ledger.write((tx) => turn.take(tx, lease))) && performance.now() < deadline)
      await sleep(TURN_POLL_MS)
    return send()
  })
}
