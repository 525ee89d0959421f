import { type Address, getAddress, type Hex, zeroAddress } from 'viem'
import type { Snapshot } from '../chain/index.ts'
import {
  type AdminCall,
  FEW_PAGES,
  findPolicy,
  findStoreFault,
  type Gate,
  isStoreBehind,
  observeCurrent,
  recover,
  type Standing,
  scanAllowances,
} from '../gate/index.ts'
import { openActions, readFormerId, recordAcceptance } from '../ledger/index.ts'
import { InputError, ignoreRefusal } from '../model/index.ts'
import { chargeLostActions, type LostAction } from './lost-actions.ts'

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
export type Affirmation = {
  call: AdminCall
  epoch: number
  authorities: Address[]
  notes: string[]
  /** The wallet's transactions that the store lacked, and has now been charged for. */
  lost: LostAction[]
}

const NEW_STORE_NOTE =
  'This store becomes the ledger. Budgets count only what it holds: whatever the old store had spent can be spent again, and its idempotency keys and open actions are forgotten.'

const LOST_NOTE =
  'The store lacked the transactions below, and the budgets now count them. Their idempotency keys are lost, so sending one of them again would pay again. If you restored no backup, the key was used elsewhere.'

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
    args: [gate.sender, authorities, storeId, BigInt(snapshot.freezeCount)],
  }
}

/** The authorities that stand, or "no code" for a wallet that was never affirmed. */
export function standingAuthorities(snapshot: Snapshot): Address[] {
  return snapshot.epoch > 0 ? snapshot.authorities : [zeroAddress]
}

/** Draws up the owner's affirmation. It never accepts a delegate or a store that was not asked for by name. */
export async function planAffirmation(gate: Gate, options: AffirmOptions = {}): Promise<Affirmation> {
  const standing = await observeCurrent(gate)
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
  const { storeId, lost } = await acceptStore(gate, standing, options)
  const { freeze } = standing.state
  const open = (await gate.ledger.read(openActions)).map(({ id }) => id)
  const notes = [
    ...(freeze ? [`This ends the freeze: ${freeze.reason}`] : []),
    ...authorities
      .filter((address) => address !== zeroAddress)
      .map((address) => `The delegate ${getAddress(address)} may act for the wallet.`),
    ...(open.length > 0
      ? [`These open actions will pass the gate anew, or be cancelled or given up: ${open.join(', ')}.`]
      : []),
    ...(lost.length > 0 ? [LOST_NOTE] : []),
    ...lost.map(({ hash, block, summary }) => `Block ${block}: ${summary}, in ${hash}.`),
    ...(options.newStore ? [NEW_STORE_NOTE] : []),
  ]
  return {
    call: affirmCall(gate, snapshot, authorities, storeId),
    epoch: snapshot.epoch + 1,
    authorities,
    notes,
    lost,
  }
}

/** Brings a store that is behind up to the chain, and gives the id under which it is to be affirmed. */
async function acceptStore(
  gate: Gate,
  standing: Standing,
  { newStore }: AffirmOptions,
): Promise<{ storeId: Hex; lost: LostAction[] }> {
  const { snapshot, state } = standing
  const { fault, isRenamed, isBehind } = await gate.ledger.read(async (db) => ({
    fault: await findStoreFault(db, standing),
    isRenamed: (await readFormerId(db)) === snapshot.storeId,
    isBehind: await isStoreBehind(db, standing),
  }))
  const isRolledBack = fault?.code === 'STORE_ROLLED_BACK'
  if (fault && !newStore && !isRolledBack && !(isRenamed && fault.code === 'WRONG_STORE')) throw fault
  if (isBehind && !newStore) await recover(gate)
  const lost = isBehind && !newStore ? await chargeLostActions(gate, await observeCurrent(gate)) : []
  if (!isBehind && !fault) await passOwnBlocks(gate, snapshot)
  const needsNewId = (newStore || isRolledBack) && snapshot.storeId === state.storeId
  const formerId = newStore ? undefined : state.storeId
  const newId = await gate.ledger.write((tx) =>
    recordAcceptance(tx, {
      drawnUp: { epoch: snapshot.epoch + 1, nonce: snapshot.nonce, block: snapshot.head.number },
      isTakenBack: fault?.code === 'STORE_MOVED',
      isCaughtUp: isBehind,
      rename: needsNewId ? { chainId: gate.chainId, wallet: gate.sender, formerId } : undefined,
    }),
  )
  return { storeId: newId ?? state.storeId, lost }
}

/** Once the wallet is affirmed anew, nothing shows that its nonces until now were all the gate's, and their logs would have to be read. */
async function passOwnBlocks(gate: Gate, snapshot: Snapshot): Promise<void> {
  const names = snapshot.epoch > 0 ? (await findPolicy(gate, snapshot.digest))?.names : undefined
  if (!names) return
  const scan = { names, head: snapshot.head, snapshot, budgetMs: 0, mostPages: FEW_PAGES }
  await scanAllowances(gate, scan).catch(ignoreRefusal)
}
