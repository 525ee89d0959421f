import { printable } from '../base/index.ts'
import { InterlockError, messageOf, Refusal } from '../model/index.ts'
import { EXIT, type Report } from './command.ts'
import { paint, safe } from './style.ts'

let hasPrinted = false
let isOutputLost = false
let hasWriteFailed = false

// A reader that has gone away, such as `head`, must not stop an action half way.
process.stderr.on('error', () => {})
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  hasWriteFailed = true
  if (error.code === 'EPIPE' || isOutputLost) return
  isOutputLost = true
  note(`error: the output could not be written (${messageOf(error)})`)
})

/** Writes a report to standard output, and gives its exit code. */
export function print(report: Report, json: boolean): number {
  const text = json ? jsonText(report.json) : report.text.join('\n')
  process.stdout.write(`${text}\n`)
  hasPrinted = true
  return report.exit ?? EXIT.ok
}

/** Whether all that was printed has been taken by standard output. */
export function isPrinted(): Promise<boolean> {
  return new Promise((resolve) =>
    process.stdout.write('', (error) => setImmediate(() => resolve(!error && !hasWriteFailed))),
  )
}

/** Writes a long text to standard output, no faster than it is read, and stops if the reader does. */
export async function stream(pieces: AsyncIterable<string>): Promise<void> {
  for await (const piece of pieces)
    if (await new Promise((resolve) => process.stdout.write(piece, resolve))) return
}

/** Writes a line to standard error, where all that is not the result goes. */
export function note(line: string): void {
  process.stderr.write(`${line}\n`)
}

/** Reports anything thrown, and gives its exit code. */
export function fail(error: unknown, json: boolean): number {
  const { code = 'UNEXPECTED', hint } =
    error instanceof InterlockError ? error : ({} as Partial<InterlockError>)
  const message = messageOf(error)
  const isRefusal = error instanceof Refusal
  if (json && !hasPrinted) print({ json: { error: { code, message, hint } }, text: [] }, json)
  else {
    note(`${paint('red', isRefusal ? 'refused:' : 'error:', process.stderr)} ${safe(message)}`)
    if (hint) note(`  ${safe(hint)}`)
  }
  if (process.env.INTERLOCK_DEBUG && error instanceof Error)
    for (const line of error.stack?.split('\n') ?? []) if (/^\s+at /.test(line)) note(printable(line))
  if (isRefusal) return EXIT.blocked
  return code === 'BAD_INPUT' || code === 'USAGE' ? EXIT.badInput : EXIT.unexpected
}

/** Ends the process once its output has been written, whatever timers or sockets are left. */
export async function finish(exit: number): Promise<never> {
  for (const stream of [process.stdout, process.stderr])
    await new Promise((resolve) => stream.write('', () => setImmediate(resolve)))
  process.exit(exit === EXIT.ok && isOutputLost ? EXIT.unexpected : exit)
}

/** JSON that is safe on a terminal too. It is not `base/json.ts`, whose hashing would slow every start. */
export function jsonText(value: unknown): string {
  const text = JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? String(item) : item), 2)
  return text.replace(/(?!\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) =>
    char.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  )
}
