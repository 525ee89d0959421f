import { setTimeout as sleep } from 'node:timers/promises'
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
  withHolder,
} from '../../ledger/index.ts'
import { type Decision, ignoreRefusal } from '../../model/index.ts'
import { type Gate, perGate } from '../wallet/index.ts'
import { closeGaps } from './nonce-gaps.ts'
import { isReorgCheckDue, reopenReorged } from './reorg.ts'
import { isOver, LEASE_GRACE_MS, type Patience, runAction } from './runner.ts'

/** How long recovery works on one action. */
const RECOVERY_MS = 10_000

/** The recovery in progress, which concurrent callers share. */
const recoveryOf = perGate((): { running?: Promise<void> } => ({}))

/**
 * Runs every open action that nobody is working on. What is refused stays open with its reservation.
 * With `reorgs`, it first mends what a reorg has undone.
 */
export function recover(gate: Gate, { reorgs = false }: { reorgs?: boolean } = {}): Promise<void> {
  const recovery = recoveryOf(gate)
  recovery.running ??= recoverAll(gate, reorgs)
    .catch(ignoreRefusal)
    .finally(() => {
      recovery.running = undefined
    })
  return recovery.running
}

async function recoverAll(gate: Gate, reorgs: boolean): Promise<void> {
  if (reorgs || isReorgCheckDue(gate)) await reopenReorged(gate).catch(ignoreRefusal)
  // The freeze stage names a gap for as long as this fails.
  if (reorgs) await closeGaps(gate).catch(ignoreRefusal)
  for (const { id, holder } of await gate.ledger.read(openActions))
    if (!isAlive(holder)) await recoverOne(gate, id)
}

async function recoverOne(gate: Gate, id: string): Promise<void> {
  const { ledger } = gate
  const run = (): Promise<Waiting> => runAction(gate, id, { deadline: Date.now() + RECOVERY_MS })
  try {
    await withHolder(RECOVERY_MS + LEASE_GRACE_MS, false, async (holder) => {
      if (!(await ledger.write((tx) => takeLease(tx, id, holder)))) return
      const waiting = await run()
      await ledger.write((tx) => releaseLease(tx, id, holder, waiting))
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
    meanwhile: () => recover(gate, { reorgs: true }),
  }
}

/** Waits for an action that an earlier call made, and runs it whenever nobody else does. */
export function follow(gate: Gate, id: string, signal: AbortSignal | undefined): Promise<Decision> {
  const { ledger } = gate
  const patience = callersPatience(gate, signal)
  return withHolder(gate.settings.waitMs + LEASE_GRACE_MS, false, async (holder) => {
    await reopenReorged(gate).catch(ignoreRefusal)
    for (; ; await sleep(25)) {
      const action = await ledger.read((db) => readAction(db, id))
      if (phaseOf(action) !== 'running') return action.decision
      const isOurs = !isAlive(action.holder) && (await ledger.write((tx) => takeLease(tx, id, holder)))
      if (!isOurs && !isOver(patience)) continue
      const waiting = isOurs ? await runAction(gate, id, patience) : {}
      return ledger.write((tx) => releaseLease(tx, id, holder, waiting))
    }
  })
}
