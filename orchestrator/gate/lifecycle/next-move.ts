import type { Hex } from 'viem'
import type { Progress } from '../../accounts/index.ts'
import { RpcError, type Snapshot } from '../../chain/index.ts'
import {
  ABANDONED,
  type ActionState,
  type Drop,
  type Failure,
  type FreezeCause,
  type Sent,
  type Step,
  type StoredAttempt,
  StoreFailure,
  type Waiting,
} from '../../ledger/index.ts'
import {
  type Code,
  Frozen,
  InterlockError,
  messageOf,
  NotYet,
  Refusal,
  type Stage,
} from '../../model/index.ts'
import type { Settings, Standing } from '../wallet/index.ts'

// All that decides what becomes of an action in the ledger. Nothing here reads or writes anything.

/** How long after a step's last send an affirmation gives it up. A remote executor's write can take ten minutes. */
const ABANDON_AFTER_SECONDS = 3_600
const WAY_OUT = 'from an hour after its last send, the owner can close it with `interlock unfreeze`'
/** The refusals that say nothing against an action, besides those of the node and the store. */
const PASSING: Code[] = [
  'CHECK_FAILED',
  'CHECK_TIMEOUT',
  'SIMULATOR_UNAVAILABLE',
  'FEE_UNKNOWN',
  'ACTION_UNREADABLE',
  'SUPERSEDED',
]
/** A signer that refuses for good looks like one that is down. So it is asked again only while a caller waits. */
const SIGNER_FAULTS: Code[] = ['SIGNER_FAILED', 'SIGNER_TIMEOUT']
const SIGNER_REST_MS = 3_000

type ProgressOf<State> = Extract<Progress, { state: State }>

/** A try at signing that did not succeed, and the stage that stopped it. */
export type Setback = { move: 'sign' | 'recheck' | 'cancel'; error: unknown; stage?: Stage }

/** What the runner has learned and done for a step in this turn. */
export type Seen = {
  settings: Pick<Settings, 'confirmations' | 'repriceAfterMs'>
  /** The machine's clock in milliseconds, and the chain's in seconds. */
  clock: number
  chainTime: number
  /** The last send is long enough ago for another. */
  maySend: boolean
  /** A caller waits for the outcome. Otherwise this is recovery. */
  isAwaited: boolean
  /** The last attempt has just passed the gate, and has yet to go. */
  isCleared?: boolean
  hasSent?: boolean
  hasFrozen?: boolean
  setback?: Setback
  /** What the chain, and then the executor, says of the attempts. */
  progress?: Progress
  /** The newest block's number. */
  head?: bigint
  /** The registries, whether or not the wallet is frozen. */
  registries?: Pick<Snapshot, 'epoch' | 'affirmedAt' | 'affirmedBlock'>
  /** The wallet as the freeze stage passed it. */
  standing?: Standing
}

/** One thing for the runner to do. */
export type Move =
  | { kind: 'ask'; what: 'progress' | 'head' | 'registries' | 'standing' }
  /** Put the remaining steps through the gate again, and sign the first; above its last fees if it was sent. */
  | { kind: 'sign' }
  /** The same without a new signature, for a step that has no nonce to be replaced at. */
  | { kind: 'recheck' }
  /** Sign an empty transaction at the step's nonce. */
  | { kind: 'cancel'; standing: Standing; cancels: NonNullable<StoredAttempt['cancels']> }
  | { kind: 'send' }
  | { kind: 'freeze'; cause: FreezeCause; unlessFrozen: boolean }
  | { kind: 'settle'; landed: ProgressOf<'landed'> }
  | ({ kind: 'drop' } & Drop)
  | ({ kind: 'wait'; restMs?: number } & Waiting)
  | { kind: 'stop' }

const ask = (what: Extract<Move, { kind: 'ask' }>['what']): Move => ({ kind: 'ask', what })

/** The next move for an action. The chain is asked first, and only then is anything sent again. */
export function nextMove(state: ActionState, seen: Seen): Move {
  if (state.kind === 'reserved') return whenReserved(state.step, seen)
  if (state.kind !== 'sent') return { kind: 'stop' }
  const { progress } = seen
  if (seen.isCleared && !seen.hasSent) return { kind: 'send' }
  switch (progress?.state) {
    case undefined:
      return ask('progress')
    case 'pending':
      return whenPending(state, progress, seen)
    case 'landed':
      return whenLanded(progress, seen)
    case 'violated':
      return whenViolated(progress, seen)
    case 'dead': {
      const hint = 'Nothing was sent. Once the cause is mended, the same action can go again.'
      return {
        kind: 'drop',
        failure: { code: progress.code, reason: progress.reason, hint, stage: 'execute' },
      }
    }
  }
}

/** An error proves nothing about a transaction, so the action goes on waiting. */
export function waitOn(error: unknown, hash?: Hex): Extract<Move, { kind: 'wait' }> {
  const restMs = isSignerFault(error) ? SIGNER_REST_MS : 0
  return { kind: 'wait', hash, reason: messageOf(error), frozen: error instanceof Frozen, restMs }
}

function isSignerFault(error: unknown): boolean {
  return error instanceof Refusal && SIGNER_FAULTS.includes(error.code)
}

/** A refusal as the reason why a step was never signed. */
export function failureOf(refusal: Refusal, stage: Stage = 'execute'): Failure {
  const { code, message: reason, hint, retryable } = refusal
  return { code, reason, hint, retryable, frozen: refusal instanceof Frozen, stage }
}

/** Whether an error is the gate's "no" to the action itself, and not a fault that may pass. */
function isVerdict(error: unknown, { isAwaited }: Seen): error is Refusal {
  if (isAwaited && isSignerFault(error)) return false
  const isFault = error instanceof RpcError || error instanceof StoreFailure || error instanceof NotYet
  return error instanceof Refusal && !isFault && !PASSING.includes(error.code)
}

/** The first step is signed by the call that reserves it, so one that is found unsigned has lost its process. */
function whenReserved({ position }: Step, seen: Seen): Move {
  const { setback } = seen
  if (position === 0) {
    const reason = 'its process ended after the budget was reserved and before anything was signed'
    return {
      kind: 'drop',
      failure: { code: 'NOT_SENT', reason, hint: 'Send it again.', retryable: true, stage: 'execute' },
    }
  }
  if (!setback) return { kind: 'sign' }
  const { error, stage } = setback
  return isVerdict(error, seen) ? { kind: 'drop', failure: failureOf(error, stage) } : waitOn(error)
}

/** A frozen wallet sends nothing, and what was authorized before a change to the registries must pass anew. */
function whenPending(state: Sent, progress: ProgressOf<'pending'>, seen: Seen): Move {
  const { standing, setback } = seen
  if (seen.hasSent && setback)
    return {
      kind: 'wait',
      hash: progress.hash,
      reason: `it could not be priced again: ${messageOf(setback.error)}`,
    }
  if (seen.hasSent || !(seen.maySend || progress.isDue))
    return { kind: 'wait', hash: progress.hash, reason: progress.reason }
  if (!progress.resend) return waitOrAbandon(state.step, progress, seen)
  if (!standing) return ask('standing')

  const { step, attempts } = state
  const last = attempts.at(-1) as StoredAttempt
  const { epoch, digest, nonce } = standing.snapshot
  const isAuthorized =
    last.cancels !== undefined || (step.plan.epoch === epoch && step.plan.digest === digest)
  if (step.nonce === undefined) return isAuthorized ? { kind: 'send' } : passAnew(step, last, progress, seen)
  const isNext = step.nonce === nonce
  const isStuck = isNext && !progress.isDue && seen.clock - last.createdAt > seen.settings.repriceAfterMs
  if (isAuthorized && !isStuck) return { kind: 'send' }
  // It can be traced only once those ahead of it have landed.
  if (!isNext) return { kind: 'wait', hash: last.id as Hex, reason: `it waits for nonce ${nonce}` }
  if (!setback) return last.cancels ? { kind: 'cancel', standing, cancels: last.cancels } : { kind: 'sign' }
  return afterFailedReplacement(setback, { ...seen, standing }, isAuthorized, progress)
}

function afterFailedReplacement(
  { move, error }: Setback,
  seen: Seen & { standing: Standing },
  isAuthorized: boolean,
  { hash }: ProgressOf<'pending'>,
): Move {
  if (error instanceof Frozen) return waitOn(error, hash)
  // Too dear to speed up is no reason to give up a step that is still authorized.
  const isOnlyTooDear = isAuthorized && error instanceof Refusal && error.code.startsWith('FEE_')
  if (move === 'sign' && !isOnlyTooDear && isVerdict(error, seen)) {
    const reason = `it was cancelled at its nonce, since it no longer passes the gate: ${error.message}`
    return { kind: 'cancel', standing: seen.standing, cancels: { code: 'CANCELLED', reason } }
  }
  return isAuthorized && error instanceof InterlockError ? { kind: 'send' } : waitOn(error, hash)
}

/** A step with no nonce cannot be cancelled, so if it is refused now it can only be kept from going again. */
function passAnew(step: Step, last: StoredAttempt, progress: ProgressOf<'pending'>, seen: Seen): Move {
  if (!seen.setback) return { kind: 'recheck' }
  const { error } = seen.setback
  if (error instanceof Frozen || !isVerdict(error, seen)) return waitOn(error, progress.hash)
  const reason = `it no longer passes the gate: ${error.message}`
  if (!progress.isUnsent) return waitOrAbandon(step, { ...progress, reason }, seen)
  return {
    kind: 'drop',
    failure: { code: 'CANCELLED', reason: `it was never sent, and ${reason}` },
    unsent: last,
  }
}

/**
 * Closes a step that the chain cannot decide, once the owner has affirmed the wallet long after its last send.
 * Nothing proves that it cannot land, so it is charged in full and its outcome stays unknown.
 */
function waitOrAbandon(
  step: Step,
  { hash, reason, absentSince }: ProgressOf<'pending'>,
  { chainTime, registries }: Seen,
): Move {
  if (absentSince === undefined) return { kind: 'wait', hash, reason }
  const wait: Move = { kind: 'wait', hash, reason: `${reason}; ${WAY_OUT}` }
  const due = absentSince / 1000 + ABANDON_AFTER_SECONDS
  if (chainTime < due) return wait
  if (!registries) return ask('registries')
  if (registries.epoch <= step.plan.epoch || Number(registries.affirmedAt) < due) return wait
  const failure = {
    code: ABANDONED,
    reason: `the owner affirmed the wallet over an hour after its last send, so it is no longer followed: ${reason ?? 'the chain shows no transaction for it'}`,
    hint: "Its budget stays spent. See in the executor's own history that it is over before you send it as a new action.",
  }
  return { kind: 'drop', failure, keepsClaim: true }
}

const needsHead = ({ settings, head }: Seen): boolean => settings.confirmations > 1 && head === undefined

/** Why a block does not count yet, if it does not. */
function lackOfDepth(block: bigint, { settings: { confirmations }, head = block }: Seen): string | undefined {
  const depth = Number(head - block) + 1
  return depth < confirmations ? `it has ${Math.max(depth, 0)} of ${confirmations} confirmations` : undefined
}

function whenLanded(landed: ProgressOf<'landed'>, seen: Seen): Move {
  if (needsHead(seen)) return ask('head')
  const { hash, blockNumber } = landed.receipt
  const reason = lackOfDepth(blockNumber, seen)
  return reason ? { kind: 'wait', hash, reason } : { kind: 'settle', landed }
}

/** Freezes at once, but gives up the step only when what took its nonce is confirmed. */
function whenViolated({ code, reason, hash, block }: ProgressOf<'violated'>, seen: Seen): Move {
  if (block !== undefined && !seen.registries) return ask('registries')
  if (block !== undefined && needsHead(seen)) return ask('head')
  // An affirmation accepts every nonce used up to its block.
  const frozen = block === undefined || block > (seen.registries?.affirmedBlock ?? 0n)
  const shallow = block === undefined ? undefined : lackOfDepth(block, seen)
  if (frozen && !seen.hasFrozen)
    return { kind: 'freeze', cause: { code, reason }, unlessFrozen: shallow !== undefined }
  if (shallow) return { kind: 'wait', reason: `${reason}; ${shallow}`, frozen }
  const paid = hash && {
    mayHavePaid: true,
    hint: `Do not send it again before you have looked at transaction ${hash}.`,
  }
  return { kind: 'drop', failure: { code, reason, frozen, ...paid }, keepsClaim: hash !== undefined }
}
