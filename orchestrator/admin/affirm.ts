import { type Address, getAddress, zeroAddress } from 'viem'
import { renameStore } from '../audit/trail.ts'
import { InputError } from '../base/errors.ts'
import type { Snapshot } from '../chain/registries.ts'
import type { AdminCall } from '../gate/admin-call.ts'
import type { Gate } from '../gate/gate.ts'
import { observe } from '../gate/observe.ts'
import { findStoreFault, movedNote } from '../gate/stages/freeze.ts'
import { openActions } from '../store/actions.ts'

/** What an affirmation changes. */
export type AffirmOptions = {
  /** EIP-7702 delegates to add to the accepted set. */
  delegates?: readonly Address[]
  /** Delegates to take out of it. */
  dropDelegates?: readonly Address[]
  /** Accept this store although it is not the affirmed one, or has lost entries. */
  newStore?: boolean
}

/** An affirmation that is ready to send, with what its owner should know first. */
export type Affirmation = { call: AdminCall; epoch: number; authorities: Address[]; notes: string[] }

const NEW_STORE_NOTE =
  'This store becomes the ledger. Budgets count only what it holds: whatever the old store had spent can be spent again, and its idempotency keys and open actions are forgotten.'

const UNEXPLAINED_NOTE =
  'Budgets do not count what the unexplained transactions spent, unless `interlock reconcile` has charged it. If this store is an old copy, restore the newest one instead.'

/** The call that affirms a wallet as the snapshot shows it. */
export function affirmCall(
  gate: Gate,
  snapshot: Snapshot,
  authorities: readonly Address[],
  storeId: string,
): AdminCall {
  return {
    contract: 'freezeSwitch',
    functionName: 'affirm',
    args: [gate.wallet, authorities, storeId, BigInt(snapshot.freezeCount)],
  }
}

/** The authorities that stand, or "no code" for a wallet that was never affirmed. */
export function standingAuthorities(snapshot: Snapshot): Address[] {
  return snapshot.epoch > 0 ? snapshot.authorities : [zeroAddress]
}

/** Draws up the owner's affirmation. It never accepts a delegate or a store that was not asked for by name. */
export async function planAffirmation(gate: Gate, options: AffirmOptions = {}): Promise<Affirmation> {
  const standing = await observe(gate)
  const { snapshot } = standing
  const wanted = new Set([...standingAuthorities(snapshot), ...(options.delegates ?? [])])
  const authorities = [...wanted].filter((address) => !options.dropDelegates?.includes(address))
  const { authority } = snapshot
  if (!authority)
    throw new InputError(
      'interlock.json: wallet',
      'is a contract',
      'The wallet must be an account with a key.',
    )
  if (!authorities.includes(authority))
    throw new InputError(
      '--delegate',
      `the wallet's signing authority is ${getAddress(authority)}, which would not be affirmed, so it would stay frozen`,
      `If you know and trust it, add \`--delegate ${getAddress(authority)}\`. If not, treat the key as stolen.`,
    )
  const fault = await gate.store.read((db) => findStoreFault(db, standing))
  if (fault && !options.newStore) throw fault
  // The owner takes the file back into use, so it may be moved again.
  if (fault?.code === 'STORE_MOVED') await gate.store.write((tx) => movedNote.save(tx, false))
  // A new id shuts out every copy of the old store, and marks where this trail's anchors start.
  const mustRename = options.newStore && snapshot.storeId === standing.state.storeId
  const { storeId } = mustRename
    ? await gate.store.write((tx) => renameStore(tx, gate.chainId, gate.wallet))
    : standing.state
  const { freeze } = standing.state
  const open = (await gate.store.read(openActions)).map(({ id }) => id)
  const notes = [
    ...(freeze ? [`This ends the freeze: ${freeze.reason}`] : []),
    ...authorities
      .filter((address) => address !== zeroAddress)
      .map((address) => `The delegate ${getAddress(address)} may act for the wallet.`),
    ...(open.length > 0
      ? [`These open actions will pass the gate anew, or be cancelled or given up: ${open.join(', ')}.`]
      : []),
    ...(freeze?.code === 'NONCE_UNEXPLAINED' ? [UNEXPLAINED_NOTE] : []),
    ...(options.newStore ? [NEW_STORE_NOTE] : []),
  ]
  return {
    call: affirmCall(gate, snapshot, authorities, storeId),
    epoch: snapshot.epoch + 1,
    authorities,
    notes,
  }
}
