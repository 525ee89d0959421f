import { InterlockError, messageOf } from '../../model/index.ts'

/** What one check found. `mend` is the command or change that puts it right. */
export type Finding = { check: string; verdict: 'ok' | 'warn' | 'fail'; text: string; mend?: string }

/** A finding, less the name of its check. */
export type Result = Omit<Finding, 'check'>

/** All is well. */
export const ok = (text: string): Result => ({ verdict: 'ok', text })
/** It works, but worse than it could. */
export const warn = (text: string, mend: string): Result => ({ verdict: 'warn', text, mend })
/** Actions will be refused, or the wallet is less safe than it seems. */
export const fail = (text: string, mend: string): Result => ({ verdict: 'fail', text, mend })

/** Runs a check. Anything that it throws is its failure, with the error's own hint or else `mend`. */
export async function examine(
  check: string,
  mend: string,
  work: () => Promise<Result | Result[]>,
): Promise<Finding[]> {
  const results = await work().catch((error) =>
    fail(messageOf(error), (error instanceof InterlockError && error.hint) || mend),
  )
  return [results].flat().map((result) => ({ check, ...result }))
}
