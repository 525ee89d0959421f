import { currentPriority, type Priority, SHARES } from './priority.ts'
import { createRate, type Sent } from './rate.ts'

/** What a call waits with. Those with the same `key` share one turn, and those of a `group` leave together. */
export type Ticket = { key?: string; group?: object }

/** The one queue to an endpoint. */
export type NodeQueue = {
  /** Resolves when a call may leave. */
  turn(ticket: Ticket): Promise<Sent>
  /** Says whether the provider refused a call for its rate. */
  report(call: Sent, isRefused: boolean): void
  perSecond(): number | undefined
  /** How many calls of a priority wait. */
  lengthOf(priority: Priority): number
  /** Lets all that waits go at once. */
  close(): void
}

type Waiter = Ticket & { hasWaited: boolean; turn: Promise<Sent>; leave(call: Sent): void }

/** `served` is how many calls a priority has had, in units of its share. */
type Lane = { priority: Priority; waiters: Waiter[]; served: number }

/** Creates a queue, which holds nothing back until the provider has refused a call. */
export function createNodeQueue(): NodeQueue {
  const rate = createRate()
  const lanes = (Object.keys(SHARES) as Priority[]).map(
    (priority): Lane => ({ priority, waiters: [], served: 0 }),
  )
  const byKey = new Map<string, Waiter>()
  /** A lane that was empty starts from here, so that it cannot save up turns. */
  let served = 0
  let isScheduled = false
  let isClosed = false
  let timer: NodeJS.Timeout | undefined

  function nextLane(): Lane | undefined {
    const busy = lanes.filter(({ waiters }) => waiters.length > 0)
    return busy[0]?.priority === 'urgent' ? busy[0] : busy.sort((a, b) => a.served - b.served)[0]
  }

  function release(lane: Lane, now: number): void {
    const { waiters } = lane
    const { group } = waiters[0] as Waiter
    const leaving = group ? waiters.filter((one) => one.group === group) : waiters.slice(0, 1)
    for (const waiter of leaving) {
      waiters.splice(waiters.indexOf(waiter), 1)
      if (waiter.key) byKey.delete(waiter.key)
      waiter.leave(rate.take(now, waiter.hasWaited))
    }
    if (lane.priority !== 'urgent') served = lane.served
    lane.served += leaving.length / SHARES[lane.priority]
  }

  function drain(): void {
    const now = performance.now()
    for (let lane = nextLane(); lane; lane = nextLane()) {
      const waitMs = isClosed ? 0 : rate.wait(now)
      if (waitMs > 0) {
        for (const { waiters } of lanes) for (const waiter of waiters) waiter.hasWaited = true
        timer = setTimeout(drain, Math.ceil(waitMs))
        return
      }
      release(lane, now)
    }
    isScheduled = false
  }

  function turn({ key: shared, group }: Ticket): Promise<Sent> {
    const lane = lanes.find(({ priority }) => priority === currentPriority()) as Lane
    const key = shared && `${lane.priority} ${shared}`
    const same = key ? byKey.get(key) : undefined
    if (same) return same.turn
    let leave: Waiter['leave'] = () => {}
    const waiter: Waiter = {
      key,
      group,
      hasWaited: false,
      turn: new Promise((resolve) => {
        leave = resolve
      }),
      leave,
    }
    if (lane.waiters.push(waiter) === 1) lane.served = Math.max(lane.served, served)
    if (key) byKey.set(key, waiter)
    // The requests of one turn of the event loop leave together, and so share a batch.
    if (!isScheduled) setImmediate(drain)
    isScheduled = true
    return waiter.turn
  }

  return {
    turn,
    report: (call, isRefused) => (isRefused ? rate.refuse(call, performance.now()) : rate.serve()),
    perSecond: rate.perSecond,
    lengthOf: (priority) => lanes.find((lane) => lane.priority === priority)?.waiters.length ?? 0,
    close() {
      isClosed = true
      clearTimeout(timer)
      drain()
    },
  }
}
