import { setTimeout as sleep } from 'node:timers/promises'
import { within } from '../../base/index.ts'
import { atLeastPriority } from '../../chain/index.ts'
import type { Sent, Waiting } from '../../ledger/index.ts'
import type { Gate } from '../wallet/index.ts'
import { type Turn, takeTurn } from './moves.ts'

/** The least time that a turn is given, and how often a waiting runner sees to other actions. */
const TURN_MS = 3_000

/** A lease outlasts its holder's wait by this much, for the requests still in flight. */
export const LEASE_GRACE_MS = 20_000

/** When to stop. */
export type Patience = {
  deadline: number
  signal?: AbortSignal
  /** What to do now and then while the chain is waited for. Without it the runner does what it can, and waits for no block. */
  meanwhile?(): Promise<void>
}

/** Whether the time is up, or the caller has left. */
export function isOver({ deadline, signal }: Patience): boolean {
  return Date.now() >= deadline || signal?.aborted === true
}

/**
 * The one runner, for new, retried and recovered actions alike. It takes turns on an action whose lease the
 * caller holds, until the chain has decided it or patience ends. Gives what the action still waits for.
 */
export function runAction(gate: Gate, id: string, patience: Patience, signed?: Sent): Promise<Waiting> {
  return atLeastPriority('inFlight', () => takeTurns(gate, id, patience, signed))
}

async function takeTurns(gate: Gate, id: string, patience: Patience, signed?: Sent): Promise<Waiting> {
  const { pace } = gate.account.executor
  const { meanwhile } = patience
  const isAwaited = meanwhile !== undefined
  const bounded = (turn: Promise<Turn>, ms = patience.deadline - Date.now()): Promise<Turn> =>
    within(Math.max(ms, TURN_MS), turn, () => ({ kind: 'wait' }))

  let turn = await bounded(
    takeTurn(gate, id, { maySend: true, isAwaited }, signed),
    meanwhile && pace.firstSendMs,
  )
  let [sentAt, tendedAt, maySend] = [Date.now(), Date.now(), true]
  for (
    let pause = 0;
    turn.kind !== 'stop';
    pause = turn.kind === 'moved' ? 0 : Math.min(pause * 2 + 10, pace.pollMs)
  ) {
    const waiting: Extract<Turn, { kind: 'wait' }> | undefined = turn.kind === 'wait' ? turn : undefined
    // After a send that nothing objected to, one more look often finds the receipt.
    const hasDoneAll = !meanwhile && waiting && (waiting.reason !== undefined || !maySend)
    if (isOver(patience) || waiting?.frozen || hasDoneAll) return waiting ?? {}
    await sleep(Math.max(pause, Math.min(waiting?.restMs ?? 0, patience.deadline - Date.now())))
    if (meanwhile && Date.now() - tendedAt >= TURN_MS) {
      tendedAt = Date.now()
      await meanwhile()
    }
    maySend = meanwhile ? Date.now() - sentAt >= pace.resendMs : !waiting
    if (maySend) sentAt = Date.now()
    turn = await bounded(takeTurn(gate, id, { maySend, isAwaited }))
    // Only a send finds out why a transaction waits, so its reason stands until the next.
    if (turn.kind === 'wait' && !maySend) turn.reason ??= waiting?.reason
  }
  return {}
}
