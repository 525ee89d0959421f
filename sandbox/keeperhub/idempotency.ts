import { type Rest, RestError } from './rest.ts'

const KEPT_MS = 24 * 3_600_000

/** The reply to a write, and whether it leaves the key free to execute again. */
export type Outcome = { body: { executionId: string; status: string }; freesKey: boolean }

/** Runs a write at most once per key, as far as the service promises to. A refusal does not use the key. */
export type Idempotency = (
  key: string | undefined,
  digest: string,
  run: () => Promise<Outcome>,
) => Promise<Rest>

/** An empty set of keys. */
export function createIdempotency(): Idempotency {
  const records = new Map<string, { digest: string; expiresAt: number; body?: Outcome['body'] }>()
  return async (key, digest, run) => {
    if (!key) return { status: 202, body: (await run()).body }
    const record = records.get(key)
    if (record && record.expiresAt > Date.now()) {
      if (record.digest !== digest) {
        const originalExecutionId = record.body?.status === 'completed' ? record.body.executionId : null
        const fields = { code: 'idempotency_conflict', retryable: false, originalExecutionId }
        throw new RestError(409, 'The key was used with another body', fields)
      }
      if (record.body) return { status: 202, body: { ...record.body, idempotentReplay: true } }
      throw new RestError(409, 'The request is still running', {
        code: 'idempotency_in_progress',
        retryable: true,
      })
    }
    records.set(key, { digest, expiresAt: Number.POSITIVE_INFINITY })
    const { body, freesKey } = await run().finally(() => records.delete(key))
    if (!freesKey) records.set(key, { digest, body, expiresAt: Date.now() + KEPT_MS })
    return { status: 202, body }
  }
}
