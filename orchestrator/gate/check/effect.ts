import { type Address, zeroAddress, zeroHash } from 'viem'
import type { Route, Verified } from '../../accounts/index.ts'
import { ahead } from '../../base/index.ts'
import { PLAIN_GAS, readSlot, type StateView, type Trace } from '../../chain/index.ts'
import {
  type Appraisal,
  appraiseCalls,
  assertPositionsKept,
  chooseProbes,
  type Declaration,
  declarationsFor,
  describeBounds,
  describeEffects,
  type Forecast,
  findMismatches,
  hasReverted,
  isRevoke,
  joinOutcome,
  type Measured,
  measure,
  type Outcome,
  outcomeOf,
  type Positions,
} from '../../effects/index.ts'
import { knownGrants, readOutstanding } from '../../ledger/index.ts'
import { type Names, nameOf, Refusal } from '../../model/index.ts'
import type { Ruling, SlotReading } from '../../policy/index.ts'
import { mayReturnFalse } from '../../protocols/index.ts'
import { findSubmitted } from '../draws/index.ts'
import type { Context, Examined } from './context.ts'
import { assertTraceCurrent } from './in-flight.ts'
import type { Findings } from './run.ts'
import { assertSwapsLimited, mostSold } from './swap-limits.ts'
import { assertOrdersSeen, cancelsOrder, nonAssets, readTracedPositions } from './value.ts'

/** What some calls do, by their trace and by the getters. */
type Traced = Pick<Verified, 'measured' | 'declarations' | 'done' | 'absent' | 'submitted'> &
  Pick<Examined, 'runsCode' | 'slots' | 'coverage'> & {
    route: Route
    whole: Outcome
    positions: Positions
    appraisal: Appraisal
    findings: Findings
  }

/** Traces the exact calls with the terms to be signed. Calls that cannot run have no effect, so only their forecast comes back. */
export async function traceCalls(
  context: Context,
): Promise<Traced | { forecast: Forecast; findings: Findings }> {
  const { gate, lookahead, ruling, standing, request } = context
  const { names } = ruling.policy
  const [forecast, coverage, route] = await Promise.all([
    lookahead.forecast(ruling),
    lookahead.scan(ruling),
    gate.account.route(ruling.intent, standing.snapshot, (request.resumes?.steps.length ?? 1) > 1),
  ])
  const runsCode = forecast.steps.some(({ call, terms }) => call.data !== '0x' || terms.gas > PLAIN_GAS)
  const { trace } = forecast
  const known = await gate.ledger.read(async (db) => {
    assertTraceCurrent(
      context,
      runsCode,
      (await readOutstanding(db, standing.snapshot, request.resumes)).unseen,
    )
    return knownGrants(db)
  })
  const declarations = ruling.matches.map((match, index) =>
    declarationsFor(names, match, ruling.declared !== undefined, trace?.steps[index]?.logs),
  )
  const bounds = declarations.flat().flatMap((declaration) => declaration.bounds)
  const declared = { declared: describeBounds(names, ruling.declared ?? bounds), source: trace?.source }
  if (!trace || hasReverted(trace)) return { forecast, findings: declared }

  const probes = chooseProbes(names, trace.steps, [...(ruling.declared ?? []), ...bounds], known)
  for (const { call, terms } of route.isEnforced ? [] : forecast.steps.slice(0, 1))
    void lookahead.preflight({
      chainId: gate.chainId,
      from: gate.wallet,
      call,
      terms,
      block: forecast.head.number,
    })
  const slots = readSlots(ruling, trace.views)
  const [{ readings, absent, accruing }, positions, submitted] = await Promise.all([
    measure(names, trace.views, probes),
    readTracedPositions(context, trace),
    findSubmitted(gate, ruling.intent.calls, trace.views),
  ])
  const measured: Measured = {
    ...forecast,
    wallet: gate.wallet,
    trace,
    probes,
    readings,
    accruing,
    ...nonAssets(ruling, trace, positions),
  }
  const done = request.resumes?.steps.slice(0, request.resumes.position).map(({ plan }) => plan) ?? []
  const whole = joinOutcome(done, outcomeOf(measured, 0, trace.steps.length))
  const appraisal = appraiseCalls({
    ruling,
    measured,
    positions,
    declarations,
    whole,
    isEnforced: route.isEnforced,
  })
  const findings = {
    ...declared,
    ...(appraisal.value && { value: appraisal.value }),
    effect: describeEffects(names, whole.effects),
    warnings: blindSpots(context, trace, absent),
  }
  return {
    measured,
    declarations,
    done,
    absent,
    submitted,
    runsCode,
    slots,
    coverage,
    route,
    whole,
    positions,
    appraisal,
    findings,
  }
}

/** Stage 2: the calls do what was declared, and nothing else adverse. */
export async function checkEffect(context: Context, traced: Traced): Promise<Examined> {
  const { ruling, standing, request } = context
  const { measured, declarations, whole, route, runsCode, slots, coverage, positions, appraisal } = traced
  const { names } = ruling.policy
  assertPositionsKept({ ruling, positions })
  await assertOrdersSeen(context)
  if (ruling.declared)
    assertHolds(names, { bounds: ruling.declared, closed: true, author: 'its "expect"' }, whole, '')
  for (const [index, own] of declarations.entries()) {
    const outcome = outcomeOf(measured, index, index + 1)
    const which = declarations.length > 1 ? `call ${index}: ` : ''
    for (const declaration of own) assertHolds(names, declaration, outcome, which)
    assertDidSomething(context, measured.trace, index, outcome, which)
  }
  const sold = ruling.matches.map(({ swaps }) => mostSold(swaps))
  const step = request.resumes?.steps[request.resumes.position]
  const replaces = step && {
    call: step.plan.order.call,
    isHandedOver: step.state === 'sent' && step.nonce === undefined,
  }
  const verified = { ...traced, ruling, sold, replaces, epoch: standing.snapshot.epoch }
  assertSwapsLimited(verified, whole, route.isEnforced)
  const bounded = declarations.map((own, index) => {
    const bounds = route.isEnforced ? (appraisal.floors[index] ?? []) : []
    return bounds.length > 0 ? [...own, { bounds, closed: false, author: '"losses"' }] : own
  })
  let end = 0
  const plans = (await route.plan({ ...verified, declarations: bounded })).map((plan) => {
    const start = end
    end += plan.calls.length
    const worth = appraisal.worthOf(start, end)
    const isCancel =
      plan.effects.length === 0 && plan.calls.every((call) => cancelsOrder(ruling.policy, call))
    return { ...plan, claim: { ...plan.claim, ...(worth && { worth }), ...(isCancel && { isRevoke: true }) } }
  })
  return {
    route,
    plans,
    claims: plans.map(({ claim }) => claim),
    readings: measured.readings,
    prices: positions.prices,
    appraisal,
    measured,
    runsCode,
    slots,
    coverage,
  }
}

/** Refuses an outcome that breaks a declaration. `which` names the call, in a bundle. */
export function assertHolds(names: Names, declaration: Declaration, outcome: Outcome, which: string): void {
  const mismatches = findMismatches(names, declaration, outcome)
  if (mismatches.length === 0) return
  const more = mismatches.length > 3 ? `; and ${mismatches.length - 3} more` : ''
  throw new Refusal(
    'EFFECT_MISMATCH',
    `${which}${mismatches.slice(0, 3).join('; ')}${more} (held to ${declaration.author})`,
    {
      hint: declaration.author.startsWith('rule')
        ? "Change the action, or have the owner change the rule's bounds."
        : 'If the observed effect is what you mean, declare it as "expect".',
    },
  )
}

function assertDidSomething(
  { ruling }: Context,
  trace: Trace,
  index: number,
  { effects }: Outcome,
  which: string,
): void {
  const match = ruling.matches[index]
  const isCancel = match && effects.length === 0 && cancelsOrder(ruling.policy, match.call)
  if (match?.rules.every(({ revokes }) => revokes) && !isRevoke(effects) && !isCancel) {
    const does =
      effects.length === 0 ? 'there is no approval for it to lower' : 'it does more than lower an approval'
    throw new Refusal('NOT_A_REVOKE', `${which}only a revoke rule matches the call, and ${does}`)
  }
  const returnedFalse =
    trace.steps[index]?.output === zeroHash && match && mayReturnFalse(ruling.policy.names, match.call)
  if (returnedFalse && effects.length === 0)
    throw new Refusal('EFFECT_MISMATCH', `${which}the token returned false and did nothing`, {
      hint: 'Check the balance and the token.',
    })
}

/** Starts reading the watched slots in each state. */
export function readSlots({ policy }: Ruling, views: readonly StateView[]): Promise<SlotReading[]> {
  const readings = policy.limits.storage.map(async (watched) => ({
    ...watched,
    values: await Promise.all(views.map((view) => readSlot(view, watched.address, watched.slot))),
  }))
  return ahead(Promise.all(readings))
}

function blindSpots({ ruling, standing }: Context, trace: Trace, absent: readonly Address[]): string[] {
  const { names } = ruling.policy
  const warnings = absent.map(
    (token) => `the policy's token ${nameOf(names, token)} has no code on this chain`,
  )
  if (trace.source === 'debug_traceCall' || trace.steps.every(({ gasUsed }) => gasUsed <= PLAIN_GAS))
    return warnings
  const storage =
    standing.snapshot.authority === zeroAddress
      ? ''
      : ", nor would a change to the delegated wallet's own storage"
  return [
    ...warnings,
    `eth_simulateV1 shows no inner calls: a token outside the policy that moves with no event would not be seen${storage}`,
  ]
}
