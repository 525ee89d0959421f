import type { Hex } from 'viem'
import type { Progress } from '../../accounts/index.ts'
import { readHead } from '../../chain/index.ts'
import {
  attemptsOf,
  isUndecided,
  readWalletState,
  type Step,
  type StoredAttempt,
  stepsOf,
} from '../../ledger/index.ts'
import { Frozen, InputError, messageOf, Refusal, toRefusal } from '../../model/index.ts'
import { createRun } from '../check/index.ts'
import { checkFreeze, freezeWallet, type Gate, journalFor, observe } from '../wallet/index.ts'
import { abandonIfDue, withdrawUnsent } from './abandon.ts'
import { clearAgain, failureOf, isPassing, replaceStep } from './resume.ts'
import { dropStep, settleLanded } from './settle.ts'
import { type Signed, signStep } from './sign.ts'

/** Where an action stands after one move: `moved` if a step ended, or else why it is still waiting. */
export type Advance = { moved: true } | { moved: false; hash?: Hex; reason?: string; frozen?: boolean }

type Pending = Extract<Progress, { state: 'pending' }>
type Violated = Extract<Progress, { state: 'violated' }>

const MOVED: Advance = { moved: true }

/** Sends a signed step, and settles it if the answer already decides it. */
export async function sendSigned(gate: Gate, { step, attempt }: Signed): Promise<Advance> {
  return accept(
    gate,
    step,
    await gate.executor.send(step.plan.order, attempt, journalFor(gate, step.actionId)),
  )
}

/**
 * Makes one move on an action whose lease the caller holds: the chain is asked first, and only
 * then, if `maySend`, is anything sent again.
 */
export async function advance(gate: Gate, id: string, maySend: boolean): Promise<Advance> {
  const { steps, step, attempts } = await gate.ledger.read(async (db) => {
    const steps = await stepsOf(db, id)
    const step = steps.find(isUndecided)
    return { steps, step, attempts: step ? await attemptsOf(db, step) : [] }
  })
  if (!step) return MOVED
  const last = attempts.at(-1)
  if (!last) return startStep(gate, steps, step)
  const progress = await gate.executor.status(step.plan.order, attempts, journalFor(gate, id))
  if (progress.state !== 'pending' || !maySend) return accept(gate, step, progress)
  const move = progress.resend
    ? sendAgain(gate, steps, step, last, progress)
    : waitOrAbandon(gate, step, progress)
  return move.catch((error) => ({ ...waitingOn(error), hash: progress.hash }))
}

/** An error proves nothing about a transaction, so the action goes on waiting. */
export function waitingOn(error: unknown): Advance & { moved: false } {
  return { moved: false, reason: messageOf(error), frozen: error instanceof Frozen }
}

async function startStep(gate: Gate, steps: Step[], step: Step): Promise<Advance> {
  if (step.position === 0) {
    const reason = 'its process ended after the budget was reserved and before anything was signed'
    await dropStep(gate, step, {
      code: 'NOT_SENT',
      reason,
      hint: 'Send it again.',
      retryable: true,
      stage: 'execute',
    })
    return MOVED
  }
  const run = createRun(step.actionId)
  let signed: Signed
  try {
    await gate.executor.unlock?.()
    const again = await clearAgain(gate, run, { steps, position: step.position })
    signed = await signStep(again.clearance, again.step)
  } catch (error) {
    if (error instanceof InputError || isPassing(toRefusal(error))) throw error
    await dropStep(gate, step, failureOf(toRefusal(error), run))
    return MOVED
  }
  return sendSigned(gate, signed)
}

/** A frozen wallet sends nothing, and what was authorized before a change to the registries must pass anew. */
async function sendAgain(
  gate: Gate,
  steps: Step[],
  step: Step,
  last: StoredAttempt,
  progress: Pending,
): Promise<Advance> {
  const standing = await checkFreeze(gate)
  const { epoch, digest, nonce } = standing.snapshot
  const isAuthorized =
    last.cancels !== undefined || (step.plan.epoch === epoch && step.plan.digest === digest)
  const stored = { step, attempt: last }
  if (!gate.executor.ownsNonces)
    return isAuthorized ? sendSigned(gate, stored) : passAnew(gate, steps, stored, progress)
  const isNext = step.nonce === nonce
  const isStuck = isNext && Date.now() - last.createdAt > gate.settings.repriceAfterMs
  if (isAuthorized && !isStuck) return sendSigned(gate, stored)
  // It can be traced only once those ahead of it have landed.
  if (!isNext) return { moved: false, hash: last.id as Hex, reason: `it waits for nonce ${nonce}` }
  try {
    return await sendSigned(gate, await replaceStep(gate, standing, steps, step, last))
  } catch (error) {
    if (
      !isAuthorized ||
      error instanceof Frozen ||
      !(error instanceof Refusal || error instanceof InputError)
    )
      throw error
    const sent = await sendSigned(gate, stored)
    return sent.moved ? sent : { ...sent, reason: `it could not be priced again: ${error.message}` }
  }
}

/** A remote executor's step has no nonce to cancel, so if it is refused now it can only be kept from going again. */
async function passAnew(
  gate: Gate,
  steps: Step[],
  { step, attempt }: Signed,
  progress: Pending,
): Promise<Advance> {
  let again: Step
  try {
    again = (await clearAgain(gate, createRun(step.actionId), { steps, position: step.position })).step
  } catch (error) {
    if (!(error instanceof Refusal) || isPassing(error) || error instanceof Frozen) throw error
    const reason = `it no longer passes the gate: ${error.message}`
    if (!progress.isUnsent) return waitOrAbandon(gate, step, { ...progress, reason })
    await withdrawUnsent(gate, step, attempt, reason)
    return MOVED
  }
  return sendSigned(gate, { step: again, attempt })
}

async function waitOrAbandon(gate: Gate, step: Step, progress: Pending): Promise<Advance> {
  const { hash, reason, absentSince } = progress
  if (absentSince === undefined) return { moved: false, hash, reason }
  if (await abandonIfDue(gate, step, absentSince, reason)) return MOVED
  const wayOut = 'from an hour after its last send, the owner can close it with `interlock unfreeze`'
  return { moved: false, hash, reason: `${reason}; ${wayOut}` }
}

/** Why a block does not count yet, if it does not. */
async function lackOfDepth({ rpc, settings }: Gate, block: bigint): Promise<string | undefined> {
  const needed = settings.confirmations
  const depth = needed > 1 ? Number((await readHead(rpc)).number - block) + 1 : 1
  return depth < needed ? `it has ${Math.max(depth, 0)} of ${needed} confirmations` : undefined
}

/** Freezes at once, but gives up the step only when what took its nonce is confirmed. */
async function acceptViolation(
  gate: Gate,
  step: Step,
  { code, reason, hash, block }: Violated,
): Promise<Advance> {
  // An affirmation accepts every nonce used up to its block.
  const isAffirmed = block !== undefined && block <= (await observe(gate)).snapshot.affirmedBlock
  const shallow = block !== undefined && (await lackOfDepth(gate, block))
  const isRepeat = shallow && (await gate.ledger.read(readWalletState)).freeze
  if (!isAffirmed && !isRepeat) await freezeWallet(gate, { code, reason })
  if (shallow) return { moved: false, reason: `${reason}; ${shallow}`, frozen: !isAffirmed }
  const paid = hash && {
    mayHavePaid: true,
    hint: `Do not send it again before you have looked at transaction ${hash}.`,
  }
  await dropStep(gate, step, { code, reason, frozen: !isAffirmed, ...paid }, hash !== undefined)
  return MOVED
}

async function accept(gate: Gate, step: Step, progress: Progress): Promise<Advance> {
  switch (progress.state) {
    case 'pending':
      return { moved: false, hash: progress.hash, reason: progress.reason }
    case 'landed': {
      const { hash, blockNumber } = progress.receipt
      const reason = await lackOfDepth(gate, blockNumber)
      if (reason) return { moved: false, hash, reason }
      await settleLanded(gate, step, progress)
      return MOVED
    }
    case 'dead':
      await dropStep(gate, step, {
        code: progress.code,
        reason: progress.reason,
        hint: 'Nothing was sent. Once the cause is mended, the same action can go again.',
        stage: 'execute',
      })
      return MOVED
    case 'violated':
      return acceptViolation(gate, step, progress)
  }
}
