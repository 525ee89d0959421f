import { getAddress, zeroAddress } from 'viem'
import { printable, stringify } from '../../base/index.ts'
import {
  type Head,
  isDevNode,
  RpcError,
  readHead,
  readNonce,
  readSnapshot,
  type Snapshot,
  timeAt,
} from '../../chain/index.ts'
import {
  append,
  readWalletState,
  saveWalletState,
  startLedger,
  type Tx,
  type WalletState,
} from '../../ledger/index.ts'
import { NotYet } from '../../model/index.ts'
import type { FreezeCause } from './freeze.ts'
import type { Gate } from './gate.ts'

/** How far behind the newest block seen a node may answer. The ledger covers the wallet's own steps in between. */
const MAX_LAG_BLOCKS = 5n

/** The chain at one block, and the store once it has taken that in. */
export type Standing = { snapshot: Snapshot; state: WalletState; takenAt: number }

/** Reads the registries and brings the store up to date with them: freezes are latched, and affirmations clear them. */
export async function observe(gate: Gate, knownHead?: Promise<Head>): Promise<Standing> {
  const { rpc, registries, wallet, ledger } = gate
  const takenAt = Date.now()
  const before = await startLedger(ledger, gate.chainId, wallet)
  const head = await (knownHead ?? readHead(rpc))
  const [snapshot] = await Promise.all([
    readSnapshot(rpc, { registries, wallet, head, guardians: before.seen?.guardians ?? [] }),
    assertRecent(gate, head, before),
  ])
  const state = await ledger.read(readWalletState)
  const isNewEpoch = snapshot.epoch > (seenBy(gate, state)?.epoch ?? 0)
  const affirmedNonce = isNewEpoch ? await nonceWhenAffirmed(gate, snapshot) : 0
  const absorb = (current: WalletState): WalletState =>
    absorbed(gate, current, snapshot, affirmedNonce, before)
  if (stringify(absorb(state)) === stringify(state)) return { snapshot, state, takenAt }
  return {
    snapshot,
    takenAt,
    state: await ledger.write(async (tx) => record(tx, snapshot, await readWalletState(tx), absorb)),
  }
}

async function assertRecent(gate: Gate, head: Head, state: WalletState): Promise<void> {
  const age = Math.floor(Date.now() / 1000) - Number(head.timestamp)
  const newest = state.settledBlock > gate.newestBlock ? state.settledBlock : gate.newestBlock
  if (head.number + MAX_LAG_BLOCKS < newest && seenBy(gate, state))
    throw staleSnapshot(`the node is at block ${head.number}, but block ${newest} has been seen`)
  if (head.number >= gate.newestBlock)
    Object.assign(gate, { newestBlock: head.number, chainTime: head.timestamp })
  if (age > gate.settings.maxHeadAge && !(await isDevNode(gate.rpc)))
    throw staleSnapshot(`the node's newest block is ${age} s old`)
}

/** The refusal of a view of the chain that is known to be out of date. */
export function staleSnapshot(reason: string): NotYet {
  return new NotYet(
    'STALE_SNAPSHOT',
    reason,
    "Wait for the node to catch up, or use another. Check this machine's clock too.",
  )
}

function seenBy(gate: Gate, { seen }: WalletState): WalletState['seen'] {
  return seen?.freezeSwitch === gate.registries.freezeSwitch ? seen : undefined
}

/** An affirmation accepts every nonce used up to its block. */
async function nonceWhenAffirmed(gate: Gate, snapshot: Snapshot): Promise<number> {
  if (snapshot.affirmedBlock === snapshot.head.number) return snapshot.nonce
  return readNonce(gate.rpc, gate.wallet, snapshot.affirmedBlock).catch((error) => {
    // The node no longer holds that state. The reconciler still accounts for the nonces since.
    if (error instanceof RpcError && error.kind === 'unsupported') return snapshot.nonce
    throw error
  })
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

function absorbed(
  gate: Gate,
  state: WalletState,
  snapshot: Snapshot,
  affirmedNonce: number,
  before: WalletState,
): WalletState {
  const { epoch, affirmedBlock, freezeCount, digest, policyVersion, lowerings, guardians } = snapshot
  const seen = seenBy(gate, state)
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
  const gaps = state.gaps?.filter((nonce) => nonce >= affirmedNonce)
  return {
    storeId: state.storeId,
    freeze,
    seen: {
      freezeSwitch: gate.registries.freezeSwitch,
      epoch,
      affirmedBlock,
      freezeCount,
      digest,
      policyVersion,
      lowerings,
      guardians,
    },
    nextNonce: Math.max(state.nextNonce, affirmedNonce),
    gaps: gaps?.length ? gaps : undefined,
    settledBlock: seen ? state.settledBlock : 0n,
  }
}

async function record(
  tx: Tx,
  snapshot: Snapshot,
  state: WalletState,
  absorb: (state: WalletState) => WalletState,
): Promise<WalletState> {
  const next = absorb(state)
  await saveWalletState(tx, next)
  if (stringify(next.seen) !== stringify(state.seen)) {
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

/** The chain's time in seconds. A process that has read no block yet reads one, since its own clock may be wrong. */
export async function chainNow(gate: Gate): Promise<number> {
  return timeAt(gate.chainTime || (await readHead(gate.rpc)).timestamp)
}
