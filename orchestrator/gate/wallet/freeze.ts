import type { Hex, LocalAccount } from 'viem'
import { append, readWalletState, saveWalletState, type Tx } from '../../ledger/index.ts'
import { messageOf } from '../../model/index.ts'
import { type AdminCall, sendAdmin } from './admin-call.ts'
import type { Gate } from './gate.ts'

/** FreezeSwitch's limit on a reason. */
const MAX_REASON_BYTES = 256

/** Why a wallet is frozen. `epoch` is the one it stops, if the chain was read at the time. */
export type FreezeCause = { code: string; reason: string; epoch?: number }

/** Whether a freeze reached FreezeSwitch, or why not. */
export type ChainFreeze = { hash: Hex } | { problem: string }

/** Writes a freeze to the store, which needs no key or node. Says whether the store was free before. */
export async function freezeStore(tx: Tx, cause: FreezeCause): Promise<boolean> {
  const state = await readWalletState(tx)
  // The first cause stays on show, but the freeze lasts as long as the later one would.
  const { code, reason } = state.freeze ?? cause
  const earlier = state.freeze ? state.freeze.epoch : cause.epoch
  const epoch =
    earlier === undefined || cause.epoch === undefined ? undefined : Math.max(earlier, cause.epoch)
  await saveWalletState(tx, { ...state, freeze: { code, reason, epoch, at: Date.now() / 1000 } })
  await append(tx, 'freeze', { event: 'frozen', ...cause })
  return !state.freeze
}

/** The call that freezes the wallet on chain. */
export function freezeCall(gate: Gate, reason: string): AdminCall {
  const bytes = new Uint8Array(MAX_REASON_BYTES)
  const { read } = new TextEncoder().encodeInto(reason, bytes)
  return { contract: 'freezeSwitch', functionName: 'freeze', args: [gate.wallet, reason.slice(0, read)] }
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
    return { hash: (await sendAdmin(gate, account, freezeCall(gate, reason))).hash }
  } catch (error) {
    return { problem: messageOf(error) }
  }
}

/** Freezes the store at once, and then FreezeSwitch through the guardian unless the store was frozen already. */
export async function freezeWallet(gate: Gate, cause: FreezeCause): Promise<ChainFreeze | undefined> {
  const wasFree = await gate.ledger.write((tx) => freezeStore(tx, cause))
  return wasFree ? freezeChain(gate, cause.reason) : undefined
}
