import { type Address, type Hex, zeroAddress, zeroHash } from 'viem'
import { ahead } from '../../base/async.ts'
import { Refusal } from '../../base/errors.ts'
import { PLAIN_GAS } from '../../chain/fees.ts'
import type { StateView } from '../../chain/reader.ts'
import { readSlot } from '../../chain/reader.ts'
import { type Declaration, findMismatches } from '../../effects/compare.ts'
import { declarationsFor } from '../../effects/declarations.ts'
import { describeBounds, describeEffects } from '../../effects/describe.ts'
import { isRevoke, type Measured, type Outcome, outcomeOf } from '../../effects/effect.ts'
import { type Forecast, hasReverted } from '../../effects/forecast.ts'
import type { Reading } from '../../effects/measure.ts'
import { measure } from '../../effects/measure.ts'
import { chooseProbes } from '../../effects/probes.ts'
import { joinOutcome } from '../../effects/resumed.ts'
import type { Trace } from '../../effects/trace.ts'
import { type Grant, PERMIT2 } from '../../intent/assets.ts'
import { selectorOf } from '../../intent/functions.ts'
import { type Names, nameOf } from '../../intent/names.ts'
import { revokeFunction } from '../../intent/revokes.ts'
import type { Claim } from '../../invariants/claim.ts'
import type { SlotReading } from '../../invariants/storage.ts'
import type { Plan } from '../../store/records.ts'
import type { Step } from '../../store/steps.ts'
import type { Coverage } from '../approval-scan.ts'
import type { Gate } from '../gate.ts'
import { isGuard } from '../guarded.ts'
import { knownGrants, readOutstanding } from '../ledger.ts'
import type { Lookahead } from '../lookahead.ts'
import type { Standing } from '../observe.ts'
import { isConsumed } from '../overwrites.ts'
import { planGuarded, planSteps } from '../plans.ts'
import type { Request } from '../request.ts'
import { NotYet, type Run } from '../run.ts'
import { findSubmitted } from '../signatures.ts'
import { assertSwapsLimited, mostSold } from '../swap-limits.ts'
import type { Permit } from './policy.ts'

/** What the stages after the policy work from. */
export type Context = {
  gate: Gate
  run: Run
  request: Request
  lookahead: Lookahead
  standing: Standing
  permit: Permit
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
  const { gate, run, lookahead, permit, standing, request } = context
  const { names } = permit.policy
  const [forecast, coverage, isGuarded] = await Promise.all([
    lookahead.forecast(permit),
    lookahead.scan(permit.policy),
    mustWrap(context),
  ])
  const runsCode = forecast.steps.some(({ call, terms }) => call.data !== '0x' || terms.gas > PLAIN_GAS)
  const { trace } = forecast
  const known = await gate.store.read(async (db) => {
    assertTraceCurrent(
      context,
      runsCode,
      (await readOutstanding(db, standing.snapshot, request.resumes)).unseen,
    )
    return knownGrants(db)
  })
  const declarations = permit.matches.map((match) =>
    declarationsFor(names, match, permit.declared !== undefined),
  )
  const bounds = declarations.flat().flatMap((declaration) => declaration.bounds)
  run.decision.declared = describeBounds(names, permit.declared ?? bounds)
  run.decision.source = trace?.source
  if (!trace || hasReverted(trace)) return forecast

  const probes = chooseProbes(names, trace.steps, [...(permit.declared ?? []), ...bounds], known)
  for (const { call, terms } of isGuarded ? [] : forecast.steps.slice(0, 1))
    void lookahead.preflight({
      chainId: gate.chainId,
      from: gate.wallet,
      call,
      terms,
      block: forecast.head.number,
    })
  const slots = readSlots(permit, trace.views)
  const [{ readings, absent }, submitted] = await Promise.all([
    measure(names, trace.views, probes),
    findSubmitted(gate, permit.intent.calls, trace.views),
  ])
  const measured: Measured = { ...forecast, wallet: gate.wallet, trace, probes, readings }
  const done = request.resumes?.steps.slice(0, request.resumes.position).map(({ plan }) => plan) ?? []
  const whole = joinOutcome(done, outcomeOf(measured, 0, trace.steps.length))
  run.decision.effect = describeEffects(names, whole.effects)
  run.decision.warnings.push(...blindSpots(context, trace, absent))

  if (permit.declared)
    assertHolds(names, { bounds: permit.declared, closed: true, author: 'its "expect"' }, whole, '')
  for (const [index, own] of declarations.entries()) {
    const outcome = outcomeOf(measured, index, index + 1)
    const which = declarations.length > 1 ? `call ${index}: ` : ''
    for (const declaration of own) assertHolds(names, declaration, outcome, which)
    assertDidSomething(context, trace, index, outcome, which)
  }
  const verified = { standing, permit, measured, declarations, done, absent, submitted }
  assertSwapsLimited(verified, whole, isGuarded)
  const sold = permit.matches.map(({ swaps }) => mostSold(swaps))
  const plans = isGuarded ? await planGuarded(gate, verified) : planSteps(verified, sold)
  return { plans, claims: plans.map(({ claim }) => claim), readings, measured, runsCode, slots, coverage }
}

/** Whether the calls go in the guard's envelope. A change of delegate never does, and may only be to the guard or to none. */
async function mustWrap({ gate, permit, standing, request }: Context): Promise<boolean> {
  const { authority, authorities, head } = standing.snapshot
  const { intent } = permit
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
  { request, permit }: Context,
  runsCode: boolean,
  unseen: readonly Step[],
): void {
  const own = request.resumes?.steps[0]?.actionId
  if (unseen.some(({ actionId }) => actionId === own))
    throw new NotYet('STALE_SNAPSHOT', "the node does not show this action's last step yet")
  const inTheWay =
    permit.intent.kind === 'delegation' ? unseen[0] : unseen.find(({ plan }) => plan.order.delegate)
  if (inTheWay)
    throw new NotYet(
      'DELEGATION_PENDING',
      `a change of delegate goes alone, and decision ${inTheWay.actionId} has not landed`,
    )
  // Even one that lowers an allowance raises it again, if the spender draws first.
  const grants = ({ plan }: Step): boolean =>
    plan.claim.approvals.some(
      (change) => change.after > 0n && !isConsumed(plan, change) && !revokesOthers(permit, change.grant),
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
function revokesOthers({ intent, policy }: Permit, { spender }: Grant): boolean {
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
  { permit }: Context,
  trace: Trace,
  index: number,
  { effects }: Outcome,
  which: string,
): void {
  const match = permit.matches[index]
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
export function readSlots({ policy }: Permit, views: readonly StateView[]): Promise<SlotReading[]> {
  const readings = policy.limits.storage.map(async (watched) => ({
    ...watched,
    values: await Promise.all(views.map((view) => readSlot(view, watched.address, watched.slot))),
  }))
  return ahead(Promise.all(readings))
}

function blindSpots({ permit, standing }: Context, trace: Trace, absent: readonly Address[]): string[] {
  const { names } = permit.policy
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
