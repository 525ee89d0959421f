import { setImmediate as nextTurnOfLoop, setTimeout as sleep } from 'node:timers/promises'
import { zeroHash } from 'viem'
import { createQueue, within } from '../../base/index.ts'
import { atLeastPriority } from '../../chain/index.ts'
import { readAction, StoreFailure } from '../../ledger/index.ts'
import {
  type Decision,
  InputError,
  ignoreRefusal,
  isBusy,
  NotYet,
  Refusal,
  toRefusal,
} from '../../model/index.ts'
import {
  type Clearance,
  clear,
  createRun,
  type Foresight,
  foresee,
  newDecisionId,
  type Request,
  type Run,
  readEarly,
  runPolicyStage,
  summarize,
} from '../check/index.ts'
import { expireHeld, findHeldPayment, hold, refuseApproved, replaceEarlierTry } from '../holds/index.ts'
import {
  type Caller,
  execute,
  findEarlier,
  follow,
  issue,
  type Repeat,
  recoverBeside,
  withSignature,
} from '../lifecycle/index.ts'
import { type Gate, perGate } from '../wallet/index.ts'
import { waitInLine } from './line.ts'
import { record } from './record.ts'

/** How long a node that is behind is given to catch up. */
const STALE_PATIENCE_MS = 4_000
const TAKEN_FOR_RETRY =
  'nothing new was sent: this is the outcome of an identical earlier action. If you meant another one, send it again'

/** How a request is decided. */
export type DecideOptions = {
  /** Stop after stage 4. */
  dryRun?: boolean
  /** Says that the caller has gone. What was signed stays in the ledger, and a retry finds it. */
  signal?: AbortSignal
}

/** One request on its way through the gate. */
type Passage = { gate: Gate; request: Request; options: DecideOptions; foresight: Foresight }

/** Refusals that need no node go one at a time, so that a loop of them leaves room for all other work. */
const refusalsOf = perGate(createQueue)

/** The whole gate. A refusal is returned as a decision; only bad input is thrown. */
export async function decide(gate: Gate, request: Request, options: DecideOptions = {}): Promise<Decision> {
  if (!options.dryRun) await gate.account.executor.unlock?.()
  // The stages meet the same failure in their turn, and report it.
  const foresight = (!request.approved && (await foresee(gate, request).catch(ignoreRefusal))) || {}
  const work = (): Promise<Decision> => passUntilDecided({ gate, request, options, foresight })
  if (foresight.isRevoke) return atLeastPriority('inFlight', work)
  if (!foresight.refusedUnder) return work()
  // A repeat may wait for the chain.
  if (await findRepeat(gate, request, options.dryRun).catch(ignoreRefusal)) return work()
  return refusalsOf(gate)(() => nextTurnOfLoop().then(work))
}

async function passUntilDecided(passage: Passage): Promise<Decision> {
  const { gate, request, options } = passage
  const id = request.approved?.id ?? newDecisionId()
  let firstSetbackAt: number | undefined
  let hasAwaitedRecovery = false
  for (let pause = 0; ; pause = Math.min(pause * 2 + 20, 500)) {
    const run = createRun(id)
    run.decision.approval = request.approved?.approval
    if (request.agent !== undefined) run.decision.agent = request.agent
    if (request.url !== undefined) run.decision.url = request.url
    const recovery = passage.foresight.refusedUnder ? undefined : await recoverBeside(gate, pause > 0)
    try {
      return await pass(passage, run, pause > 0)
    } catch (error) {
      if (error instanceof InputError) throw error
      const refusal = toRefusal(error)
      firstSetbackAt ??= Date.now()
      const patience = Math.min(
        gate.settings.waitMs,
        refusal.code === 'STALE_SNAPSHOT' ? STALE_PATIENCE_MS : Number.POSITIVE_INFINITY,
      )
      // Until an open action is recovered, it holds budget and funds that it may never use.
      const isShort: boolean =
        !hasAwaitedRecovery && ['invariants', 'simulate'].includes(run.decision.stage ?? '')
      const recovering: Promise<void> | undefined =
        isShort && !(refusal instanceof NotYet) ? recovery?.unfinished : undefined
      const mayPass = refusal instanceof NotYet || recovering
      if (!mayPass || Date.now() - firstSetbackAt > patience || options.signal?.aborted)
        return (await overtaken(gate, request, refusal, options)) ?? refuse(gate, request, run, refusal)
      if (recovering) await within(patience, recovering, () => {})
      hasAwaitedRecovery ||= recovering !== undefined
      await sleep(pause * (0.5 + Math.random()))
    }
  }
}

async function pass(
  { gate, request, options, foresight }: Passage,
  run: Run,
  isAgain: boolean,
): Promise<Decision> {
  const { dryRun, signal } = options
  const earlier = await findRepeat(gate, request, dryRun)
  if (earlier && !(await replaceEarlierTry(gate, request, earlier)))
    return repeat(gate, request, earlier, options)
  if (foresight.refusedUnder) {
    run.mark('freeze', 'pass')
    await runPolicyStage(gate, request, run, foresight.refusedUnder)
  }
  const leave = request.isUrgent
    ? () => {}
    : await waitInLine(gate, foresight.isRevoke ? 'revoke' : 'action', {
        hasStarted: isAgain,
        signal,
        agent: request.agent,
      })
  try {
    const clearance = await clear(gate, request, run)
    if (dryRun) return await record(gate, request, passedDryRun(clearance))
    if (signal?.aborted)
      throw new Refusal('CALLER_LEFT', 'the caller went away before anything was signed', { retryable: true })
    const result = await lastStage(clearance, { signal, onSigned: leave })
    if (!('repeats' in result)) return result
    leave()
    // Whoever releases an approved action is not its caller, who has yet to hear the outcome.
    if (request.approved) return (await gate.ledger.read((db) => readAction(db, result.repeats))).decision
    return await repeat(gate, request, result.repeats, options)
  } finally {
    leave()
  }
}

function lastStage(clearance: Clearance, caller: Caller): Promise<Decision | Repeat> {
  if (clearance.needs.length > 0) return hold(clearance)
  return clearance.examined.plans.length > 0 ? execute(clearance, caller) : issue(clearance, caller.signal)
}

function passedDryRun({ run, needs }: Clearance): Decision {
  const warnings = [...run.decision.warnings, ...needs.map(({ why }) => `it would be held: ${why}`)]
  return { ...run.decision, status: 'allowed', warnings }
}

async function findRepeat(gate: Gate, request: Request, dryRun = false): Promise<string | undefined> {
  if (request.approved || (dryRun && request.idempotencyKey === undefined)) return undefined
  await expireHeld(gate)
  const reading = await readEarly(gate, request)
  const proposal = reading instanceof InputError ? undefined : reading.proposal
  const held = proposal && !dryRun ? await findHeldPayment(gate, request, proposal) : undefined
  return held ?? gate.ledger.read((db) => findEarlier(db, request, proposal?.intent.hash))
}

async function repeat(
  gate: Gate,
  request: Request,
  id: string,
  { dryRun, signal }: DecideOptions,
): Promise<Decision> {
  const { decision } = await gate.ledger.read((db) => readAction(db, id))
  if (dryRun) return decision
  // Whatever fails from here on, the action is in the ledger and must not read as refused.
  const current = await follow(gate, id, signal).catch((error): Decision => {
    if (decision.status !== 'unknown') return decision
    const reason = `the outcome is not known yet: ${toRefusal(error).message}`
    return { ...decision, stage: 'execute', code: 'PENDING', reason, retryable: true }
  })
  const hasPaid = current.status === 'executed' || current.status === 'partial'
  if (request.idempotencyKey !== undefined || !hasPaid)
    return withSignature(gate, current, { ...request, signal })
  return { ...current, warnings: [...current.warnings, TAKEN_FOR_RETRY] }
}

/** A twin may have used the key while this request was checked, and with it the budget that this one then lacked. */
async function overtaken(
  gate: Gate,
  request: Request,
  refusal: Refusal,
  options: DecideOptions,
): Promise<Decision | undefined> {
  if (request.idempotencyKey === undefined || refusal instanceof StoreFailure) return undefined
  return findRepeat(gate, request)
    .then((id) => (id ? repeat(gate, request, id, options) : undefined))
    .catch(ignoreRefusal)
}

async function refuse(gate: Gate, request: Request, run: Run, refusal: Refusal): Promise<Decision> {
  const { decision } = run
  if (!decision.stage) {
    const nearest = decision.block ? 'execute' : 'freeze'
    run.refuse(refusal.code === 'BUSY' ? undefined : nearest, refusal)
  }
  if (decision.intentHash === zeroHash) {
    const reading = await readEarly(gate, request)
    if (reading instanceof InputError && !(refusal instanceof StoreFailure)) throw reading
    if (!(reading instanceof InputError)) {
      const { intent } = reading.proposal
      Object.assign(decision, {
        intentHash: intent.hash,
        summary: request.summary ?? summarize(reading.policy, intent),
      })
    }
  }
  if (request.approved) return refuseApproved(gate, decision, refusal)
  // It is no verdict, and a flood of them must cost nothing.
  if (isBusy(decision)) return decision
  return record(gate, request, decision).catch((error) => ({
    ...decision,
    warnings: [...decision.warnings, `this refusal is not in the trail: ${toRefusal(error).message}`],
  }))
}
