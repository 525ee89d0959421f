import { append } from '../audit/trail.ts'
import type { Attempt, Journal } from '../executors/executor.ts'
import { attemptsOf, updateAttempt } from '../store/attempts.ts'
import { findStepByTransaction, isUndecided, openSteps, stepsOf, superseded } from '../store/steps.ts'
import type { Gate } from './gate.ts'

/** The executor's way to the store while it works on one decision. */
export function journalFor({ store }: Gate, id: string): Journal {
  return {
    log: async (event, details) =>
      void (await store.write((tx) => append(tx, 'execution', { id, event, details }))),
    remember: (attempt, memo) =>
      store.write(async (tx) => {
        // A send is remembered before it goes, so this stops one that has outlived its lease and its step.
        const steps = await stepsOf(tx, id)
        if (!steps.some(isUndecided) && steps.some(({ state }) => state === 'dropped')) throw superseded()
        await updateAttempt(tx, { ...attempt, memo })
      }),
    isClaimed: async (hash) => (await store.read((db) => findStepByTransaction(db, hash))) !== undefined,
    openAttempts: () =>
      store.read(async (db) => {
        const attempts: Attempt[] = []
        for (const step of (await openSteps(db)).filter(isUndecided))
          attempts.push(...(await attemptsOf(db, step)))
        return attempts
      }),
  }
}
