import { readHead, timeAt } from '../../chain/index.ts'
import {
  type ActionState,
  readActionState,
  readWalletState,
  type Sent,
  type Step,
  type StoredAttempt,
} from '../../ledger/index.ts'
import { createRun } from '../check/index.ts'
import { checkFreeze, freezeWallet, type Gate, journalFor, newestBlock, observe } from '../wallet/index.ts'
import { type Move, nextMove, type Seen, type Setback, waitOn } from './next-move.ts'
import { priceEmptyTransfer, replacementFees } from './replacement-fees.ts'
import { clearAgain } from './resume.ts'
import { giveUpStep, settleStep } from './settle.ts'
import { type Signed, signCancellation, signStep } from './sign.ts'

type Undecided = Extract<ActionState, { step: Step }>

/** How a turn ended: with the action decided, with one more of its steps decided, or waiting. */
export type Turn = Extract<Move, { kind: 'wait' | 'stop' }> | { kind: 'moved' }

/** Makes the moves that `nextMove` chooses, until a step ends or must wait. `signed` has just been stored. */
export async function takeTurn(
  gate: Gate,
  id: string,
  given: Pick<Seen, 'maySend' | 'isAwaited'>,
  signed?: Sent,
): Promise<Turn> {
  const readState = (): Promise<ActionState> => gate.ledger.read((db) => readActionState(db, id))
  const chainTime = timeAt(newestBlock(gate).timestamp)
  let seen: Seen = {
    settings: gate.settings,
    clock: Date.now(),
    chainTime,
    ...given,
    isCleared: signed !== undefined,
  }
  try {
    for (let state = signed ?? (await readState()); ; ) {
      const move = nextMove(state, seen)
      if (move.kind === 'wait' || move.kind === 'stop') return move
      const { step } = state as Undecided
      if (move.kind === 'settle' || move.kind === 'drop') {
        await (move.kind === 'settle' ? settleStep(gate, step, move.landed) : giveUpStep(gate, step, move))
        return { kind: 'step' in (await readState()) ? 'moved' : 'stop' }
      }
      const { cleared, ...learned } = await make(gate, state as Undecided, move)
      seen = { ...seen, ...learned, ...(cleared && { isCleared: true, setback: undefined }) }
      state = cleared ?? state
    }
  } catch (error) {
    return waitOn(error, seen.progress?.state === 'pending' ? seen.progress.hash : undefined)
  }
}

/** What a move adds to what is seen. `cleared` is the action's state if its step has passed the gate anew. */
type Learned = Partial<Seen> & { cleared?: Sent }

async function make(
  gate: Gate,
  state: Undecided,
  move: Exclude<Move, { kind: 'settle' | 'drop' | 'wait' | 'stop' }>,
): Promise<Learned> {
  const { executor } = gate.account
  const { step } = state
  const attempts = state.kind === 'sent' ? state.attempts : []
  const journal = journalFor(gate, step.actionId)
  switch (move.kind) {
    case 'ask':
      if (move.what === 'progress')
        return { progress: await executor.status(step.plan.order, attempts, journal) }
      if (move.what === 'head') return { head: (await readHead(gate.rpc)).number }
      if (move.what === 'registries') return { registries: (await observe(gate)).snapshot }
      return { standing: await checkFreeze(gate) }
    case 'send':
      return {
        hasSent: true,
        progress: await executor.send(step.plan.order, attempts.at(-1) as StoredAttempt, journal),
      }
    case 'freeze':
      if (!(move.unlessFrozen && (await gate.ledger.read(readWalletState)).freeze))
        await freezeWallet(gate, move.cause)
      return { hasFrozen: true }
    default:
      return passAgain(gate, state, attempts, move)
  }
}

/** Every later signature for an action comes through here. What stops it is for `nextMove` to weigh. */
async function passAgain(
  gate: Gate,
  { steps, step }: Undecided,
  attempts: StoredAttempt[],
  move: Extract<Move, { kind: Setback['move'] }>,
): Promise<Learned> {
  const run = createRun(step.actionId)
  const withAttempt = (signed: Signed): Learned => ({
    cleared: { kind: 'sent', steps, step: signed.step, attempts: [...attempts, signed.attempt] },
  })
  try {
    const last = attempts.at(-1)
    if (!last) await gate.account.executor.unlock?.()
    const leastFees = last && move.kind !== 'recheck' ? await replacementFees(gate, last) : undefined
    if (move.kind === 'cancel') {
      const { terms } = await priceEmptyTransfer(gate, move.standing, leastFees)
      return withAttempt(await signCancellation(gate, move.standing, step, { terms, cancels: move.cancels }))
    }
    const again = await clearAgain(gate, run, { steps, position: step.position, leastFees })
    if (move.kind === 'recheck') return { cleared: { kind: 'sent', steps, step: again.step, attempts } }
    return withAttempt(await signStep(again.clearance, again.step))
  } catch (error) {
    return { setback: { move: move.kind, error, stage: run.decision.stage } }
  }
}
