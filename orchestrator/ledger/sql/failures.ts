import type { LogEvent } from 'kysely'
import { z } from 'zod'
import { printable } from '../../base/index.ts'
import { InterlockError, messageOf, Refusal } from '../../model/index.ts'

/** A transaction did not go through. It says nothing against the action, or about an earlier try of it. */
export class StoreFailure extends Refusal {}

const SAME_KEY = 'An earlier call may have paid, so retry only with the same idempotencyKey.'

// A driver's errors have no common class, so they are known by where they were thrown.
const fromQueries = new WeakSet<object>()

/** Kysely's `log` for every connection. A `TypeError` is the driver's complaint about what it was given. */
export function noteFailedQuery(event: LogEvent): void {
  if (event.level === 'error' && !(event.error instanceof TypeError)) fromQueries.add(Object(event.error))
}

/** The refusal for a database that could not be opened, begin, answer or commit. */
export function unavailable(error: unknown): StoreFailure {
  // A host with several addresses fails with one error for each, and no message of its own.
  const why = messageOf(error instanceof AggregateError ? error.errors[0] : error)
  return new StoreFailure('STORE_UNAVAILABLE', `the store failed: ${why}`, {
    hint: 'Nothing is signed until it can be written. Check its disk space, permissions and connection.',
    retryable: true,
    cause: error,
  })
}

/** Says whose fault it is that a transaction's work threw: the database's, a row's or the code's. */
export function blame(error: unknown): InterlockError {
  if (error instanceof InterlockError) return error
  if (fromQueries.has(Object(error))) return unavailable(error)
  const options = { retryable: true, cause: error }
  if (error instanceof z.ZodError || error instanceof SyntaxError) {
    const [issue] = error instanceof z.ZodError ? error.issues : []
    const why = issue ? printable(`${issue.path.join('.')}: ${issue.message}`) : 'it is not JSON'
    return new StoreFailure('STORE_UNREADABLE', `a row of the store cannot be read (${why})`, {
      ...options,
      hint: `It is damaged, or a newer Interlock wrote it: upgrade, or restore a backup. ${SAME_KEY}`,
    })
  }
  const kind = error instanceof Error ? `${error.name}: ` : ''
  return new StoreFailure('INTERNAL_ERROR', `Interlock itself failed (${kind}${messageOf(error)})`, {
    ...options,
    hint: `This is a bug; please report it. ${SAME_KEY}`,
  })
}
