import { createQueue } from '../../base/index.ts'

/** How long a write waits for another process's. */
export const LOCK_WAIT_MS = 10_000

/** Runs one transaction at a time: `begin` takes the database's lock, and `rest` does the work and ends it. */
export type Turns = <Begun, T>(begin: () => Promise<Begun>, rest: (begun: Begun) => Promise<T>) => Promise<T>

/**
 * Creates a line for transactions. When one cannot begin, those already behind it fail with it:
 * otherwise a locked or silent store would cost each of them the whole wait, one after another.
 */
export function createTurns(): Turns {
  const inTurn = createQueue()
  let failure: { error: unknown } | undefined
  return (begin, rest) => {
    const earlier = failure
    return inTurn(async () => {
      if (failure && failure !== earlier) throw failure.error
      const begun = await begin().catch((error) => {
        failure = { error }
        throw error
      })
      return rest(begun)
    })
  }
}
