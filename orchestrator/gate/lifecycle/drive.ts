import { setTimeout as sleep } from 'node:timers/promises'
import type { Hex } from 'viem'
import { stringify, within } from '../../base/index.ts'
import {
  type ActionRow,
  append,
  attemptsOf,
  type Db,
  type Holder,
  isAlive,
  isUndecided,
  openActions,
  readAction,
  saveAction,
  stepsOf,
  transactionsOf,
  unreadableActions,
  withHolder,
} from '../../ledger/index.ts'
import type { Decision } from '../../model/index.ts'
import type { Gate } from '../wallet/index.ts'
import { type Advance, advance, waitingOn } from './advance.ts'
import { closeGaps } from './nonce-gaps.ts'
import { reopenReorged } from './reorg.ts'

/** How long a sent transaction is left alone before it is sent again and those ahead of it are looked at. */
const NUDGE_MS = 3_000
/** A lease outlasts its holder's wait by this much, for the requests still in flight. */
export const LEASE_GRACE_MS = 20_000
/** How long recovery works on one action. */
const RECOVERY_MS = 10_000
/** How often recovery checks the newest settled step against a reorg, unless asked to. */
const REORG_CHECK_MS = 60_000

/** When to stop waiting. */
export type Patience = { deadline: number; signal?: AbortSignal }

const isOver = ({ deadline, signal }: Patience): boolean => Date.now() >= deadline || signal?.aborted === true

/** An abandoned action is unknown too, but closed. */
const isWaiting = ({ open, decision }: ActionRow): boolean => open && decision.status === 'unknown'

const isUnsettled = async (db: Db, id: string): Promise<boolean> => (await stepsOf(db, id)).some(isUndecided)

/** Works on an action, whose lease the caller holds, until the chain has decided it or time is up. */
export async function drive(
  gate: Gate,
  id: string,
  patience: Patience,
  first: Promise<Advance>,
): Promise<Advance> {
  const bounded = (move: Promise<Advance>, ms = patience.deadline - Date.now()): Promise<Advance> =>
    within(Math.max(ms, NUDGE_MS), move.catch(waitingOn), () => ({
      moved: false,
    }))
  // A remote write can block for minutes after its transaction has landed, so the chain is asked meanwhile.
  let latest = await bounded(first, gate.executor.ownsNonces ? undefined : NUDGE_MS)
  let nudgedAt = Date.now()
  for (let pause = 0; ; pause = latest.moved ? 0 : Math.min(pause * 2 + 10, gate.executor.pollMs)) {
    if (latest.moved && !(await gate.ledger.read((db) => isUnsettled(db, id)))) return latest
    if (isOver(patience) || (!latest.moved && latest.frozen)) return latest
    await sleep(pause)
    const isDue = Date.now() - nudgedAt >= NUDGE_MS
    if (isDue) {
      nudgedAt = Date.now()
      await recover(gate, { reorgs: true })
    }
    const earlier = latest
    latest = await bounded(advance(gate, id, isDue || !gate.executor.ownsNonces))
    if (!latest.moved && !earlier.moved && !isDue) latest.reason ??= earlier.reason
  }
}

/** Takes an action's lease, unless someone alive holds it. */
function takeLease(gate: Gate, id: string, holder: Holder): Promise<boolean> {
  return gate.ledger.write(async (tx) => {
    const action = await readAction(tx, id)
    if (!action.open || isAlive(action.holder)) return false
    await saveAction(tx, { ...action, holder })
    return true
  })
}

/** Gives a lease back, and records why the action is still waiting if it is. `told` says when its caller hears. */
export function releaseLease(
  gate: Gate,
  id: string,
  holder: Holder,
  latest: Advance,
  told?: 'now' | 'later',
): Promise<Decision> {
  return gate.ledger.write(async (tx) => {
    const action = await readAction(tx, id)
    const isOpen = isWaiting(action)
    const decision = isOpen ? await waitingDecision(tx, gate, action.decision, latest) : action.decision
    if (
      isOpen &&
      stringify([decision.code, decision.transactions]) !==
        stringify([action.decision.code, action.decision.transactions])
    )
      await append(tx, 'decision', decision)
    // Until it is told, the caller still waits, so an identical action is another one. A crash ends the lease.
    const isKept = action.holder?.token !== holder.token || (told === 'later' && !isOpen)
    await saveAction(tx, {
      ...action,
      decision,
      answered: action.answered || (told === 'now' && !isOpen),
      holder: isKept ? action.holder : undefined,
    })
    return decision
  })
}

async function waitingDecision(db: Db, gate: Gate, decision: Decision, latest: Advance): Promise<Decision> {
  const { hash: reported, reason, frozen = false } = latest.moved ? {} : latest
  const steps = await stepsOf(db, decision.id)
  const step = steps.find(isUndecided)
  const signed =
    step && gate.executor.ownsNonces
      ? ((await attemptsOf(db, step)).at(-1)?.id as Hex | undefined)
      : undefined
  const hash = signed ?? reported
  return {
    ...decision,
    stage: 'execute',
    code: 'PENDING',
    reason: `the outcome is not known yet${reason ? `: ${reason}` : ''}`,
    hint: `Do not send it as a new action. The same action again gives the outcome once there is one. \`interlock show ${decision.id}\` only looks.`,
    retryable: true,
    frozen,
    transactions: [
      ...transactionsOf(steps),
      ...(step && hash ? [{ step: step.position, hash, status: 'pending' as const }] : []),
    ],
  }
}

/**
 * Settles against the chain every open action that nobody is working on, and sends again what may be.
 * A failure leaves the action open with its reservation, so this never throws.
 */
export function recover(gate: Gate, options: { reorgs?: boolean } = {}): Promise<void> {
  gate.recovery ??= recoverAll(gate, options.reorgs ?? false)
    .catch(() => {})
    .finally(() => {
      gate.recovery = undefined
    })
  return gate.recovery
}

async function recoverAll(gate: Gate, reorgs: boolean): Promise<void> {
  const sinceCheck = Date.now() - gate.reorgCheckedAt
  // Stage 0 notices an undone step by its nonce, which a remote executor's steps lack.
  if (reorgs || sinceCheck > REORG_CHECK_MS || !gate.executor.ownsNonces)
    await reopenReorged(gate).catch(() => {})
  // Stage 0 names a gap for as long as this fails.
  if (reorgs) await closeGaps(gate).catch(() => {})
  for (const { id, holder } of await gate.ledger.read(openActions))
    if (!isAlive(holder)) await recoverOne(gate, id).catch(() => nudgeUnreadable(gate, id))
}

function recoverOne(gate: Gate, id: string): Promise<void> {
  const work = async (): Promise<Advance> => {
    for (let maySend = true; ; ) {
      const latest = await advance(gate, id, maySend)
      const isDone = latest.moved
        ? !(await gate.ledger.read((db) => isUnsettled(db, id)))
        : !maySend || latest.frozen || latest.reason
      if (isDone) return latest
      maySend = latest.moved
    }
  }
  return withHolder(RECOVERY_MS + LEASE_GRACE_MS, false, async (holder) => {
    if (!(await takeLease(gate, id, holder))) return
    const latest = await within<Advance>(RECOVERY_MS, work().catch(waitingOn), () => ({ moved: false }))
    await releaseLease(gate, id, holder, latest)
  })
}

/**
 * An action whose row cannot be read can be neither leased, signed again nor concluded. What was signed for it
 * still goes again, since later nonces wait for it.
 */
async function nudgeUnreadable(gate: Gate, id: string): Promise<void> {
  if (gate.executor.ownsNonces && (await gate.ledger.read(unreadableActions)).includes(id))
    await within(RECOVERY_MS, advance(gate, id, true).catch(waitingOn), () => ({ moved: false }))
}

/** Waits for an action that an earlier call made, working on it whenever nobody else is. */
export function follow(gate: Gate, id: string, patience: Patience): Promise<Decision> {
  return withHolder(patience.deadline - Date.now() + LEASE_GRACE_MS, false, async (holder) => {
    await reopenReorged(gate).catch(() => {})
    for (; ; await sleep(25)) {
      const action = await gate.ledger.read((db) => readAction(db, id))
      if (!isWaiting(action)) return action.decision
      const takes = !isAlive(action.holder) && (await takeLease(gate, id, holder))
      if (!takes && !isOver(patience)) continue
      const latest = takes
        ? await drive(gate, id, patience, advance(gate, id, true))
        : { moved: false as const }
      return releaseLease(gate, id, holder, latest)
    }
  })
}
