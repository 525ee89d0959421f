import type { ProgressReport } from '../gate/index.ts'
import { isTerminal, safe } from './style.ts'

const BAR_WIDTH = 24
const BAR_EVERY_MS = 100
const LINE_EVERY_MS = 5_000

/** Shows long work on standard error. `clear` takes an unfinished bar away. */
export type Progress = { report(progress: ProgressReport): void; clear(): void }

/** A bar on a terminal, and a plain line now and then elsewhere. Work that ends at once shows nothing. */
export function createProgress(stream: NodeJS.WriteStream = process.stderr, now = Date.now): Progress {
  const hasBar = isTerminal(stream)
  let shownAt = now()
  let isDrawn = false
  function clear(): void {
    if (isDrawn) stream.write('\r\u001b[K')
    isDrawn = false
  }
  function report({ task, done, total }: ProgressReport): void {
    if (done >= total) clear()
    if (done >= total || now() - shownAt < (hasBar ? BAR_EVERY_MS : LINE_EVERY_MS)) return
    shownAt = now()
    const share = Number(done) / Number(total)
    const percent = `${Math.floor(share * 100)}%`
    if (!hasBar) return void stream.write(`${safe(task)}: ${percent} (${done} of ${total})\n`)
    const bar = '█'.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░')
    // A line that wraps could not be drawn over.
    stream.write(`\r${`${bar} ${percent} ${safe(task)}`.slice(0, (stream.columns || 80) - 1)}\u001b[K`)
    isDrawn = true
  }
  return { report, clear }
}
