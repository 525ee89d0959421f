import { atPriority } from '../../chain/index.ts'
import { Refusal } from '../../model/index.ts'
import { type Gate, perGate } from '../wallet/index.ts'

// New work waits here, where it costs nothing, so that no check grows stale in the node's queue.

/** The most checks at once. Half of them start together, and share their reads of the chain. */
const MOST_RUNNING = 24
/** The most that wait, where the node has shown no limit. */
const MOST_WAITING = 256
/** What one of many actions costs, with room for the watcher. */
const CALLS_PER_ACTION = 10
/** The pace that a caller is told to expect of a node with no limit. */
const ACTIONS_PER_SECOND = 16

/** Ends a turn. It may be called twice. */
export type Leave = () => void

type Waiter = { start(): void; refuse(refusal: Refusal): void }
type Line = { running: number; waiting: Waiter[] }

/** Each kind of work has a line of its own, so that none can crowd out another. */
export type Work = 'revoke' | 'action' | 'read'

const linesOf = perGate(
  (): Record<Work, Line> => ({
    revoke: { running: 0, waiting: [] },
    action: { running: 0, waiting: [] },
    read: { running: 0, waiting: [] },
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
  const ahead = running + waiting.length
  const seconds = Math.max(1, Math.ceil(ahead / 2 / limitsOf(gate).perSecond))
  return new Refusal('BUSY', `${ahead} requests are ahead of this one, so it cannot start in time`, {
    hint: `Send it again in ${seconds} s.`,
    retryable: true,
    details: { retryAfterSeconds: String(seconds) },
  })
}

function advance(gate: Gate, line: Line): void {
  const limits = limitsOf(gate)
  if (line.running <= limits.running / 2)
    for (const { start } of line.waiting.slice(0, limits.running - line.running)) start()
  // The node may have shown its limit since these came.
  const late = line.waiting.splice(limits.waiting)
  const refusal = late.length > 0 ? busy(gate, line) : undefined
  for (const { refuse } of late) refuse(refusal as Refusal)
}

/**
 * Waits for a turn to be checked. Refuses at once what could not start within the caller's wait.
 * One that `hasStarted` is being checked again, and goes to the front.
 */
export function waitInLine(
  gate: Gate,
  work: Work,
  { hasStarted, signal }: { hasStarted?: boolean; signal?: AbortSignal } = {},
): Promise<Leave> {
  const line = linesOf(gate)[work]
  const limits = limitsOf(gate)
  let isRunning = false
  function enter(): Leave {
    isRunning = true
    line.running++
    return () => {
      if (!isRunning) return
      isRunning = false
      line.running--
      advance(gate, line)
    }
  }
  if (line.waiting.length === 0 && line.running < limits.running) return Promise.resolve(enter())
  if (line.waiting.length >= limits.waiting && !hasStarted) return Promise.reject(busy(gate, line))
  return new Promise((resolve, reject) => {
    function stopWaiting(): void {
      clearTimeout(timer)
      signal?.removeEventListener('abort', giveUp)
      line.waiting = line.waiting.filter((one) => one !== waiter)
    }
    const waiter: Waiter = {
      start() {
        stopWaiting()
        resolve(enter())
      },
      refuse(refusal) {
        stopWaiting()
        reject(refusal)
      },
    }
    const giveUp = (): void => waiter.refuse(busy(gate, line))
    const timer = setTimeout(giveUp, gate.settings.waitMs)
    signal?.addEventListener('abort', giveUp)
    if (hasStarted) line.waiting.unshift(waiter)
    else line.waiting.push(waiter)
  })
}

/** Reads the chain for a caller. On a node with a limit it waits in line, and takes little from the gate's own share. */
export async function readForCaller<T>(gate: Gate, read: () => Promise<T>): Promise<T> {
  const leave = gate.rpc.perSecond() === undefined ? undefined : await waitInLine(gate, 'read')
  return atPriority('reads', read).finally(leave)
}
