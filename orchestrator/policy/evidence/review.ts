import type { Hex } from 'viem'
import type { PolicyResult, WriteReview } from '../../model/index.ts'

/** The code of a result for a function that its target does not list. It never refuses. */
export const NOT_COVERED = 'SELECTOR_NOT_COVERED'

/** Sums results up: in `enforce`, the first that blocks or was not understood is the refusal. */
export function reviewOf(intentHash: Hex, results: PolicyResult[]): WriteReview {
  const describe = ({ policy, code, reason }: PolicyResult): string =>
    `write policy "${policy}": ${reason ?? code}`
  const stop = results.find(
    ({ mode, decision, code }) =>
      mode === 'enforce' && (decision === 'block' || (decision === 'not-evaluated' && code !== NOT_COVERED)),
  )
  const warnings = results.filter((result) => result.decision !== 'allow' && result !== stop).map(describe)
  if (!stop) return { intentHash, results, warnings }
  const retryable = stop.retryable ?? false
  const hint = retryable
    ? 'Try again later: the evidence is fetched afresh each time.'
    : 'Change the action, or have the owner change "writePolicy" and run `interlock policy anchor`.'
  return {
    intentHash,
    results,
    warnings,
    refusal: { code: stop.code, reason: describe(stop), hint, retryable },
  }
}
