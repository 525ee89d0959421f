import type { Tx } from './ledger.ts'
import { readWalletState, saveWalletState } from './rows/wallet-state.ts'
import { append } from './trail.ts'

/** Why a wallet is frozen. `epoch` is the one it stops, if the chain was read at the time. */
export type FreezeCause = { code: string; reason: string; epoch?: number }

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
