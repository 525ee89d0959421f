import { checkPolicy, type Gate } from '../gate/index.ts'
import { agentsIn, type Claim, countedUnder, type Intent, Refusal } from '../model/index.ts'
import {
  judgeClaims,
  matchFor,
  matchSignature,
  type Policy,
  policyFor,
  type Rule,
  type SpendingView,
} from '../policy/index.ts'

/** A past action. Each of its `steps` is a claim, with the number of the intent's calls that it carries. */
export type PastAction = {
  intent: Intent
  time: number
  agent?: string
  steps?: { claim: Claim; calls: number }[]
}

/** What a draft would say. `claims` are the past ones under the draft's rules. */
export type Verdict = { status: 'allowed' | 'held' | 'blocked'; reason?: string; claims?: Claim[] }

/** Puts a past action through the draft's rules and, if its claims are known, the draft's invariants. */
export async function replayAction(
  gate: Gate,
  draft: Policy,
  view: SpendingView,
  action: PastAction,
): Promise<Verdict> {
  try {
    const agent = action.agent ?? agentsIn(action.steps?.[0]?.claim.rules ?? [])[0]
    const byCall = matchRules(gate, draft, { ...action, agent })
    let first = 0
    const claims = action.steps?.map(({ claim, calls }): Claim => {
      first += calls
      const own = byCall.slice(first - calls, first)
      const parts = claim.parts?.map((part, index) => underRules(part, own[index] ?? [], agent))
      return { ...underRules(claim, own.flat(), agent), parts }
    })
    const rules = [...new Set(byCall.flat())]
    const [need] = await judgeClaims(draft, view, { claims: claims ?? [], rules, now: action.time })
    return { status: need ? 'held' : 'allowed', reason: need?.why, claims }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return { status: 'blocked', reason: error.message }
  }
}

function underRules(claim: Claim, matched: readonly Rule[], agent: string | undefined): Claim {
  const rules = countedUnder(matched, agent)
  const outflows = claim.outflows.map((charge) => ({ ...charge, rules }))
  const worth = claim.worth && {
    ...claim.worth,
    stakes: claim.worth.stakes.map((stake) => ({ ...stake, rules })),
  }
  return {
    ...claim,
    rules,
    outflows,
    worth,
    approvals: claim.approvals.map((change) => ({ ...change, rules })),
  }
}

function matchRules(gate: Gate, draft: Policy, { intent, time, steps, agent }: PastAction): Rule[][] {
  // A signature's lifetime is measured from when it was asked for.
  if (intent.calls.length === 0 && intent.chainId === draft.chainId)
    return [
      matchFor(policyFor(draft, agent), ({ rules }) =>
        matchSignature(draft.names, rules, intent, BigInt(time)),
      ),
    ]
  const builtIn = steps?.some(({ claim }) => claim.rules.some((name) => name.startsWith('interlock:')))
  const request = { propose: () => ({ intent }), hash: intent.hash, builtIn, agent }
  return checkPolicy(gate, draft, { intent }, request).matches.map(({ rules }) => rules)
}
