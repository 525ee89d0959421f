import { selectorOf } from '../intent/functions.ts'
import type { Intent } from '../intent/intent.ts'
import { revokeFunction } from '../intent/revokes.ts'
import { summarizeCall } from '../intent/summary.ts'
import type { Policy } from '../policy/policy.ts'

/** An intent in one line. Functions are named by the policy's signatures, never by the caller's. */
export function summarize(policy: Pick<Policy, 'names' | 'rulesBySelector'>, intent: Intent): string {
  const lines = intent.calls.map((call) => {
    const fn = policy.rulesBySelector.get(selectorOf(call.data))?.[0]?.fn ?? revokeFunction(call)
    return summarizeCall(policy.names, call, fn?.abi)
  })
  return lines.join(', then ')
}
