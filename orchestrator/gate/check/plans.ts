import type { Address } from 'viem'
import { allowanceCeilings, guardBounds } from '../../accounts/index.ts'
import { addTo, max, min, sum } from '../../base/index.ts'
import {
  type Arrival,
  claimOf,
  type Declaration,
  type Measured,
  type Outcome,
  outcomeOf,
  type PricedCall,
  unloggedLosses,
  worstCase,
} from '../../effects/index.ts'
import {
  type AllowanceChange,
  type Bound,
  type Claim,
  grantKey,
  NATIVE,
  type Plan,
} from '../../model/index.ts'
import { takenBy } from '../../policy/index.ts'
import { decodeDeclaration } from '../../protocols/index.ts'
import { type Gate, type Standing, wrapSteps } from '../wallet/index.ts'
import type { Ruling } from './policy.ts'

/** What an authorization costs, and running the new delegate's receive function. */
const DELEGATION_GAS = 60_000n

/** A verified forecast, and all that it was verified against. `done` are the action's steps that have landed. */
export type Verified = {
  standing: Standing
  ruling: Ruling
  measured: Measured
  declarations: Declaration[][]
  done: Plan[]
  absent: readonly Address[]
  /** For each call, the decisions whose live signatures it submits. */
  submitted: string[][]
}

/** The calls from `start` up to `end`, as one transaction. `worst` is what their declarations let leave. */
type Part = { start: number; end: number; step: PricedCall; outcome: Outcome; worst: Map<Address, bigint> }

/** One plan for each call, sent one after another. `sold` is the most that each call's swaps can take. */
export function planSteps(verified: Verified, sold: readonly Map<Address, bigint>[] = []): Plan[] {
  const { measured, ruling } = verified
  const extra = ruling.intent.kind === 'delegation' ? DELEGATION_GAS : 0n
  const parts = measured.steps.map(({ terms, fee, ...rest }, index) => {
    const step = {
      ...rest,
      terms: { ...terms, gas: terms.gas + extra },
      fee: fee + extra * terms.maxFeePerGas,
    }
    const part = partOf(verified, index, index + 1, step)
    for (const [token, most] of sold[index] ?? [])
      part.worst.set(token, max(most, part.worst.get(token) ?? 0n))
    return part
  })
  return toPlans(verified, parts)
}

/** One plan for all the calls, in an envelope whose bounds the chain enforces. */
export async function planGuarded(gate: Gate, verified: Verified): Promise<Plan[]> {
  const { measured, ruling, declarations, absent } = verified
  const { policy, intent, declared } = ruling
  const { calls } = intent
  const steps = calls.map((_, index) => outcomeOf(measured, index, index + 1))
  const whole = outcomeOf(measured, 0, calls.length)
  const verification = { names: policy.names, calls, declared, declarations, whole, steps, absent }
  const terms = { digest: policy.digest, bounds: guardBounds(verification) }
  const wrapped = await wrapSteps(gate, measured.head, measured.steps, terms)
  const plans = toPlans(verified, [partOf(verified, 0, calls.length, wrapped)])
  const rises = allowanceCeilings(verification).filter(({ before, after }) => after > before)
  return plans.map((plan) => {
    const netLosses = terms.bounds.flatMap((bound) =>
      bound.kind === 'balance' &&
      bound.holder === gate.wallet &&
      bound.asset.id === undefined &&
      calls.length > 1
        ? [{ token: bound.asset.address, amount: max(0n, -bound.leastChange) }]
        : [],
    )
    const claim = { ...withAllowances(plan.claim, rises), ...(netLosses.length > 0 && { netLosses }) }
    return { ...plan, claim: calls.length > 1 ? byCall(claim, claimsOfCalls(verified)) : claim }
  })
}

/**
 * Each call's own claim in an atomic bundle. Nothing is checked between the calls, so what the caller's
 * worst case adds to the trace counts under the rule of every call that might take it.
 */
function claimsOfCalls(verified: Verified): Claim[] {
  const { policy, declared } = verified.ruling
  const traced = planSteps({ ...verified, ruling: { ...verified.ruling, declared: declared && [] } })
  const calls = traced.map(({ claim, order }) => ({
    claim: { ...claim, fee: 0n },
    to: order.call.to,
    decoded: decodeDeclaration(policy.names, order.call),
  }))
  for (const [token, most] of worstCase(declared ?? [])) {
    const amount =
      most -
      takenBy(
        calls.map(({ claim }) => claim),
        token,
      )
    if (amount <= 0n) continue
    const spenders = calls.filter(({ claim }) => takenBy([claim], token) > 0n)
    const unfixed = spenders.filter(
      ({ decoded }) =>
        !decoded?.some(
          (bound) => bound.kind === 'send' && bound.token === token && bound.least === bound.most,
        ),
    )
    const takers =
      [unfixed, calls.filter(({ decoded }) => !decoded), spenders.slice(-1)].find(
        (some) => some.length > 0,
      ) ?? calls.slice(0, 1)
    const rules = [...new Set(takers.flatMap(({ claim }) => claim.rules))]
    for (const { claim, to } of takers.slice(-1)) {
      const paid = claim.outflows.find((charge) => charge.token === token)
      claim.outflows.push({ token, amount, to: paid?.to ?? to, rules })
    }
  }
  return calls.map(({ claim }) => claim)
}

/** Gives a bundle's claim those of its calls, and each figure the rules of the calls that cause it. */
function byCall(whole: Claim, parts: Claim[]): Claim {
  const rulesOf = (concerns: (part: Claim) => boolean): string[] => {
    const rules = parts.filter(concerns).flatMap((part) => part.rules)
    return rules.length > 0 ? [...new Set(rules)] : whole.rules
  }
  return {
    ...whole,
    parts,
    outflows: whole.outflows.map((charge) => ({
      ...charge,
      rules: rulesOf(({ outflows }) => outflows.some(({ token }) => token === charge.token)),
    })),
    approvals: whole.approvals.map((change) => ({
      ...change,
      rules: rulesOf(({ approvals }) =>
        approvals.some(
          ({ grant, before, after }) => grantKey(grant) === grantKey(change.grant) && after >= before,
        ),
      ),
    })),
  }
}

function withAllowances(claim: Claim, changes: readonly AllowanceChange[]): Claim {
  const byGrant = new Map([...claim.approvals, ...changes].map((one) => [grantKey(one.grant), one]))
  return { ...claim, approvals: [...byGrant.values()], isRevoke: claim.isRevoke && changes.length === 0 }
}

function partOf(
  { measured, declarations, ruling }: Verified,
  start: number,
  end: number,
  step: PricedCall,
): Part {
  const worst = new Map<Address, bigint>()
  for (const own of ruling.declared ? [] : declarations.slice(start, end)) {
    for (const [token, most] of tightest(own)) addTo(worst, token, most)
  }
  return { start, end, step, outcome: outcomeOf(measured, start, end), worst }
}

/** The tightest worst case of a call's closed declarations, each of which has held. */
function tightest(declarations: readonly Declaration[]): Map<Address, bigint> {
  const [first = new Map<Address, bigint>(), ...rest] = declarations
    .filter(({ closed }) => closed)
    .map(({ bounds }) => worstCase(bounds))
  return new Map(
    [...first].map(([token, most]) => [token, min(most, ...rest.map((other) => other.get(token) ?? 0n))]),
  )
}

function toPlans(
  { standing, ruling, measured, declarations, done, submitted }: Verified,
  parts: readonly Part[],
): Plan[] {
  const { policy, intent, matches, declared } = ruling
  const { names } = policy
  const claimFor = ({ start, end, step, outcome, worst }: Part): Claim => {
    const rules = new Set(matches.slice(start, end).flatMap((match) => match.rules.map(({ name }) => name)))
    const claim = claimOf(names, { ...step, call: intent.calls[end - 1] ?? step.call }, outcome, worst, [
      ...rules,
    ])
    const submits = submitted.slice(start, end).flat()
    return submits.length > 0 ? { ...claim, submits } : claim
  }
  // What the caller's worst case adds to the trace goes to the last step that spends the token.
  const spentBy = (claim: Claim, token: Address): bigint => takenBy([{ ...claim, fee: 0n }], token)
  for (const [token, most] of worstCase(declared ?? [])) {
    const spent = parts.map((part) => spentBy(claimFor(part), token))
    const slack = most - sum(spent) - sum(done.map(({ claim }) => spentBy(claim, token)))
    const index = Math.max(
      0,
      spent.findLastIndex((amount) => amount > 0n),
    )
    parts[index]?.worst.set(token, (spent[index] ?? 0n) + max(0n, slack))
  }
  return parts.map((part): Plan => {
    const { start, end, step, outcome } = part
    const [claim, calls] = [claimFor(part), intent.calls.slice(start, end)]
    const abi = step.call.data === calls[0]?.data ? matches[start]?.abi : undefined
    const delegate = intent.kind === 'delegation' ? intent.delegate : undefined
    return {
      calls,
      order: {
        chainId: intent.chainId,
        from: intent.from,
        call: step.call,
        abi,
        terms: step.terms,
        block: measured.head.number,
        delegate,
      },
      claim,
      effects: outcome.effects,
      arrivals: arrivalsOf(outcome, declared),
      bounds: declarations.slice(start, end).flatMap((own) => own.flatMap(({ bounds }) => bounds)),
      unlogged: unloggedLosses(names.wallet, outcome, claim),
      getsEther: outcome.transfers.some(({ asset, to }) => asset.address === NATIVE && to === names.wallet),
      epoch: standing.snapshot.epoch,
      digest: policy.digest,
    }
  })
}

function arrivalsOf(outcome: Outcome, declared: readonly Bound[] = []): Arrival[] {
  const arrivals = new Map<string, Arrival>()
  for (const bound of declared) {
    if (bound.kind !== 'send' || !bound.to) continue
    const { token, id, to } = bound
    arrivals.set(`${token}#${id}@${to}`, { token, id, to, amount: outcome.arrived(token, id, to) })
  }
  return [...arrivals.values()]
}
