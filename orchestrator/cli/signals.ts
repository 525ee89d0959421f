import { constants } from 'node:os'

/** Resolves at the first signal to stop, with the exit code that a shell would report. The caller then cleans up. */
export function untilSignal(): Promise<number> {
  return new Promise((resolve) => {
    // Not `once`: npm passes Ctrl-C on, so it arrives twice, and the second would cut the clean-up short.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
      process.on(signal, () => resolve(128 + constants.signals[signal]))
  })
}
