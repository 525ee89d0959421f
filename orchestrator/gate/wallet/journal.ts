import type { Journal } from '../../accounts/index.ts'
import {
  append,
  attemptsOf,
  findStepByTransaction,
  isUndecided,
  openSteps,
  stepsOf,
  superseded,
  updateAttempt,
} from '../../ledger/index.ts'
import type { Attempt } from '../../model/index.ts'
import type { Gate } from './gate.ts'

/** The executor's way to the store while it works on one decision. */
export function journalFor({ ledger }: Gate, id: string): Journal {
  return {
    log: async (event, details) =>
      void (await ledger.write((tx) => append(tx, 'execution', { id, event, details }))),
    remember: (attempt, memo) =>
      ledger.write(async (tx) => {
        // A send is remembered before it goes, so this stops one that has outlived its lease and its step.
        const steps = await stepsOf(tx, id)
        if (!steps.some(isUndecided) && steps.some(({ state }) => state === 'dropped')) throw superseded()
        await updateAttempt(tx, { ...attempt, memo })
      }),
    isTaken: async (hash) => (await ledger.read((db) => findStepByTransaction(db, hash))) !== undefined,
    openAttempts: () =>
      ledger.read(async (db) => {
        const attempts: Attempt[] = []
        for (const step of (await openSteps(db)).filter(isUndecided))
          attempts.push(...(await attemptsOf(db, step)))
        return attempts
      }),
  }
}
