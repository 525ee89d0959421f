import type { Address } from 'viem'
import type { Snapshot } from '../chain/registries.ts'
import type { Gate } from '../gate/gate.ts'
import { policyInForce } from '../gate/policies.ts'
import { checkFreeze } from '../gate/stages/freeze.ts'
import { type Survey, surveyAllowances } from '../gate/survey.ts'
import { sendRevoke } from '../gate/unwind.ts'
import { type Allowance, type Grant, PERMIT2, UNLIMITED } from '../intent/assets.ts'
import { resolveAddress } from '../intent/names.ts'
import { capInForce, totalExposure } from '../invariants/exposure.ts'
import type { Policy } from '../policy/policy.ts'
import type { Decision } from '../store/decision.ts'

/** Which approvals to take back. With neither name and no `overCap`, all of them. */
export type RevokeSelection = { token?: string; spender?: string; overCap?: boolean }

/** The allowances to take back so that every cap holds: each one over its own, then the largest until the totals fit. */
export function overCap(policy: Policy, snapshot: Snapshot, allowances: readonly Allowance[]): Allowance[] {
  return [...new Set(allowances.map(({ grant }) => grant.token))].flatMap((token) => {
    const { perSpender = 0n, aggregate = 0n } = capInForce(policy.limits, snapshot.caps, token) ?? {}
    const own = allowances
      .filter(({ grant }) => grant.token === token)
      .sort((a, b) => (a.amount < b.amount ? 1 : -1))
    const { bySpender } = totalExposure(own, token)
    let kept = own.filter(
      ({ grant }) => perSpender === UNLIMITED || (bySpender.get(grant.spender) ?? 0n) <= perSpender,
    )
    const countsIn = [({ via }: Grant) => via !== 'permit2', ({ spender }: Grant) => spender !== PERMIT2]
    for (const [layer, counts] of countsIn.entries()) {
      while (aggregate !== UNLIMITED && (totalExposure(kept, token).totals[layer] ?? 0n) > aggregate) {
        const largest = kept.find(({ grant }) => counts(grant))
        kept = kept.filter((allowance) => allowance !== largest)
      }
    }
    return own.filter((allowance) => !kept.includes(allowance))
  })
}

/** Takes approvals back, each through the gate. A frozen wallet is a thrown refusal. */
export async function revoke(
  gate: Gate,
  selection: RevokeSelection,
): Promise<{ decisions: Decision[]; coverage: Survey['coverage'] }> {
  const { snapshot } = await checkFreeze(gate)
  const policy = await policyInForce(gate, snapshot.digest)
  const resolve = (field: 'token' | 'spender'): Address | undefined => {
    const text = selection[field]
    return text === undefined ? undefined : resolveAddress(policy.names, text, `--${field}`)
  }
  const [token, spender] = [resolve('token'), resolve('spender')]
  const { allowances, coverage } = await surveyAllowances(gate, policy.names, snapshot.head)
  const grants = (selection.overCap ? overCap(policy, snapshot, allowances) : allowances)
    .map(({ grant }) => grant)
    .filter((grant) => (!token || grant.token === token) && (!spender || grant.spender === spender))
  // An allowance that is named in full need not have been found.
  if (grants.length === 0 && token && spender && !selection.overCap)
    grants.push({ via: 'token', token, spender })
  const decisions: Decision[] = []
  for (const grant of grants) decisions.push(await sendRevoke(gate, grant))
  return { decisions, coverage }
}
