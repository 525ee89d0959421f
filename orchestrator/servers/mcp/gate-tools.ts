import { z } from 'zod'
import { type Action, actionSchema } from '../../model/index.ts'
import { mayBind, type Policy, type PolicyFile, policyFor } from '../../policy/index.ts'
import { currentPolicy } from '../known-policy.ts'
import { explainDecision } from '../outcome.ts'
import { toToolSchema } from './schema.ts'
import { actionResult, decisionResult, defineTool, KINDS, readResult, type Tool } from './tool.ts'

/** How many rules, and how many names, `get_policy` lists at once. */
const PAGE = 50

// The action is left for the gate to validate, which gives better errors than a union of its forms.
const action = z
  .custom<Action>((value) => value !== undefined, 'is missing')
  .meta({
    ...toToolSchema(actionSchema),
    type: 'object',
    description:
      'One call {to, function, args, value} or {to, data, value}; a bundle {calls: [...]}, judged as a whole; {typedData}; or {message}. Amounts are like "2.5 USDC", or integers in base units.',
  })

const checkAction = defineTool(
  KINDS.read,
  'Dry-run an action: whether it would pass now, and what it would do. Nothing is signed.',
  { action },
  async (args, { interlock }) => {
    const decision = await interlock.check(args.action)
    return actionResult(decision, { summary: decision.summary, effect: decision.effect })
  },
)

const sendAction = defineTool(
  KINDS.write,
  'Send any action through the gate: a call, a bundle of calls, or a signature.',
  { action },
  async (args, { interlock, signal }) => {
    const decision = await interlock.send(args.action, { signal })
    const { summary, effect, transactions, signature } = decision
    return actionResult(decision, { summary, effect, transactions, signature })
  },
)

const getDecision = defineTool(
  KINDS.read,
  'Look up a decision as it now stands, such as one that was "held" or "unknown".',
  { id: z.string().max(100) },
  async ({ id }, { interlock }) => {
    const decision = await interlock.decision(id)
    return decisionResult(decision, { outcome: explainDecision(decision), ...decision })
  },
)

/** The policy as it was written, less what is for other agents alone. */
function writtenFor(inForce: Policy, agent: string | undefined) {
  const { policy, invariants } = JSON.parse(inForce.text) as {
    policy: PolicyFile
    invariants: { outflows?: { agent?: string; rule?: string }[] }
  }
  const own = new Set(policyFor(inForce, agent).allowing.rules.flatMap(({ name, use }) => [name, use]))
  return {
    policy: {
      ...policy,
      rules: policy.rules?.filter(({ name }) => own.has(name)),
      agents: agent === undefined ? policy.agents : undefined,
    },
    invariants: {
      ...invariants,
      outflows: invariants.outflows?.filter((cap) => mayBind(inForce, agent, cap)),
    },
    use: inForce.uses.flatMap(({ name, words }, index) =>
      own.has(name) ? { ...policy.use?.[index], allows: words } : [],
    ),
  }
}

const getPolicy = defineTool(
  KINDS.read,
  'What the policy in force allows: its tokens, named addresses, rules and limits. All else is refused. An amount with no unit is in base units.',
  { offset: z.int().min(0).optional().describe('The nextOffset of the page before.') },
  async ({ offset = 0 }, { gate, interlock }) => {
    const inForce = await currentPolicy(gate)
    const { policy, invariants, use } = writtenFor(inForce, interlock.agent)
    const addresses = Object.entries(policy.addresses ?? {})
    const [{ rules = [] }, end] = [policy, offset + PAGE]
    // The write policies stay out: their settings may hold the URLs of private services.
    return readResult({
      digest: inForce.digest,
      agent: interlock.agent,
      chainId: policy.chainId,
      ...(offset === 0 && { tokens: policy.tokens, invariants, agents: policy.agents }),
      ...(offset === 0 && use.length > 0 && { use }),
      addresses: Object.fromEntries(addresses.slice(offset, end)),
      rules: rules.slice(offset, end),
      nextOffset: end < Math.max(addresses.length, rules.length) ? end : undefined,
    })
  },
)

const getStatus = defineTool(
  KINDS.read,
  'How much of each budget is left, with balances, positions, debt, allowances, live signatures, open actions and any freeze.',
  {},
  async (_, { interlock }) => readResult(await interlock.status()),
)

/** Interlock's own tools. None changes the policy, ends a freeze or approves anything. */
export const GATE_TOOLS: Record<string, Tool> = {
  check_action: checkAction,
  send_action: sendAction,
  get_decision: getDecision,
  get_policy: getPolicy,
  get_status: getStatus,
}
