import { type Address, getAddress, zeroAddress } from 'viem'
import { printable, stringify } from '../base/index.ts'
import type { Snapshot } from '../chain/index.ts'
import { NotYet } from '../model/index.ts'
import type { FreezeCause } from './freeze.ts'
import type { Accepted } from './identity.ts'
import type { Tx } from './ledger.ts'
import { readWalletState, saveWalletState, type WalletState } from './rows/wallet-state.ts'
import { append } from './trail.ts'

/** The refusal of a view of the chain that is known to be out of date. */
export function staleSnapshot(reason: string): NotYet {
  return new NotYet(
    'STALE_SNAPSHOT',
    reason,
    "Wait for the node to catch up, or use another. Check this machine's clock too.",
  )
}

/** What the store last saw of these registries. It may last have seen another set. */
export function seenOf(freezeSwitch: Address, { seen }: WalletState): WalletState['seen'] {
  return seen?.freezeSwitch === freezeSwitch ? seen : undefined
}

/** Why FreezeSwitch calls the wallet frozen, if it does and the wallet has ever been affirmed. */
function chainFreeze(snapshot: Snapshot): FreezeCause | undefined {
  const { isFrozen, flagged, epoch, authority, authorities } = snapshot
  if (!isFrozen || (epoch === 0 && !flagged)) return undefined
  if (flagged) return { code: 'FROZEN', reason: printable(snapshot.reason), epoch }
  if (authority && authorities.includes(authority))
    return { code: 'FROZEN', reason: "the wallet is the registries' owner", epoch }
  const now =
    authority === zeroAddress
      ? 'no delegate'
      : authority
        ? `the delegate ${getAddress(authority)}`
        : 'code of its own'
  return {
    code: 'DELEGATION_CHANGED',
    reason: `the wallet has ${now}, which the owner has not affirmed`,
    epoch,
  }
}

/** A snapshot of the registries. `before` is the wallet's state from before it was asked for. */
export type Observation = {
  freezeSwitch: Address
  snapshot: Snapshot
  accepted: Accepted | undefined
  before: WalletState
}

/** The wallet's state once it has taken a snapshot in. Refuses one that is older than another it has seen. */
export function absorbed(
  state: WalletState,
  { freezeSwitch, snapshot, accepted, before }: Observation,
): WalletState {
  const { epoch, affirmedBlock, freezeCount, digest, policyVersion, lowerings, guardians } = snapshot
  const seen = seenOf(freezeSwitch, state)
  const counts = ['epoch', 'freezeCount', 'policyVersion', 'lowerings'] as const
  const behind = counts.find((name) => snapshot[name] < (seen?.[name] ?? 0))
  if (behind)
    throw staleSnapshot(
      `the node shows the registries as they were before a change that has been seen (${behind})`,
    )

  let { freeze } = state
  if (freeze && state.seen && !seen) freeze = { ...freeze, epoch: 0 }
  // A freeze made with no node is dated by the first snapshot that was asked for after it.
  if (freeze && freeze.epoch === undefined && freeze.at === before.freeze?.at) {
    const isAffirmedSince = epoch > (seen?.epoch ?? 0) && Number(snapshot.affirmedAt) > freeze.at
    freeze = { ...freeze, epoch: isAffirmedSince ? epoch - 1 : epoch }
  }
  if (freeze?.epoch !== undefined && freeze.epoch < epoch) freeze = undefined
  const latched = freeze ? undefined : chainFreeze(snapshot)
  if (latched) freeze = { code: latched.code, reason: latched.reason, at: Date.now() / 1000, epoch }
  const affirmedNonce = accepted?.nonce ?? 0
  const gaps = state.gaps?.filter((nonce) => nonce >= affirmedNonce)
  return {
    storeId: state.storeId,
    freeze,
    seen: {
      freezeSwitch,
      epoch,
      affirmedBlock,
      freezeCount,
      digest,
      policyVersion,
      lowerings,
      guardians,
    },
    nextNonce: Math.max(state.nextNonce, affirmedNonce),
    acceptedBlock: accepted?.block ?? (epoch === seen?.epoch ? state.acceptedBlock : acceptedBlockOf(state)),
    gaps: gaps?.length ? gaps : undefined,
    settledBlock: seen ? state.settledBlock : 0n,
  }
}

/** Saves what a snapshot changes: a freeze on chain is latched, and an affirmation clears it. */
export async function recordObservation(tx: Tx, observation: Observation): Promise<WalletState> {
  const { snapshot } = observation
  const state = await readWalletState(tx)
  const next = absorbed(state, observation)
  await saveWalletState(tx, next)
  if (next.seen && stringify(next.seen) !== stringify(state.seen)) {
    const { head, storeId, authorities, owner, guardian, caps } = snapshot
    const facts = {
      block: head.number,
      storeId,
      authorities,
      owner,
      guardian,
      caps: Object.fromEntries(caps),
    }
    await append(tx, 'registry', { ...next.seen, ...facts, nextNonce: next.nextNonce })
  }
  if (state.freeze && !next.freeze) await append(tx, 'freeze', { event: 'cleared', epoch: snapshot.epoch })
  if (next.freeze && next.freeze.at !== state.freeze?.at)
    await append(tx, 'freeze', { event: 'latched', ...next.freeze })
  return next
}

/** The block up to which every nonce is explained by an affirmation. */
export function acceptedBlockOf({ acceptedBlock, seen }: WalletState): bigint {
  return acceptedBlock ?? seen?.affirmedBlock ?? 0n
}
