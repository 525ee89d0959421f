import { setMaxListeners } from 'node:events'
import { type Entry, nextEntry } from '../../audit/index.ts'
import { repeatEvery } from '../../base/index.ts'
import type { Gate } from '../../gate/index.ts'
import { trailHead, trailPages } from '../../ledger/index.ts'
import { messageOf } from '../../model/index.ts'
import { POLL_SECONDS } from '../watch/cadence.ts'
import type { WatchEvent } from '../watch/events.ts'
import { type Alert, alertOf, NEWS_TYPES, newsOf } from './alert.ts'
import { readConsoleUrl, saveConsoleUrl } from './console-url.ts'
import { carrySample, deliver } from './courier.ts'
import type { Destination, DestinationName } from './destination.ts'
import { READING_MS, takeReading } from './levels.ts'
import { raiseRefusals } from './refusals.ts'
import { raiseRepeats } from './repeats.ts'
import { raiseBudgets, raiseGas } from './shortages.ts'

/** The chain is read once in this many polls, and so are the budgets while the trail has no news. */
const SLOW_POLLS = READING_MS / 1000 / POLL_SECONDS
/** While the trail has no news, no gas is being spent, and a reading serves this many times as long. */
const IDLE_FACTOR = 5
/** The pause after a failure doubles, up to this many polls. */
const LONGEST_BACKOFF_POLLS = 30
/** These answers say that the URL or token is wrong. Discord bars a client that keeps trying one. */
const REFUSED = { statuses: [401, 403, 404, 410], polls: 150 }

/** Where alerts go. `consoleUrl` is where people reach the console, with no slash at its end. */
export type AlertSettings = { destinations: Destination[]; consoleUrl?: string; pollSeconds?: number }

/** What a process that runs the alerts wants to hear. */
export type AlertListeners = {
  /** Each event that this process raises. */
  onEvent?(event: WatchEvent): void
  /** Each alert from now on, whichever process raised it. */
  onAlert?(alert: Alert): void
  /** A problem, when it starts or changes. */
  onProblem(problem: string): void
}

/** Does one turn of some work, and gives its problem if it has one. */
type Duty = () => Promise<string | undefined>

type Raiser = [what: string, raise: () => Promise<WatchEvent[]>]

function courierDuty(
  gate: Gate,
  destination: Destination,
  settings: AlertSettings,
  signal: AbortSignal,
): Duty {
  let [failures, idlePolls] = [0, 0]
  let problem: string | undefined
  return async () => {
    if (idlePolls-- > 0) return problem
    const round = await deliver(gate, destination, { consoleUrl: settings.consoleUrl, signal })
    failures = round.problem ? (round.delivered > 0 ? 0 : failures) + 1 : 0
    // A service that is being deployed may answer 404 once or twice too.
    const longest = REFUSED.statuses.includes(round.status ?? 0) ? REFUSED.polls : LONGEST_BACKOFF_POLLS
    idlePolls = Math.min(2 ** (failures - 1), longest) - 1
    problem = round.problem && `could not deliver events: ${round.problem}`
    return problem
  }
}

/** A poll reads only the store, so a watcher that is slowed to spare its node does not slow the alerts. */
const pollSecondsOf = ({ pollSeconds = POLL_SECONDS }: AlertSettings): number =>
  Math.min(pollSeconds, POLL_SECONDS)

/** What turns refusals, repeats and shortages into events. With nobody to tell, the node is not asked and no refusal is counted. */
export function raisers(gate: Gate, settings: AlertSettings, gathers: boolean): Raiser[] {
  let last: { seq?: number; polls: number } = { polls: SLOW_POLLS }
  async function budgets(): Promise<WatchEvent[]> {
    const seq = (await gate.ledger.read(trailHead))?.seq
    if (seq === last.seq && ++last.polls < SLOW_POLLS) return []
    last = { seq, polls: 0 }
    return raiseBudgets(gate)
  }
  const readingMs = SLOW_POLLS * pollSecondsOf(settings) * 1000
  let judged: { at: number; seq?: number } | undefined
  async function gas(): Promise<WatchEvent[]> {
    const seq = (await gate.ledger.read(trailHead))?.seq
    const reading = await takeReading(gate, seq === judged?.seq ? IDLE_FACTOR * readingMs : readingMs)
    // An old reading must not undo what another process has seen since.
    if (reading.at === judged?.at) return []
    judged = { at: reading.at, seq }
    return raiseGas(gate, reading)
  }
  const always: Raiser[] = [
    ['read the budgets', budgets],
    ['sum up the repeats', () => raiseRepeats(gate.ledger)],
  ]
  if (settings.destinations.length === 0) return always
  return [
    ['read what is left for gas', gas],
    ...always,
    ['count the refusals', () => raiseRefusals(gate, gathers)],
  ]
}

function listenerDuty(gate: Gate, { consoleUrl }: AlertSettings, onAlert: (alert: Alert) => void): Duty {
  let after: number | undefined
  return async () => {
    after ??= (await gate.ledger.read(trailHead))?.seq ?? -1
    for await (const lines of trailPages(gate.ledger, { after, types: NEWS_TYPES }))
      for (const entry of lines.map((line): Entry => JSON.parse(line))) {
        after = entry.seq
        const news = await newsOf(gate, entry)
        if (news) onAlert(alertOf(gate, news, entry.timestamp, consoleUrl ?? (await readConsoleUrl(gate))))
      }
    return undefined
  }
}

/**
 * Raises and delivers a wallet's alerts until the signal. Any number of processes may, on one store. One that
 * `serves` the console at `consoleUrl` tells the others so. It does not throw.
 */
export async function runAlerts(
  gate: Gate,
  options: AlertSettings & AlertListeners & { serves?: boolean },
  signal: AbortSignal,
): Promise<void> {
  const { destinations, consoleUrl, onEvent, onAlert, onProblem } = options
  if (options.serves && consoleUrl)
    await saveConsoleUrl(gate, consoleUrl).catch((error) => onProblem(messageOf(error)))
  const duties: Duty[] = [
    ...(onAlert ? [listenerDuty(gate, options, onAlert)] : []),
    ...destinations.map((destination) => courierDuty(gate, destination, options, signal)),
    ...raisers(gate, options, true).map(
      ([what, raise]): Duty =>
        () =>
          raise().then(
            (events) => void events.map((event) => onEvent?.(event)),
            (error) => `could not ${what}: ${messageOf(error)}`,
          ),
    ),
  ]
  // Past ten loops on one signal, Node would write a warning into a log of JSON lines.
  setMaxListeners(0, signal)
  // Each duty has a loop, so that neither a slow destination nor a dead node holds up the rest.
  await Promise.all(
    duties.map((duty) => {
      let last: string | undefined
      return repeatEvery(pollSecondsOf(options), signal, async () => {
        const problem = await duty().catch(messageOf)
        if (problem && problem !== last) onProblem(problem)
        last = problem
      })
    }),
  )
}

/** Raises and delivers what is due, once. It does not throw. */
export async function flushAlerts(
  gate: Gate,
  settings: AlertSettings,
): Promise<{ events: WatchEvent[]; problems: string[] }> {
  const [events, problems]: [WatchEvent[], string[]] = [[], []]
  for (const [what, raise] of raisers(gate, settings, false))
    await raise().then(
      (raised) => events.push(...raised),
      (error) => problems.push(`could not ${what}: ${messageOf(error)}`),
    )
  await Promise.all(
    settings.destinations.map(async (destination) => {
      const round = deliver(gate, destination, { consoleUrl: settings.consoleUrl })
      const problem = await round.then(({ problem }) => problem, messageOf)
      if (problem) problems.push(`could not deliver events: ${problem}`)
    }),
  )
  return { events, problems }
}

/** Sends each destination a sample, ahead of any backlog. It is no part of the trail, and its `seq` is 0. */
export async function sendSample(
  gate: Gate,
  { destinations, consoleUrl }: AlertSettings,
): Promise<{ destination: DestinationName; problem?: string }[]> {
  const message = "Interlock's alerts for this wallet will arrive here. Nothing needs doing."
  const { entry } = nextEntry(undefined, 'watch', { event: 'sample', level: 'info', message })
  const url = consoleUrl ?? (await readConsoleUrl(gate))
  return Promise.all(
    destinations.map(async (destination) => {
      const { problem } = await carrySample(gate, destination, entry, url)
      return { destination: destination.name, problem }
    }),
  )
}
