import type { Address } from 'viem'
import { max, sum } from '../../base/index.ts'
import { type Rpc, timeAt } from '../../chain/index.ts'
import { outcomeOf, type PricedCall, priceCall, worstCase } from '../../effects/index.ts'
import { type AllowanceChange, type Claim, grantKey, type Plan } from '../../model/index.ts'
import { takenBy } from '../../policy/index.ts'
import { decodeDeclaration } from '../../protocols/index.ts'
import { partOf, planSteps, toPlans, type Verified } from '../plans.ts'
import { allowanceCeilings, guardBounds } from './bounds.ts'
import { type Envelope, guardGasAllowance, wrapGuarded } from './envelope.ts'

/** One plan for all the calls, in an envelope whose bounds the chain enforces. */
export async function planGuarded(rpc: Rpc, verified: Verified): Promise<Plan[]> {
  const { measured, ruling, declarations, absent } = verified
  const { policy, intent, declared } = ruling
  const { calls } = intent
  const steps = calls.map((_, index) => outcomeOf(measured, index, index + 1))
  const whole = outcomeOf(measured, 0, calls.length)
  const verification = { names: policy.names, calls, declared, declarations, whole, steps, absent }
  const terms = { digest: policy.digest, bounds: guardBounds(verification) }
  const wrapped = await wrapSteps(rpc, intent.from, measured, terms)
  const plans = toPlans(verified, [partOf(verified, 0, calls.length, wrapped)])
  const rises = allowanceCeilings(verification).filter(({ before, after }) => after > before)
  return plans.map((plan) => {
    const netLosses = terms.bounds.flatMap((bound) =>
      bound.kind === 'balance' &&
      bound.holder === intent.from &&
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
export function claimsOfCalls(verified: Verified): Claim[] {
  const { policy, declared } = verified.ruling
  const traced = planSteps({
    ...verified,
    sold: [],
    ruling: { ...verified.ruling, declared: declared && [] },
  })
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
export function byCall(whole: Claim, parts: Claim[]): Claim {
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

/** How long a guarded transaction may take to land, in seconds. After that the chain reverts it. */
const DEADLINE_SECONDS = 120

/** Wraps priced calls into the one transaction that runs them under the guard. */
function wrapSteps(
  rpc: Rpc,
  wallet: Address,
  { head, fees, steps }: Verified['measured'],
  terms: Pick<Envelope, 'digest' | 'bounds'>,
): Promise<PricedCall> {
  const deadline = BigInt(timeAt(head.timestamp) + DEADLINE_SECONDS)
  const envelope: Envelope = { ...terms, calls: steps.map(({ call }) => call), deadline }
  const call = wrapGuarded(wallet, envelope)
  // The calls run one level deeper, where the EVM holds back a 64th of the gas.
  const gas = (sum(steps.map((step) => step.terms.gas)) * 64n) / 63n + guardGasAllowance(envelope)
  return priceCall(rpc, { head, fees }, call, gas)
}
