import { max, stringify } from '../../base/index.ts'
import {
  blocksIn,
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
  type Accepted,
  absorbed,
  readDrawnUp,
  readWalletState,
  recordObservation,
  seenOf,
  staleSnapshot,
  startLedger,
  type WalletState,
} from '../../ledger/index.ts'
import { type Gate, perGate } from './gate.ts'

/** How far behind the newest block seen a node may answer. The ledger covers the wallet's own steps in between. */
const MAX_LAG_SECONDS = 10

/** The chain at one block, and the store once it has taken that in. */
export type Standing = { snapshot: Snapshot; state: WalletState; takenAt: number }

/** The newest block that this process has seen; zero until it has seen one. */
export const newestBlock: (gate: Gate) => { number: bigint; timestamp: bigint } = perGate(() => ({
  number: 0n,
  timestamp: 0n,
}))

/** Reads the registries and brings the store up to date with them: freezes are latched, and affirmations clear them. */
export async function observe(gate: Gate, knownHead?: Promise<Head>): Promise<Standing> {
  const { rpc, registries, sender: wallet, ledger } = gate
  const takenAt = Date.now()
  const before = await startLedger(ledger, gate.chainId, wallet)
  const head = await (knownHead ?? readHead(rpc))
  const [snapshot] = await Promise.all([
    readSnapshot(rpc, { registries, wallet, head, guardians: before.seen?.guardians ?? [] }),
    assertRecent(gate, head, before),
  ])
  const state = await ledger.read(readWalletState)
  const { freezeSwitch } = registries
  const isNewEpoch = snapshot.epoch > (seenOf(freezeSwitch, state)?.epoch ?? 0)
  const accepted = isNewEpoch ? await findAccepted(gate, snapshot) : undefined
  const observation = { freezeSwitch, snapshot, accepted, before }
  if (stringify(absorbed(state, observation)) === stringify(state)) return { snapshot, state, takenAt }
  return { snapshot, takenAt, state: await ledger.write((tx) => recordObservation(tx, observation)) }
}

/** Whether an answer that lags by some blocks is too old to go by. */
export async function isFarBehind({ rpc }: Gate, blocks: bigint): Promise<boolean> {
  return blocks > 1n && blocks > (await blocksIn(rpc, MAX_LAG_SECONDS))
}

async function assertRecent(gate: Gate, head: Head, state: WalletState): Promise<void> {
  const age = Math.floor(Date.now() / 1000) - Number(head.timestamp)
  const seen = newestBlock(gate)
  const newest = max(state.settledBlock, seen.number)
  const lag = seenOf(gate.registries.freezeSwitch, state) ? newest - head.number : 0n
  if (await isFarBehind(gate, lag))
    throw staleSnapshot(`the node is at block ${head.number}, but block ${newest} has been seen`)
  if (head.number >= seen.number) Object.assign(seen, { number: head.number, timestamp: head.timestamp })
  if (age > gate.settings.maxHeadAge && !(await isDevNode(gate.rpc)))
    throw staleSnapshot(`the node's newest block is ${age} s old`)
}

/**
 * The first affirmation accepts the wallet's past. A later one accepts only what this store was charged for when
 * it drew that one up, since the store may be a copy that lacks payments.
 */
async function findAccepted(gate: Gate, snapshot: Snapshot): Promise<Accepted | undefined> {
  if (snapshot.epoch === 1)
    return { nonce: await nonceWhenAffirmed(gate, snapshot), block: snapshot.affirmedBlock }
  const drawnUp = await gate.ledger.read(readDrawnUp)
  return drawnUp?.epoch === snapshot.epoch ? drawnUp : undefined
}

async function nonceWhenAffirmed(gate: Gate, snapshot: Snapshot): Promise<number> {
  if (snapshot.affirmedBlock === snapshot.head.number) return snapshot.nonce
  return readNonce(gate.rpc, gate.sender, snapshot.affirmedBlock).catch((error) => {
    // The node no longer holds that state. The reconciler still accounts for the nonces since.
    if (error instanceof RpcError && error.kind === 'unsupported') return snapshot.nonce
    throw error
  })
}

/** The chain's time in seconds. A process that has read no block yet reads one, since its own clock may be wrong. */
export async function chainNow(gate: Gate): Promise<number> {
  return timeAt(newestBlock(gate).timestamp || (await readHead(gate.rpc)).timestamp)
}
