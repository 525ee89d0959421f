import { setTimeout as sleep } from 'node:timers/promises'
import { ahead, within } from '../../base/index.ts'
import { atPriority } from '../../chain/index.ts'
import {
  type Db,
  isAlive,
  openActions,
  openSteps,
  phaseOf,
  readAction,
  releaseLease,
  takeLease,
  unreadableActions,
  type Waiting,
  withLease,
} from '../../ledger/index.ts'
import { type Decision, ignoreRefusal } from '../../model/index.ts'
import { type Gate, perGate } from '../wallet/index.ts'
import { closeGaps } from './nonce-gaps.ts'
import { isReorgCheckDue, reopenReorged } from './reorg.ts'
import { isOver, LEASE_GRACE_MS, type Patience, runAction } from './runner.ts'

/** How long recovery works on one action. */
const RECOVERY_MS = 10_000

/** How many actions it works on at once. */
const AT_ONCE = 16
/** How long after its start new work waits for a recovery. Most are over by then. */
const HEAD_START_MS = 1_000
/** How often the callers who are waiting look for a reorg, between them. */
const TENDING_MS = 3_000

/** The recovery in progress, which concurrent callers share. */
type Recovery = { running?: Promise<void>; startedAt: number; tendedAt: number; stopping: AbortController }

const recoveryOf = perGate((): Recovery => ({ startedAt: 0, tendedAt: 0, stopping: new AbortController() }))

/** When a recovery first mends what a reorg has undone. `due` is at the account's own pace. */
export type Reorgs = 'now' | 'due' | 'never'

/** Runs every open action that nobody is working on. What is refused stays open with its reservation. */
export function recover(gate: Gate, reorgs: Reorgs = 'due'): Promise<void> {
  const recovery = recoveryOf(gate)
  if (recovery.running) return recovery.running
  recovery.startedAt = performance.now()
  recovery.running = atPriority('inFlight', () => recoverAll(gate, reorgs))
    .catch(ignoreRefusal)
    .finally(() => {
      recovery.running = undefined
    })
  return recovery.running
}

/** Starts a recovery, and gives it a head start. What is `unfinished` by then goes on beside the new work. */
export function recoverBeside(gate: Gate, isAgain: boolean): Promise<{ unfinished?: Promise<void> }> {
  const unfinished = ahead(recover(gate, isAgain ? 'now' : 'due'))
  const leftMs = recoveryOf(gate).startedAt + HEAD_START_MS - performance.now()
  const finished = unfinished.then(() => ({}))
  return within(leftMs, finished, () => ({ unfinished }))
}

/** Lets the recovery take on no more, and waits for its last turns. What is left open, the next process recovers. */
export async function stopRecovery(gate: Gate): Promise<void> {
  const { stopping, running } = recoveryOf(gate)
  stopping.abort()
  await running
}

async function recoverAll(gate: Gate, reorgs: Reorgs): Promise<void> {
  const { signal } = recoveryOf(gate).stopping
  if (reorgs === 'now' || (reorgs === 'due' && (await isReorgCheckDue(gate))))
    await reopenReorged(gate).catch(ignoreRefusal)
  // The freeze stage names a gap for as long as this fails.
  if (reorgs === 'now') await closeGaps(gate).catch(ignoreRefusal)
  const waiting = (await gate.ledger.read(openActions)).filter(({ lease }) => !isAlive(lease))
  async function work(): Promise<void> {
    for (let next = waiting.shift(); next && !signal.aborted; next = waiting.shift())
      await recoverOne(gate, next.id, signal).catch(ignoreRefusal)
  }
  await Promise.all(waiting.slice(0, AT_ONCE).map(work))
}

async function recoverOne(gate: Gate, id: string, signal: AbortSignal): Promise<void> {
  const { ledger } = gate
  const run = (): Promise<Waiting> => runAction(gate, id, { deadline: Date.now() + RECOVERY_MS, signal })
  try {
    await withLease(RECOVERY_MS + LEASE_GRACE_MS, false, async (lease) => {
      if (!(await ledger.write((tx) => takeLease(tx, id, lease)))) return
      const waiting = await run()
      await ledger.write((tx) => releaseLease(tx, id, lease, waiting))
    })
  } catch (error) {
    ignoreRefusal(error)
    // An action whose row cannot be read can be neither leased nor concluded, but later nonces wait for its own.
    if (await ledger.read((db) => holdsUpOthers(db, id))) await run()
  }
}

async function holdsUpOthers(db: Db, id: string): Promise<boolean> {
  const hasNonce = (await openSteps(db)).some(({ actionId, nonce }) => actionId === id && nonce !== undefined)
  return hasNonce && (await unreadableActions(db)).includes(id)
}

/** The patience of a caller who waits for an outcome, and meanwhile sees to the actions that are ahead of it. */
export function callersPatience(gate: Gate, signal: AbortSignal | undefined): Patience {
  return {
    deadline: Date.now() + gate.settings.waitMs,
    signal,
    meanwhile() {
      const recovery = recoveryOf(gate)
      if (performance.now() - recovery.tendedAt < TENDING_MS) return Promise.resolve()
      recovery.tendedAt = performance.now()
      return within(HEAD_START_MS, ahead(recover(gate, 'now')), () => {})
    },
  }
}

/** Waits for an action that an earlier call made, and runs it whenever nobody else does. */
export function follow(gate: Gate, id: string, signal: AbortSignal | undefined): Promise<Decision> {
  const { ledger } = gate
  const patience = callersPatience(gate, signal)
  return withLease(gate.settings.waitMs + LEASE_GRACE_MS, false, async (lease) => {
    await reopenReorged(gate).catch(ignoreRefusal)
    for (; ; await sleep(25)) {
      const action = await ledger.read((db) => readAction(db, id))
      if (phaseOf(action) !== 'running') return action.decision
      const isOurs = !isAlive(action.lease) && (await ledger.write((tx) => takeLease(tx, id, lease)))
      if (!isOurs && !isOver(patience)) continue
      const waiting = isOurs ? await runAction(gate, id, patience) : {}
      return ledger.write((tx) => releaseLease(tx, id, lease, waiting))
    }
  })
}
