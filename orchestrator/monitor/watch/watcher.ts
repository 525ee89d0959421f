import { repeatEvery, toJson } from '../../base/index.ts'
import { catchUp, freezeChain, type Gate, observe, policyInForce, type Standing } from '../../gate/index.ts'
import { withHolder } from '../../ledger/index.ts'
import { messageOf, Refusal } from '../../model/index.ts'
import type { Report } from '../reconcile/report.ts'
import { openSession, type ReconcileOptions, type Session } from '../reconcile/session.ts'
import { type Announce, followChain, readUnchecked } from './cursor.ts'
import { revokeDue, type Setbacks } from './defend.ts'
import { recordEvents, type WatchEvent } from './events.ts'
import { LEASE_MS, leaveLead, takeLead } from './lease.ts'
import { anchorIfDue } from './schedule.ts'
import { reviewSpenders } from './spenders.ts'
import { deliverWebhooks, type Webhook } from './webhook.ts'

/** Base's block time. */
const DEFAULT_POLL_SECONDS = 2
/** At most this much of the trail is ever unanchored, for one small transaction an hour. */
const DEFAULT_ANCHOR_SECONDS = 3_600

/** How a watcher works. */
export type WatcherOptions = ReconcileOptions & {
  pollSeconds?: number
  /** 0 for never. */
  anchorEverySeconds?: number
  webhook?: Webhook
  /** Hears each event as it happens. */
  onEvent?(event: WatchEvent): void
}

/** One look at the chain. `problems` are the duties that could not be done, and will be tried again. */
export type Tick = {
  block?: string
  frozen: boolean
  events: WatchEvent[]
  problems: string[]
  /** The blocks that this look or an earlier one could not check, until the owner affirms again. */
  unchecked: Report['unchecked']
}

const newTick = (frozen: boolean): Tick => ({ frozen, events: [], problems: [], unchecked: [] })

/** A wallet's watcher. */
export type Watcher = {
  /** Catches up with the chain once, beside any leader, and delivers the webhooks. It does not throw. */
  tick(): Promise<Tick>
  /** Ticks until the signal, whenever no other watcher of the wallet leads. */
  run(signal: AbortSignal): Promise<void>
}

/** Puts the store's freeze on chain too, where it outlasts a lost store or a re-delegation that is undone. */
async function carryFreeze(gate: Gate, { state, snapshot }: Standing): Promise<WatchEvent[]> {
  if (!state.freeze || snapshot.flagged || !(await gate.guardian())) return []
  const outcome = await freezeChain(gate, state.freeze.reason)
  if ('problem' in outcome) throw new Refusal('FREEZE_NOT_SENT', outcome.problem)
  const message = `the wallet is frozen: ${state.freeze.reason}`
  const event: WatchEvent = { event: 'frozen', level: 'alert', message, details: outcome }
  await gate.ledger.write((tx) => recordEvents(tx, [event]))
  return [event]
}

/**
 * Creates a watcher, which defends the wallet's allowances, reconciles new blocks and anchors the trail.
 *
 * @example await createWatcher(gate, { onEvent: console.log }).run(AbortSignal.timeout(60_000))
 */
export function createWatcher(gate: Gate, options: WatcherOptions = {}): Watcher {
  const { pollSeconds = DEFAULT_POLL_SECONDS, anchorEverySeconds = DEFAULT_ANCHOR_SECONDS, webhook } = options
  const setbacks: Setbacks = new Map()
  const failing = new Set<string>()

  /** One duty's failure stops no other. It is an alert when it starts, and not again until it has ended. */
  async function perform<T>(tick: Tick, duty: string, work: () => Promise<T>): Promise<T | undefined> {
    try {
      const result = await work()
      failing.delete(duty)
      return result
    } catch (error) {
      const message = `could not ${duty}: ${messageOf(error)}`
      tick.problems.push(message)
      if (failing.has(duty)) return undefined
      failing.add(duty)
      const event: WatchEvent = { event: 'problem', level: 'alert', message }
      await gate.ledger
        .write((tx) => recordEvents(tx, [event]))
        .catch((failure) => tick.problems.push(`could not record that alert: ${messageOf(failure)}`))
      announcer(tick)([event])
      return undefined
    }
  }

  function announcer(tick: Tick): Announce {
    return (events) => {
      tick.events.push(...events)
      for (const event of events) options.onEvent?.(event)
    }
  }

  async function defend(tick: Tick, session: Session): Promise<void> {
    const announce = announcer(tick)
    await perform(tick, 'review the spenders', async () => announce(await reviewSpenders(session)))
    await perform(tick, 'revoke', async () => announce(await revokeDue(session, setbacks)))
    await perform(tick, 'search for approvals', async () => {
      if (session.survey.coverage instanceof Refusal) throw session.survey.coverage
    })
  }

  async function look(signal?: AbortSignal): Promise<Tick> {
    const tick = newTick(true)
    const announce = announcer(tick)
    const standing = await perform(tick, 'read the chain', () => observe(gate))
    if (!standing) return tick
    tick.block = String(standing.snapshot.head.number)
    await perform(tick, 'freeze on chain', async () => announce(await carryFreeze(gate, standing)))
    const session = await perform(tick, 'read the allowances', () => openSession(gate, standing))
    // Defence comes first: a freeze for what the blocks hold would stop the revokes too.
    if (session) await defend(tick, session)
    await catchUp(gate)
    if (!session) return tick
    const following = { freeze: options.freeze ?? true, announce, signal }
    await perform(tick, 'find the policy in force', () => policyInForce(gate, session.snapshot.digest))
    await perform(tick, 'check the newest blocks', async () => {
      await followChain(session, following)
      const unchecked = await gate.ledger.read((db) => readUnchecked(db, session.moment.affirmedBlock))
      tick.unchecked = toJson(unchecked) as Tick['unchecked']
    })
    if (anchorEverySeconds > 0)
      await perform(tick, 'anchor the trail', async () =>
        announce(await anchorIfDue(gate, anchorEverySeconds)),
      )
    tick.frozen = standing.state.freeze !== undefined || tick.events.some(({ event }) => event === 'frozen')
    return tick
  }

  async function flush(tick: Tick): Promise<void> {
    if (!webhook) return
    await perform(tick, 'deliver events', async () => {
      const { problem } = await deliverWebhooks(gate, webhook)
      if (problem) throw new Refusal('WEBHOOK_FAILED', problem)
    })
  }

  return {
    async tick() {
      const tick = await look()
      await flush(tick)
      return tick
    },
    run: (signal) =>
      withHolder(LEASE_MS, false, async (holder) => {
        let leads = false
        const contend = async (): Promise<void> => {
          const led = leads
          leads =
            (await perform(newTick(false), 'hold the lead', () => takeLead(gate.ledger, holder))) ?? false
          if (leads && !led)
            options.onEvent?.({ event: 'leading', level: 'info', message: 'this watcher leads' })
        }
        await contend()
        // Three loops, so that neither a long catch-up nor a slow receiver holds up the rest.
        await Promise.all([
          repeatEvery(Math.min(2 * pollSeconds, LEASE_MS / 3_000), signal, contend),
          repeatEvery(pollSeconds, signal, async () => leads && look(signal)),
          repeatEvery(pollSeconds, signal, async () => leads && flush(newTick(false))),
        ])
        await perform(newTick(false), 'give up the lead', () => leaveLead(gate.ledger, holder))
      }),
  }
}
