import type { Db, Ledger, Tx } from './ledger.ts'
import { liveAllowances, saveAllowance } from './rows/allowances.ts'
import { attemptsOf, updateAttempt } from './rows/attempts.ts'
import { metersDatedAfter, redateMeter } from './rows/meters.ts'
import { openSteps } from './rows/steps.ts'

/** A date no further ahead than this may be right: another process may have a node that is further on. */
const LEEWAY_SECONDS = 600
const LOOK_EVERY_MS = 60_000

const lookedAt = new WeakMap<Ledger, number>()

/** Brings what a wrong clock dated in the future back to the present, from which it then ages as usual. */
export async function redateFuture(ledger: Ledger, now: number): Promise<void> {
  if (performance.now() < (lookedAt.get(ledger) ?? Number.NEGATIVE_INFINITY) + LOOK_EVERY_MS) return
  if ((await ledger.read((db) => findMends(db, now))).length > 0)
    await ledger.write(async (tx) => {
      for (const mend of await findMends(tx, now)) await mend(tx)
    })
  lookedAt.set(ledger, performance.now())
}

async function findMends(db: Db, now: number): Promise<((tx: Tx) => Promise<void>)[]> {
  const limit = now + LEEWAY_SECONDS
  const meters = await metersDatedAfter(db, limit)
  const allowances = (await liveAllowances(db)).filter(({ since }) => since > limit)
  const attempts = []
  for (const step of await openSteps(db)) attempts.push(...(await attemptsOf(db, step)))
  // Attempts go by the machine's clock, which may be the one that is behind now.
  const early = attempts.filter(({ createdAt }) => createdAt > Math.max(limit * 1000, Date.now()))
  return [
    ...meters.map((meter) => (tx: Tx) => redateMeter(tx, meter, now)),
    ...allowances.map((allowance) => (tx: Tx) => saveAllowance(tx, { ...allowance, since: now })),
    ...early.map((attempt) => (tx: Tx) => updateAttempt(tx, { ...attempt, createdAt: Date.now() })),
  ]
}
