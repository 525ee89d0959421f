import type { Hex } from 'viem'
import { stringify } from '../../base/index.ts'
import type { Decision } from '../../model/index.ts'
import { isAlive, type Lease } from '../lease.ts'
import type { Db, Tx } from '../ledger.ts'
import { readAction, saveAction } from '../rows/actions.ts'
import { attemptsOf } from '../rows/attempts.ts'
import { isUndecided, stepsOf } from '../rows/steps.ts'
import { append } from '../trail.ts'
import { transactionsOf } from './conclude.ts'
import { phaseOf } from './state.ts'

// One process at a time works on an action: the one that holds its lease.

/** What is known of an action that the chain has yet to decide. */
export type Waiting = { hash?: Hex; reason?: string; frozen?: boolean }

/** Takes an action's lease, unless someone alive holds it. */
export async function takeLease(tx: Tx, id: string, lease: Lease): Promise<boolean> {
  const action = await readAction(tx, id)
  if (!action.open || isAlive(action.lease)) return false
  await saveAction(tx, { ...action, lease })
  return true
}

/** Gives a lease back, and records why the action is still waiting if it is. `told` says when its caller hears. */
export async function releaseLease(
  tx: Tx,
  id: string,
  lease: Lease,
  waiting: Waiting,
  told?: 'now' | 'later',
): Promise<Decision> {
  const action = await readAction(tx, id)
  const isRunning = phaseOf(action) === 'running'
  const decision = isRunning ? await waitingDecision(tx, action.decision, waiting) : action.decision
  const gist = ({ code, transactions }: Decision): string => stringify([code, transactions])
  if (gist(decision) !== gist(action.decision)) await append(tx, 'decision', decision)
  // A caller that has yet to be told still waits, so an identical action is another one. A crash ends the lease.
  const isKept = action.lease?.token !== lease.token || (told === 'later' && !isRunning)
  await saveAction(tx, {
    ...action,
    decision,
    answered: action.answered || (told === 'now' && !isRunning),
    lease: isKept ? action.lease : undefined,
  })
  return decision
}

async function waitingDecision(
  db: Db,
  decision: Decision,
  { hash: reported, reason, frozen = false }: Waiting,
): Promise<Decision> {
  const steps = await stepsOf(db, decision.id)
  const step = steps.find(isUndecided)
  const signed = step?.nonce === undefined ? undefined : (await attemptsOf(db, step)).at(-1)
  const hash = (signed?.id as Hex | undefined) ?? reported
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
