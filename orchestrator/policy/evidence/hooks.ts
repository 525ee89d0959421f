import type { Hex } from 'viem'
import { type Json, stringify } from '../../base/index.ts'
import { type Head, type Rpc, timeAt } from '../../chain/index.ts'
import {
  type Call,
  type Intent,
  messageOf,
  type PolicyResult,
  type SafetyContext,
  selectorOf,
  toRefusal,
  type WriteReview,
} from '../../model/index.ts'
import { innerCalls, orderOf, readSwap } from '../../protocols/index.ts'
import type { Policy } from '../policy.ts'
import type { HookSettings } from '../write-policy.ts'
import { canonicalIntent } from './canonical-intent.ts'
import { createCustomRunner, readVerdict } from './custom-hooks.ts'
import { requestExecution } from './insight-client.ts'
import { verifyExecution } from './insight-verify.ts'
import { checkPrice, EXIT_WITHIN_FLOOR } from './price-safety.ts'
import { priceEvidenceSchema } from './reverify.ts'
import { NOT_COVERED, reviewOf } from './review.ts'
import type { WritePolicy, WriteVerdict } from './write-policy.ts'

/** Anything shorter would match ordinary text, and is no real key. */
const SHORTEST_KEY = 8

/** `dir` is the workspace, which modules' paths start from. `registered` holds the library's hooks by name. */
export type HooksOptions = {
  rpc: Rpc
  dir: string
  registered?: Record<string, WritePolicy>
  insightApiKey?: string
}

/** The block that the gate checked at, and the caller's own claims. */
export type WriteContext = { head: Head; safetyContext?: SafetyContext }

/** Runs a policy's write policies. Neither function throws for a hook's sake. */
export type Hooks = {
  beforeWrite(policy: Policy, intent: Intent, context: WriteContext): Promise<WriteReview>
  /** Gives a record for the trail for each verdict on the mined call. */
  afterWrite(policy: Policy, review: WriteReview, mined: { callIndex: number; txHash: Hex }): Promise<Json[]>
}

type Finding = WriteVerdict | { decision: 'not-evaluated'; code: string; reason: string; expiresAt?: never }

type Job = WriteContext & { policy: Policy; intent: Intent; call: Call; hook: HookSettings }

/** Creates the runner of write policies for one workspace. */
export function createHooks({ rpc, dir, registered = {}, insightApiKey: apiKey }: HooksOptions): Hooks {
  const runCustom = createCustomRunner(dir, registered)

  /** A copy as plain JSON, without the API key wherever a service or a hook may have repeated it. */
  function plain<T>(value: object): T {
    const text = stringify(value)
    if (!apiKey || apiKey.length < SHORTEST_KEY) return JSON.parse(text)
    return JSON.parse(text.replaceAll(stringify(apiKey).slice(1, -1), '…'))
  }

  async function evaluate({ policy, intent, call, hook, head, safetyContext }: Job): Promise<Finding> {
    if (hook.kind === 'price-safety') {
      const { swap, unclear, stray } = tradeOf(intent) ?? readSwap(policy.names, call) ?? {}
      if (swap) return checkPrice({ policy, settings: hook, swap, rpc, head, apiKey })
      return notUnderstood(unclear ?? stray ?? 'it is no swap that a decoder knows')
    }
    const canonical = canonicalIntent(policy, intent, call, safetyContext)
    if (!canonical) return notUnderstood("no rule's signature decodes it")
    return readVerdict(await runCustom(hook, 'beforeWrite', canonical))
  }

  async function beforeWrite(policy: Policy, intent: Intent, context: WriteContext): Promise<WriteReview> {
    const { mode } = policy.writePolicy
    const exchange = intent.kind === 'typedData' ? intent.uses?.find(({ order }) => order)?.party : undefined
    if (mode === 'off' || (intent.kind !== 'calls' && !exchange)) return reviewOf(intent.hash, [])
    const { head } = context
    const safetyContext = mode === 'warn' ? context.safetyContext : undefined
    const calls: readonly Call[] = exchange ? [{ to: exchange, value: 0n, data: '0x' }] : intent.calls
    const results = calls.flatMap((call, callIndex) =>
      (exchange ? priceChecksOf(policy, call) : checksOf(policy, call)).map(async ({ hook, subject }) => {
        const found = subject
          ? await evaluate({ policy, intent, call: subject, hook, head, safetyContext }).catch(blockedBy)
          : notCovered(call)
        const checkedAt = timeAt(head.timestamp)
        const finding = checkedAt > (found.expiresAt ?? checkedAt) ? expired(found) : found
        return plain<PolicyResult>({
          callIndex,
          policy: hook.name,
          mode,
          ...finding,
          safetyContext,
          checkedAt,
        })
      }),
    )
    return reviewOf(intent.hash, await Promise.all(results))
  }

  async function follow(policy: Policy, result: PolicyResult, intentHash: Hex, txHash: Hex): Promise<object> {
    const hook = policy.writePolicy.hooks.get(result.policy)
    if (!hook) return { error: 'the policy no longer has this write policy' }
    if (hook.kind !== 'price-safety') {
      const write = { intentHash, txHash, evidence: structuredClone(result.evidence) }
      await runCustom(hook, 'afterWrite', write)
      return {}
    }
    const { insight } = hook
    const pair = priceEvidenceSchema.parse(result.evidence).insight
    const isVerified = result.decision !== 'block' && result.code !== EXIT_WITHIN_FLOOR
    if (!insight?.executionReceipts || !pair || !isVerified) return {}
    const session = { origin: insight.origin, apiKey, signal: AbortSignal.timeout(hook.timeoutMs) }
    const executionReceipt = await requestExecution(session, pair, { txHash, taker: policy.names.wallet })
    await verifyExecution(insight, executionReceipt, pair, txHash)
    return { executionReceipt }
  }

  return {
    beforeWrite,
    afterWrite(policy, { intentHash, results }, { callIndex, txHash }) {
      const judged = results.filter(
        (result) => result.callIndex === callIndex && result.decision !== 'not-evaluated',
      )
      const records = judged.map(async (result) => {
        const outcome = await follow(policy, result, intentHash, txHash).catch((error: unknown) => ({
          error: messageOf(error),
        }))
        return plain<Json>({ intentHash, txHash, ...result, ...outcome })
      })
      return Promise.all(records)
    },
  }
}

/** A hook and the call that it judges; no call if its target lists neither the function nor one inside it. */
type Check = { hook: HookSettings; subject?: Call }

/** The trade that a signed order allows. */
function tradeOf(intent: Intent): ReturnType<typeof readSwap> {
  const [use] = (intent.kind === 'typedData' && intent.uses) || []
  return (
    use?.order && {
      swap: { tokenIn: use.token, tokenOut: use.order.buys, maxIn: use.amount, minOut: use.order.least },
    }
  )
}

/** An order has no selector, so every price policy of its exchange judges it. */
function priceChecksOf({ writePolicy }: Policy, call: Call): Check[] {
  const hooks = writePolicy.targets.filter(({ contract }) => contract === call.to).map(({ hook }) => hook)
  return [...new Set(hooks)]
    .filter(({ kind }) => kind === 'price-safety')
    .map((hook) => ({ hook, subject: call }))
}

function checksOf({ writePolicy, names }: Policy, call: Call): Check[] {
  // An order's price was judged when it was signed.
  const targets = writePolicy.targets.filter(
    ({ contract, hook }) => contract === call.to && !(hook.kind === 'price-safety' && orderOf(names, call)),
  )
  if (targets.length === 0) return []
  const inner = innerCalls(call.data)
  return [...new Set(targets.map(({ hook }) => hook))].flatMap((hook): Check[] => {
    // A multicall that cannot be opened may hold anything.
    if (!inner) return [{ hook, subject: call }]
    const listed = [call.data, ...inner].filter((data) =>
      targets.some((target) => target.hook === hook && target.selectors.has(selectorOf(data))),
    )
    if (listed.length === 0) return [{ hook }]
    // The legs of a swap have a rate only together.
    if (hook.kind === 'price-safety') return [{ hook, subject: call }]
    return listed.map((data) => ({ hook, subject: { ...call, data } }))
  })
}

function notUnderstood(why: string): Finding {
  return {
    decision: 'not-evaluated',
    code: 'CALLDATA_NOT_UNDERSTOOD',
    reason: `the call was not evaluated: ${why}`,
  }
}

function notCovered({ data }: Call): Finding {
  const reason = `the call was not evaluated: ${selectorOf(data)} is not among the target's selectors`
  return { decision: 'not-evaluated', code: NOT_COVERED, reason }
}

function blockedBy(error: unknown): Finding {
  const { code, message, retryable } = toRefusal(error)
  return { decision: 'block', code, reason: message, retryable }
}

function expired(finding: Finding): Finding {
  if (finding.decision === 'block') return finding
  return {
    ...finding,
    decision: 'block',
    code: 'EVIDENCE_EXPIRED',
    reason: 'its evidence has expired',
    retryable: true,
  }
}
