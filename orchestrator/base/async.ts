import { setTimeout as sleep } from 'node:timers/promises'

/** Marks a promise that is fetched ahead and may never be awaited, so that its failure is no crash. */
export function ahead<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {})
  return promise
}

/** Resolves as `work` does, or with `late()` once `ms` have passed. The work itself goes on. */
export async function within<T>(ms: number, work: Promise<T>, late: () => T): Promise<T> {
  let timer: NodeJS.Timeout | undefined
  const deadline = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, Math.max(0, ms))
  }).then(late)
  try {
    return await Promise.race([work, deadline])
  } finally {
    clearTimeout(timer)
  }
}

/** Runs the tasks handed to it one after another. */
export type Queue = <T>(task: () => Promise<T>) => Promise<T>

/** Creates an empty queue. */
export function createQueue(): Queue {
  let last: Promise<unknown> = Promise.resolve()
  return (task) => {
    const result = last.then(task)
    last = result.catch(() => {})
    return result
  }
}

/** Runs the tasks of one key one after another, and those of different keys side by side. */
export type Queues<Key> = <T>(key: Key, task: () => Promise<T>) => Promise<T>

/** Creates a queue for each key, as it is first used. */
export function createQueues<Key>(): Queues<Key> {
  const queues = new Map<Key, Queue>()
  return (key, task) => {
    const queue = queues.get(key) ?? createQueue()
    queues.set(key, queue)
    return queue(task)
  }
}

/** For the `catch` of a wait that a signal may cut short. Any other error is thrown again. */
export function unlessAborted(error: Error): void {
  if (error.name !== 'AbortError') throw error
}

/** Does some work again and again until the signal, with a pause after each turn. */
export async function repeatEvery(
  seconds: number,
  signal: AbortSignal,
  work: () => Promise<unknown>,
): Promise<void> {
  while (!signal.aborted) {
    await work()
    await sleep(seconds * 1000, undefined, { signal }).catch(unlessAborted)
  }
}
