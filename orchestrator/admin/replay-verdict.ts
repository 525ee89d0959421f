import { Refusal } from '../base/errors.ts'
import { sum } from '../base/math.ts'
import type { Gate } from '../gate/gate.ts'
import { checkPolicy } from '../gate/stages/policy.ts'
import { describeAmount } from '../intent/amounts.ts'
import type { Intent } from '../intent/intent.ts'
import { type Claim, meterClaims, outflowMeter, risesOf } from '../invariants/claim.ts'
import type { Policy } from '../policy/policy.ts'
import type { Rule } from '../policy/rules.ts'
import { matchSignature } from '../policy/sign-rules.ts'
import type { ReplayLedger } from './replay-ledger.ts'

/** A past action. Each of its `steps` is a claim, with the number of the intent's calls that it carries. */
export type PastAction = { intent: Intent; time: number; steps?: { claim: Claim; calls: number }[] }

/** What a draft would say. `claims` are the past ones under the draft's rules. */
export type Verdict = { status: 'allowed' | 'held' | 'blocked'; reason?: string; claims?: Claim[] }

/** Puts a past action through the draft's rules and, if its claims are known, the draft's invariants. */
export function replayAction(gate: Gate, draft: Policy, ledger: ReplayLedger, action: PastAction): Verdict {
  try {
    const byCall = matchRules(gate, draft, action)
    let first = 0
    const claims = action.steps?.map(({ claim, calls }): Claim => {
      first += calls
      const rules = [...new Set(byCall.slice(first - calls, first).flat())].map(({ name }) => name)
      return { ...claim, rules, outflows: claim.outflows.map((charge) => ({ ...charge, rules })) }
    })
    if (claims) ledger.check(claims, action.time)
    const reason = [...new Set(byCall.flat())]
      .map((rule) => whyHeld(draft, ledger, rule, claims ?? [], action.time))
      .find(Boolean)
    return { status: reason ? 'held' : 'allowed', reason, claims }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return { status: 'blocked', reason: error.message }
  }
}

function matchRules(gate: Gate, draft: Policy, { intent, time, steps }: PastAction): Rule[][] {
  // A signature's lifetime is measured from when it was asked for.
  if (intent.calls.length === 0 && intent.chainId === draft.chainId)
    return [matchSignature(draft.names, draft.rules, intent, BigInt(time))]
  const builtIn = steps?.some(({ claim }) => claim.rules.some((name) => name.startsWith('interlock:')))
  const request = { propose: () => ({ intent }), hash: intent.hash, builtIn }
  return checkPolicy(gate, draft, { intent }, request).matches.map(({ rules }) => rules)
}

function whyHeld(
  { names }: Policy,
  ledger: ReplayLedger,
  { name, approval }: Rule,
  claims: Claim[],
  time: number,
): string | undefined {
  if (!approval) return undefined
  const { above, window } = approval
  if (!above) return `rule "${name}" always needs approval`
  const own = claims.filter(({ rules }) => rules.includes(name))
  const rises = own
    .flatMap(risesOf)
    .map(({ grant, before, after }) => ({ token: grant.token, amount: window ? after - before : after }))
  const stakes = [...own.flatMap(({ outflows }) => outflows), ...rises]
  for (const token of new Set(stakes.map((stake) => stake.token))) {
    const meter = outflowMeter(token, { rule: name })
    const standing =
      window && rises.length > 0 ? ledger.exposures().filter(({ grant }) => grant.token === token) : []
    const earlier = window
      ? ledger.spentSince(meter, time - window.seconds) + (meterClaims(ledger.reserved()).get(meter) ?? 0n)
      : 0n
    const total =
      earlier +
      sum([...stakes.filter((stake) => stake.token === token), ...standing].map(({ amount }) => amount))
    const limit = above.get(token) ?? 0n
    if (total > limit) return `rule "${name}" needs approval above ${describeAmount(names, token, limit)}`
  }
  return undefined
}
