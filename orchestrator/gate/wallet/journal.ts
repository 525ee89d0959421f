import type { Journal } from '../../accounts/index.ts'
import {
  attemptsOf,
  findStepByTransaction,
  isUndecided,
  openSteps,
  recordEvent,
  rememberAttempt,
} from '../../ledger/index.ts'
import type { Attempt } from '../../model/index.ts'
import type { Gate } from './gate.ts'

/** The executor's way to the store while it works on one decision. */
export function journalFor({ ledger }: Gate, id: string): Journal {
  return {
    log: (event, details) => ledger.write((tx) => recordEvent(tx, 'execution', { id, event, details })),
    remember: (attempt, memo) => ledger.write((tx) => rememberAttempt(tx, id, { ...attempt, memo })),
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
