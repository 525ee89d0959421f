import { repeatEvery } from '../../base/index.ts'
import { catchUp, type Gate } from '../../gate/index.ts'
import { defineTurn, withLease } from '../../ledger/index.ts'
import type { ReconcileOptions } from '../reconcile/session.ts'
import { POLL_SECONDS } from './cadence.ts'
import { createDuties, newTick, type Tick } from './duties.ts'
import type { WatchEvent } from './events.ts'
import { createLookout } from './lookout.ts'
import { createRounds } from './rounds.ts'
import { anchorIfDue } from './schedule.ts'

/** At most this much of the trail is ever unanchored, for one small transaction an hour. */
const DEFAULT_ANCHOR_SECONDS = 3_600
/** How long a leader on another machine may be silent before it is taken for dead. */
const LEASE_MS = 30_000

const lead = defineTurn('watch-lease', LEASE_MS)

/** How a watcher works. */
export type WatcherOptions = ReconcileOptions & {
  pollSeconds?: number
  /** 0 for never. */
  anchorEverySeconds?: number
  /** Hears each event as it happens. */
  onEvent?(event: WatchEvent): void
}

/** A wallet's watcher. */
export type Watcher = {
  /** Catches up with the chain once, beside any leader. It does not throw. */
  tick(): Promise<Tick>
  /** Ticks until the signal, whenever no other watcher of the wallet leads. */
  run(signal: AbortSignal): Promise<void>
}

/**
 * Creates a watcher, which defends the wallet's allowances, reconciles new blocks and anchors the trail.
 *
 * @example await createWatcher(gate, { onEvent: console.log }).run(AbortSignal.timeout(60_000))
 */
export function createWatcher(gate: Gate, options: WatcherOptions = {}): Watcher {
  const { pollSeconds = POLL_SECONDS, anchorEverySeconds = DEFAULT_ANCHOR_SECONDS } = options
  const duties = createDuties(gate, options.onEvent)
  const { perform, announce } = duties
  const lookout = createLookout(gate, duties, options.freeze ?? true)
  let hadProblems = false

  async function anchor(tick: Tick): Promise<void> {
    if (anchorEverySeconds === 0) return
    await perform(tick, 'anchor the trail', async () =>
      announce(tick, await anchorIfDue(gate, anchorEverySeconds)),
    )
  }

  async function tickOnce(): Promise<Tick> {
    const tick = newTick()
    const isStill =
      !hadProblems &&
      (await lookout.feel(tick, true)) === 'none' &&
      tick.problems.length === 0 &&
      (await lookout.sweep(tick))
    // Defence comes first: a freeze for what the blocks hold would stop the revokes too.
    const inspection = isStill || tick.problems.length > 0 ? undefined : await lookout.defend(tick)
    if (tick.block) await catchUp(gate, isStill ? 'never' : 'now')
    if (inspection) await lookout.follow(tick, inspection)
    if (isStill || inspection) await anchor(tick)
    hadProblems = tick.problems.length > 0
    return tick
  }

  return {
    tick: tickOnce,
    run: (signal) =>
      withLease(LEASE_MS, false, async (lease) => {
        duties.bearWithNode()
        let leads = false
        const contend = async (): Promise<void> => {
          const led = leads
          const take = () => gate.ledger.write((tx) => lead.take(tx, lease))
          leads = (await perform(newTick(), 'hold the lead', take)) ?? false
          if (leads && !led)
            options.onEvent?.({ event: 'leading', level: 'info', message: 'this watcher leads' })
        }
        await contend()
        const rounds = createRounds(lookout, options.pollSeconds === undefined, signal)
        async function tend(): Promise<void> {
          const tick = newTick()
          await perform(tick, 'follow the open actions', () =>
            catchUp(gate, rounds.takeNews() ? 'now' : 'never'),
          )
          await anchor(tick)
        }
        // Each duty has a loop, so that a long recovery does not hold up the rest.
        await Promise.all([
          repeatEvery(Math.min(2 * pollSeconds, LEASE_MS / 3_000), signal, contend),
          repeatEvery(pollSeconds, signal, async () => leads && rounds.next()),
          repeatEvery(pollSeconds, signal, async () => leads && tend()),
        ])
        await rounds.settled()
        await perform(newTick(), 'give up the lead', () => gate.ledger.write((tx) => lead.leave(tx, lease)))
      }),
  }
}
