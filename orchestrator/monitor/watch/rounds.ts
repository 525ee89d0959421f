import { atPriority } from '../../chain/index.ts'
import { type Effort, FEW_PAGES } from '../../gate/index.ts'
import { BUSY, IDLE_EVERY, LONGEST_SETBACK, SWEEP_EVERY } from './cadence.ts'
import { newTick } from './duties.ts'
import type { Inspection, Lookout } from './lookout.ts'

/** A long search for allowances goes on a little at each inspection, so that it holds up no revoke. */
const EFFORT: Effort = { budgetMs: 2_000, mostPages: FEW_PAGES }

/** A running watcher's ticks. */
export type Rounds = {
  /** Takes the next tick. The blocks are read beside it, so that no catch-up holds up a revoke. */
  next(): Promise<void>
  /** Whether there has been an inspection since this was last asked. */
  takeNews(): boolean
  /** Resolves when no blocks are being read. */
  settled(): Promise<void>
}

/** Spends node calls only as the wallet calls for them. With `mayIdle`, it asks less often while no spender is watched. */
export function createRounds(lookout: Lookout, mayIdle: boolean, signal: AbortSignal): Rounds {
  const since = { pulse: 0, sweep: 0, inspection: 0 }
  /** After a failure, how many ticks the next inspection waits. Zero while all is well. */
  let setback = 0
  let inspectedAt = 0
  let hasFailed = false
  let isOwed = false
  let hasNews = false
  let unread: Inspection | undefined
  let reading: Promise<void> | undefined

  function readBeside(work: () => Promise<void>): void {
    reading ??= work().finally(() => {
      reading = undefined
    })
  }

  async function followAll(): Promise<void> {
    for (let inspection = unread; inspection && !signal.aborted; inspection = unread) {
      unread = undefined
      const tick = newTick()
      await lookout.follow(tick, inspection, signal)
      hasFailed ||= tick.problems.length > 0
    }
  }

  async function inspect(isUrgent: boolean): Promise<void> {
    setback = hasFailed ? Math.min(2 * setback || 1, LONGEST_SETBACK) : 0
    Object.assign(since, { sweep: 0, inspection: 0 })
    inspectedAt = performance.now()
    isOwed = false
    hasFailed = false
    hasNews = true
    const tick = newTick()
    const inspection = await atPriority(isUrgent ? 'urgent' : 'inFlight', () => lookout.defend(tick, EFFORT))
    hasFailed ||= tick.problems.length > 0
    // The cursor has yet to pass the quiet blocks before an inspection that was never followed.
    if (inspection) unread = { ...inspection, quiet: (unread ?? inspection).quiet }
  }

  async function next(): Promise<void> {
    since.inspection++
    // With no pulse to compare, every tick would be an inspection.
    if (hasFailed && !lookout.still() && since.inspection <= Math.min(setback, BUSY.ticks)) return
    const asksNode = ++since.pulse >= (mayIdle && !lookout.still()?.hasSpenders ? IDLE_EVERY : 1)
    if (asksNode) since.pulse = 0
    const stir = await lookout.feel(newTick(), asksNode)
    const isRetry = hasFailed && since.inspection > setback
    const hasWaited = since.inspection >= BUSY.ticks || performance.now() - inspectedAt >= BUSY.ms
    if (stir === 'alarm' || isOwed || isRetry || (stir === 'own' && hasWaited))
      await inspect(stir === 'alarm')
    if (unread) readBeside(followAll)
    else if (asksNode && stir === 'none' && !hasFailed && !reading && ++since.sweep >= SWEEP_EVERY)
      readBeside(async () => {
        since.sweep = 0
        isOwed = !(await lookout.sweep(newTick()))
      })
  }

  return {
    next,
    takeNews() {
      const had = hasNews
      hasNews = false
      return had
    },
    settled: async () => reading,
  }
}
