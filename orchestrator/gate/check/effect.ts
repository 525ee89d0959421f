import { type Address, type Hex, zeroAddress, zeroHash } from 'viem'
import { ahead } from '../../base/index.ts'
import { PLAIN_GAS, readSlot, type StateView, type Trace } from '../../chain/index.ts'
import {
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
  type Reading,
} from '../../effects/index.ts'
import { knownGrants, readOutstanding, type Step } from '../../ledger/index.ts'
import {
  type Claim,
  type Grant,
  isConsumed,
  type Names,
  NotYet,
  nameOf,
  PERMIT2,
  type Plan,
  Refusal,
  selectorOf,
} from '../../model/index.ts'
import type { SlotReading } from '../../policy/index.ts'
import { revokeFunction } from '../../protocols/index.ts'
import { type Coverage, findSubmitted } from '../draws/index.ts'
import { type Gate, isGuard, type Standing } from '../wallet/index.ts'
import type { Lookahead } from './lookahead.ts'
import { planGuarded, planSteps } from './plans.ts'
import type { Ruling } from './policy.ts'
import type { Request } from './request.ts'
import type { Run } from './run.ts'
import { assertSwapsLimited, mostSold } from './swap-limits.ts'

/** What the stages after the policy work from. */
export type Context = {
  gate: Gate
  run: Run
  request: Request
  lookahead: Lookahead
  standing: Standing
  ruling: Ruling
}

/** An intent whose effect is as declared, with the readings that the invariants need. */
export type Examined = {
  /** One for each transaction; none for a signature. */
  plans: Plan[]
  claims: Claim[]
  /** The getters at the snapshot, and after each call. */
  readings: Reading[]
  measured?: Measured
  runsCode: boolean
  slots: Promise<SlotReading[]>
  coverage: Coverage | undefined
}

/** `transfer`, `transferFrom` and `approve`, which may fail by returning false. */
const RETURNS_BOOL: readonly Hex[] = ['0xa9059cbb', '0x23b872dd', '0x095ea7b3']

/**
 * Stage 2: the exact calls, traced with the terms to be signed, do what was declared and nothing else adverse.
 * Calls that cannot run have no effect to verify, so only their forecast comes back.
 */
export async function checkEffect(context: Context): Promise<Examined | Forecast> {
  const { gate, run, lookahead, ruling, standing, request } = context
  const { names } = ruling.policy
  const [forecast, coverage, isGuarded] = await Promise.all([
    lookahead.forecast(ruling),
    lookahead.scan(ruling.policy),
    mustWrap(context),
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
  const declarations = ruling.matches.map((match) =>
    declarationsFor(names, match, ruling.declared !== undefined),
  )
  const bounds = declarations.flat().flatMap((declaration) => declaration.bounds)
  run.decision.declared = describeBounds(names, ruling.declared ?? bounds)
  run.decision.source = trace?.source
  if (!trace || hasReverted(trace)) return forecast

  const probes = chooseProbes(names, trace.steps, [...(ruling.declared ?? []), ...bounds], known)
  for (const { call, terms } of isGuarded ? [] : forecast.steps.slice(0, 1))
    void lookahead.preflight({
      chainId: gate.chainId,
      from: gate.wallet,
      call,
      terms,
      block: forecast.head.number,
    })
  const slots = readSlots(ruling, trace.views)
  const [{ readings, absent }, submitted] = await Promise.all([
    measure(names, trace.views, probes),
    findSubmitted(gate, ruling.intent.calls, trace.views),
  ])
  const measured: Measured = { ...forecast, wallet: gate.wallet, trace, probes, readings }
  const done = request.resumes?.steps.slice(0, request.resumes.position).map(({ plan }) => plan) ?? []
  const whole = joinOutcome(done, outcomeOf(measured, 0, trace.steps.length))
  run.decision.effect = describeEffects(names, whole.effects)
  run.decision.warnings.push(...blindSpots(context, trace, absent))

  if (ruling.declared)
    assertHolds(names, { bounds: ruling.declared, closed: true, author: 'its "expect"' }, whole, '')
  for (const [index, own] of declarations.entries()) {
    const outcome = outcomeOf(measured, index, index + 1)
    const which = declarations.length > 1 ? `call ${index}: ` : ''
    for (const declaration of own) assertHolds(names, declaration, outcome, which)
    assertDidSomething(context, trace, index, outcome, which)
  }
  const verified = { standing, ruling, measured, declarations, done, absent, submitted }
  assertSwapsLimited(verified, whole, isGuarded)
  const sold = ruling.matches.map(({ swaps }) => mostSold(swaps))
  const plans = isGuarded ? await planGuarded(gate, verified) : planSteps(verified, sold)
  return { plans, claims: plans.map(({ claim }) => claim), readings, measured, runsCode, slots, coverage }
}

/** Whether the calls go in the guard's envelope. A change of delegate never does, and may only be to the guard or to none. */
async function mustWrap({ gate, ruling, standing, request }: Context): Promise<boolean> {
  const { authority, authorities, head } = standing.snapshot
  const { intent } = ruling
  // A bundle that began step by step ends that way.
  if (intent.kind !== 'delegation')
    return (request.resumes?.steps.length ?? 1) === 1 && isGuard(gate, authority, head.number)
  const isKnown = intent.delegate === zeroAddress || (await isGuard(gate, intent.delegate, head.number))
  if (isKnown && authorities.includes(intent.delegate)) return false
  throw new Refusal(
    'DELEGATE_NOT_ALLOWED',
    `${intent.delegate} is not a GuardedAccount that the owner has affirmed`,
  )
}

/** A contract could draw on an approval that is still on its way, which the trace would not show. */
export function assertTraceCurrent(
  { request, ruling }: Context,
  runsCode: boolean,
  unseen: readonly Step[],
): void {
  const own = request.resumes?.steps[0]?.actionId
  if (unseen.some(({ actionId }) => actionId === own))
    throw new NotYet('STALE_SNAPSHOT', "the node does not show this action's last step yet")
  const inTheWay =
    ruling.intent.kind === 'delegation' ? unseen[0] : unseen.find(({ plan }) => plan.order.delegate)
  if (inTheWay)
    throw new NotYet(
      'DELEGATION_PENDING',
      `a change of delegate goes alone, and decision ${inTheWay.actionId} has not landed`,
    )
  // Even one that lowers an allowance raises it again, if the spender draws first.
  const grants = ({ plan }: Step): boolean =>
    plan.claim.approvals.some(
      (change) => change.after > 0n && !isConsumed(plan, change) && !revokesOthers(ruling, change.grant),
    )
  const approving = runsCode && unseen.find(grants)
  if (!approving) return
  throw new NotYet(
    'APPROVAL_PENDING',
    `an approval (decision ${approving.actionId}) has not landed, and a contract call cannot be traced until it has`,
    `Try again once \`interlock show ${approving.actionId}\` says that it has ended.`,
  )
}

/** Whether every call only revokes, on a contract that the policy trusts, from someone other than this spender. */
function revokesOthers({ intent, policy }: Ruling, { spender }: Grant): boolean {
  return intent.calls.every(
    (call) =>
      revokeFunction(call) &&
      (call.to === PERMIT2 || policy.names.tokens.has(call.to)) &&
      call.to !== spender &&
      !call.data.includes(spender.slice(2)),
  )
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
  if (match?.rules.every(({ revokes }) => revokes) && !isRevoke(effects)) {
    const does =
      effects.length === 0 ? 'there is no approval for it to lower' : 'it does more than lower an approval'
    throw new Refusal('NOT_A_REVOKE', `${which}only a revoke rule matches the call, and ${does}`)
  }
  const returnedFalse =
    trace.steps[index]?.output === zeroHash && RETURNS_BOOL.includes(selectorOf(match?.call.data ?? '0x'))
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
