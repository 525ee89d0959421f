import { AsyncLocalStorage } from 'node:async_hooks'
import { atPriority } from '../../chain/index.ts'
import { Refusal } from '../../model/index.ts'
import { type Gate, perGate } from '../wallet/index.ts'

// New work waits here, where it costs nothing, so that no check grows stale in the node's queue.

/** The most checks at once. Those that start together share their reads of the chain, and their waits for it. */
const MOST_RUNNING = 48
/** The most that wait, where the node has shown no limit. */
const MOST_WAITING = 256
/** What one of many actions costs, with room for the watcher. */
const CALLS_PER_ACTION = 10
/** The pace that a caller is told to expect of a node with no limit. */
const ACTIONS_PER_SECOND = 16

/** Ends a turn. It may be called twice. */
export type Leave = () => void

/** A named agent, or all other callers together. */
type Asker = string | undefined
type Waiter = { agent: Asker; start(): void; refuse(): void }
/** `running` has the asker of each turn in progress. */
type Line = { running: Asker[]; waiting: Waiter[] }

/** Each kind of work has a line of its own, so that none can crowd out another. */
export type Work = 'revoke' | 'action' | 'read'

const linesOf = perGate(
  (): Record<Work, Line> => ({
    revoke: { running: [], waiting: [] },
    action: { running: [], waiting: [] },
    read: { running: [], waiting: [] },
  }),
)

function limitsOf({ rpc, settings }: Gate): { running: number; waiting: number; perSecond: number } {
  const calls = rpc.perSecond() ?? Number.POSITIVE_INFINITY
  const perSecond = Math.min(calls / CALLS_PER_ACTION, ACTIONS_PER_SECOND)
  const running = Math.min(MOST_RUNNING, Math.ceil(calls))
  // Those that are running must end first.
  const inTime = Math.floor(((calls / CALLS_PER_ACTION) * settings.waitMs) / 1000) - running / 2
  return { running, waiting: Math.min(MOST_WAITING, Math.max(0, inTime)), perSecond }
}

/** The caller is told to come back when half of what is ahead of it has gone, so that the line never runs dry. */
function busy(gate: Gate, { running, waiting }: Line): Refusal {
  const ahead = running.length + waiting.length
  const seconds = Math.max(1, Math.ceil(ahead / 2 / limitsOf(gate).perSecond))
  return new Refusal('BUSY', `${ahead} requests are ahead of this one, so it cannot start in time`, {
    hint: `Send it again in ${seconds} s.`,
    retryable: true,
    details: { retryAfterSeconds: String(seconds) },
  })
}

const turnsOf = ({ running }: Line, agent: Asker): number => running.filter((one) => one === agent).length

/** The first waiter of whoever has the fewest turns in progress. */
function nextInLine(line: Line): Waiter | undefined {
  const askers = [...new Set(line.waiting.map(({ agent }) => agent))]
  const [least] = askers
    .map((agent) => ({ agent, turns: turnsOf(line, agent) }))
    .sort((a, b) => a.turns - b.turns)
  return line.waiting.find(({ agent }) => agent === least?.agent)
}

/** The last waiter of whoever has the most waiting. An asker's only request keeps its place, however full the line. */
function firstToGo(line: Line): Waiter | undefined {
  const counts = new Map<Asker, number>()
  for (const { agent } of line.waiting) counts.set(agent, (counts.get(agent) ?? 0) + 1)
  for (const [agent, count] of counts) if (count + turnsOf(line, agent) === 1) counts.delete(agent)
  const most = Math.max(...counts.values())
  return line.waiting.findLast(({ agent }) => counts.get(agent) === most)
}

function shorten(gate: Gate, line: Line): void {
  const { waiting } = limitsOf(gate)
  while (line.waiting.length > waiting) {
    const late = firstToGo(line)
    if (!late) return
    late.refuse()
  }
}

function advance(gate: Gate, line: Line): void {
  const limits = limitsOf(gate)
  if (line.running.length <= limits.running / 2)
    while (line.waiting.length > 0 && line.running.length < limits.running) nextInLine(line)?.start()
  // The node may have shown its limit since these came.
  shorten(gate, line)
}

/**
 * Waits for a turn to be checked. Refuses at once what could not start within the caller's wait.
 * One that `hasStarted` is being checked again, and goes to the front. An agent may fill a line that no other
 * wants, and gives up turns and places as others come.
 */
export function waitInLine(
  gate: Gate,
  work: Work,
  { hasStarted, signal, agent }: { hasStarted?: boolean; signal?: AbortSignal; agent?: string } = {},
): Promise<Leave> {
  const line = linesOf(gate)[work]
  const limits = limitsOf(gate)
  let isRunning = false
  function enter(): Leave {
    isRunning = true
    line.running.push(agent)
    return () => {
      if (!isRunning) return
      isRunning = false
      line.running.splice(line.running.indexOf(agent), 1)
      advance(gate, line)
    }
  }
  if (line.waiting.length === 0 && line.running.length < limits.running) return Promise.resolve(enter())
  return new Promise((resolve, reject) => {
    function stopWaiting(): void {
      clearTimeout(timer)
      signal?.removeEventListener('abort', giveUp)
      line.waiting = line.waiting.filter((one) => one !== waiter)
    }
    const waiter: Waiter = {
      agent,
      start() {
        stopWaiting()
        resolve(enter())
      },
      refuse() {
        stopWaiting()
        reject(busy(gate, line))
      },
    }
    const giveUp = (): void => waiter.refuse()
    const timer = setTimeout(giveUp, gate.settings.waitMs)
    signal?.addEventListener('abort', giveUp)
    if (hasStarted) return void line.waiting.unshift(waiter)
    line.waiting.push(waiter)
    shorten(gate, line)
  })
}

/** How many requests wait in each line: those of no named agent, and those of each agent that has any. */
export function waitingInLine(gate: Gate): { work: string; agent: Asker; requests: number }[] {
  return Object.entries(linesOf(gate)).flatMap(([work, { waiting }]) =>
    [...new Set([undefined, ...waiting.map(({ agent }) => agent)])].map((agent) => ({
      work,
      agent,
      requests: waiting.filter((one) => one.agent === agent).length,
    })),
  )
}

const reader = new AsyncLocalStorage<Asker>()

/** Counts the reads that some work makes for its caller toward an agent's share of the line. */
export function inShareOf<T>(agent: Asker, work: () => T): T {
  return reader.run(agent, work)
}

/** Reads the chain for a caller. On a node with a limit it waits in line, and takes little from the gate's own share. */
export async function readForCaller<T>(gate: Gate, read: () => Promise<T>): Promise<T> {
  const leave =
    gate.rpc.perSecond() === undefined
      ? undefined
      : await waitInLine(gate, 'read', { agent: reader.getStore() })
  return atPriority('reads', read).finally(leave)
}
