import { RpcError } from '../../chain/index.ts'
import type { Gate } from '../../gate/index.ts'
import { messageOf, Refusal } from '../../model/index.ts'
import type { Report } from '../reconcile/report.ts'
import type { WatchEvent } from './events.ts'
import { createProblems } from './problems.ts'

/** The duties whose failure leaves funds at risk. */
const DEFENCES = ['freeze on chain', 'revoke']

/** One round of the watcher. `problems` are the duties that could not be done, and will be tried again. */
export type Tick = {
  block?: string
  frozen: boolean
  events: WatchEvent[]
  problems: string[]
  /** The blocks that this tick or an earlier one could not check, until the owner affirms again. */
  unchecked: Report['unchecked']
}

/** A tick that has found nothing yet. */
export const newTick = (): Tick => ({ frozen: true, events: [], problems: [], unchecked: [] })

/** How a watcher does its duties, and tells of them. */
export type Duties = {
  /** One duty's failure stops no other. It is an alert when it starts, and not again until it has ended. */
  perform<T>(tick: Tick, duty: string, work: () => Promise<T>): Promise<T | undefined>
  /** From now on, a duty that the node fails is an alert only if it fails twice running. */
  bearWithNode(): void
  /** Passes on events that are in the trail. */
  announce(tick: Tick, events: readonly WatchEvent[]): void
}

/** Starts with no duty failing. */
export function createDuties(gate: Gate, onEvent?: (event: WatchEvent) => void): Duties {
  const failing = new Set<string>()
  const problems = createProblems(gate.ledger)
  let stumbled: Set<string> | undefined

  function announce(tick: Tick, events: readonly WatchEvent[]): void {
    tick.events.push(...events)
    for (const event of events) onEvent?.(event)
  }

  async function perform<T>(tick: Tick, duty: string, work: () => Promise<T>): Promise<T | undefined> {
    try {
      const result = await work()
      failing.delete(duty)
      stumbled?.delete(duty)
      announce(tick, await problems.end(duty))
      return result
    } catch (error) {
      const message = `could not ${duty}: ${messageOf(error)}`
      tick.problems.push(message)
      const isNodes = error instanceof RpcError || (error instanceof Refusal && error.retryable)
      const isFirstStumble = isNodes && stumbled?.has(duty) === false
      stumbled?.add(duty)
      if (failing.has(duty) || isFirstStumble) return undefined
      failing.add(duty)
      // A node's outage fails one duty after another, and that is one piece of news.
      const subject = error instanceof RpcError && !DEFENCES.includes(duty) ? 'node' : duty
      const event: WatchEvent = { event: 'problem', level: 'alert', message, details: { duty, subject } }
      await problems
        .begin(duty, event)
        .catch((failure) => tick.problems.push(`could not record that alert: ${messageOf(failure)}`))
      announce(tick, [event])
      return undefined
    }
  }

  function bearWithNode(): void {
    stumbled = new Set()
  }

  return { perform, announce, bearWithNode }
}
