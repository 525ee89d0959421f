import { InterlockError } from './errors.ts'

/** For work that is tried again later: lets a refusal or a missing setting pass, and throws anything else. */
export function ignoreRefusal(error: unknown): undefined {
  if (error instanceof InterlockError) return undefined
  throw error
}
