import type { Hex, LocalAccount } from 'viem'
import { atPriority } from '../../chain/index.ts'
import { type FreezeCause, freezeStore } from '../../ledger/index.ts'
import { messageOf } from '../../model/index.ts'
import { type AdminCall, sendAdmin } from './admin-call.ts'
import { type Gate, perGate } from './gate.ts'

/** FreezeSwitch's limit on a reason. */
const MAX_REASON_BYTES = 256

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

const freezesOf = perGate(() => new Set<Promise<unknown>>())

/** Freezes the store at once, and then FreezeSwitch through the guardian unless the store was frozen already. */
export function freezeWallet(gate: Gate, cause: FreezeCause): Promise<ChainFreeze | undefined> {
  const freezing = gate.ledger
    .write((tx) => freezeStore(tx, cause))
    .then((wasFree) => (wasFree ? freezeChain(gate, cause.reason) : undefined))
  freezesOf(gate).add(freezing)
  return freezing.finally(() => freezesOf(gate).delete(freezing))
}

/** Waits until each freeze that this process has begun has landed or failed. */
export async function awaitFreezes(gate: Gate): Promise<void> {
  await Promise.allSettled(freezesOf(gate))
}
