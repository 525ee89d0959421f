import { styleText } from 'node:util'
import { printable } from '../base/index.ts'

/** Room for the longest reason or hint that Interlock writes itself. */
const MAX_LINE = 2_000

/** The styles in use. */
export type Colour = 'red' | 'green' | 'yellow' | 'dim' | 'bold'

/** Whether a stream is a terminal that can be drawn on. */
export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb'
}

/** Colours text for a terminal, unless `NO_COLOR` is set. */
export function paint(colour: Colour, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  if (!isTerminal(stream) || process.env.NO_COLOR) return text
  return styleText(colour, text, { validateStream: false })
}

/** Text that a user, a node or a contract may have had a hand in, as one harmless line. */
export function safe(text: string): string {
  return printable(text, MAX_LINE)
}

/** A label with its lines beside it, or nothing if there are none. The lines are made safe. */
export function field(
  label: string,
  lines: string | undefined | readonly string[],
  colour?: Colour,
): string[] {
  return [lines ?? []].flat().map((line, index) => {
    const head = paint(colour ?? 'dim', (index === 0 ? label : '').padEnd(11))
    return `  ${head} ${safe(line)}`
  })
}

/** Warnings, one to a line. */
export function warningLines(warnings: readonly string[]): string[] {
  return warnings.flatMap((warning) => field('Warning', warning, 'yellow'))
}

/** A line that says something went well. */
export function done(text: string): string {
  return `${paint('green', '✓')} ${safe(text)}`
}

/** A line that says something is wrong. */
export function wrong(text: string): string {
  return `${paint('red', '✗')} ${safe(text)}`
}

/** Rows of cells as aligned lines. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = []
  for (const row of rows)
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length)
  return rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  )
}

/** A word as a POSIX shell must be given it. */
export function shellWord(word: string): string {
  return /^[\w./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`
}
