import { append } from '../audit/trail.ts'
import type { Journal } from '../executors/executor.ts'
import { updateAttempt } from '../store/attempts.ts'
import { findStepByTransaction } from '../store/steps.ts'
import type { Gate } from './gate.ts'

/** The executor's way to the store while it works on one decision. */
export function journalFor({ store }: Gate, id: string): Journal {
  return {
    log: async (event, details) =>
      void (await store.write((tx) => append(tx, 'execution', { id, event, details }))),
    remember: (attempt, memo) => store.write((tx) => updateAttempt(tx, { ...attempt, memo })),
    isClaimed: async (hash) => (await store.read((db) => findStepByTransaction(db, hash))) !== undefined,
  }
}
