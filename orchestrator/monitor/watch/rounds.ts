import { atPriority } from '../../chain/index.ts'
import { type Effort, FEW_PAGES } from '../../gate/index.ts'
import { BUSY, IDLE_EVERY, LONGEST_SETBACK, SWEEP_EVERY } from './cadence.ts'
import { newTick } from './duties.ts'
import type { Lookout, Sighting } from './lookout.ts'

/** A long search for allowances goes on a little at each look, so that it holds up no revoke. */
const EFFORT: Effort = { budgetMs: 2_000, mostPages: FEW_PAGES }

/** A running watcher's looks. */
export type Rounds = {
  /** Takes the next look. The blocks are read beside it, so that no catch-up holds up a revoke. */
  next(): Promise<void>
  /** Whether a full look has been taken since this was last asked. */
  takeNews(): boolean
  /** Resolves when no blocks are being read. */
  settled(): Promise<void>
}

/** Spends node calls only as the wallet calls for them. With `mayIdle`, it asks less often while no spender is watched. */
export function createRounds(lookout: Lookout, mayIdle: boolean, signal: AbortSignal): Rounds {
  const since = { pulse: 0, sweep: 0, full: 0 }
  /** After a failure, how many looks the next full one waits. Zero while all is well. */
  let setback = 0
  let lookedAt = 0
  let hasFailed = false
  let isOwed = false
  let hasNews = false
  let unread: Sighting | undefined
  let reading: Promise<void> | undefined

  function readBeside(work: () => Promise<void>): void {
    reading ??= work().finally(() => {
      reading = undefined
    })
  }

  async function followAll(): Promise<void> {
    for (let sighting = unread; sighting && !signal.aborted; sighting = unread) {
      unread = undefined
      const tick = newTick()
      await lookout.follow(tick, sighting, signal)
      hasFailed ||= tick.problems.length > 0
    }
  }

  async function lookInFull(isUrgent: boolean): Promise<void> {
    setback = hasFailed ? Math.min(2 * setback || 1, LONGEST_SETBACK) : 0
    Object.assign(since, { sweep: 0, full: 0 })
    lookedAt = performance.now()
    isOwed = false
    hasFailed = false
    hasNews = true
    const tick = newTick()
    const sighting = await atPriority(isUrgent ? 'urgent' : 'inFlight', () => lookout.defend(tick, EFFORT))
    hasFailed ||= tick.problems.length > 0
    // The cursor has yet to pass the quiet blocks before a look that was never followed.
    if (sighting) unread = { ...sighting, quiet: (unread ?? sighting).quiet }
  }

  async function next(): Promise<void> {
    since.full++
    // With no pulse to compare, every look would be a full one.
    if (hasFailed && !lookout.still() && since.full <= Math.min(setback, BUSY.looks)) return
    const asksNode = ++since.pulse >= (mayIdle && !lookout.still()?.hasSpenders ? IDLE_EVERY : 1)
    if (asksNode) since.pulse = 0
    const stir = await lookout.feel(newTick(), asksNode)
    const isRetry = hasFailed && since.full > setback
    const hasWaited = since.full >= BUSY.looks || performance.now() - lookedAt >= BUSY.ms
    if (stir === 'alarm' || isOwed || isRetry || (stir === 'own' && hasWaited))
      await lookInFull(stir === 'alarm')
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
