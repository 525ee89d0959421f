import { isUtf8 } from 'node:buffer'
import { createReadStream } from 'node:fs'
import { printable } from '../base/index.ts'
import { InputError, messageOf } from '../model/index.ts'

/** The longest line of a trail. Stores hold refusals of up to 20 MB from before they were cut. */
export const MAX_LINE_BYTES: number = 64 * 1024 * 1024

const NEWLINE = 0x0a

/** Why a line is no entry. After a fault that `isFatal`, the rest cannot be read either. */
export type LineFault = { code: string; reason: string; isFatal?: boolean }

/** One line of a trail, or why it could not be read. */
export type TrailLine = string | StoredLine | LineFault

/** A trail's lines, in pages. */
export type TrailLines = AsyncIterable<readonly TrailLine[]> | Iterable<readonly TrailLine[]>

/** The fault of a line above the limit. */
export const TOO_LONG: LineFault = {
  code: 'LINE_TOO_LONG',
  reason: `the line is longer than the limit of ${MAX_LINE_BYTES} bytes`,
  isFatal: true,
}

const NOT_UTF8: LineFault = {
  code: 'NOT_UTF8',
  reason: "the file is not UTF-8 (PowerShell's > writes UTF-16); save it as UTF-8, or export it with --out",
  isFatal: true,
}

/** An exported file's lines. Throws an `InputError` if it cannot be opened. */
export async function* fileLines(path: string): AsyncGenerator<TrailLine[]> {
  try {
    yield* streamLines(createReadStream(path))
  } catch (error) {
    throw new InputError(
      printable(path),
      `cannot be read (${messageOf(error)})`,
      'Name a file that `interlock audit export` wrote.',
    )
  }
}

/** The lines of a stream of bytes, such as standard input. It never holds more than one line's worth. */
export async function* streamLines(stream: AsyncIterable<Uint8Array>): AsyncGenerator<TrailLine[]> {
  let open: Uint8Array[] = []
  let openBytes = 0
  for await (const chunk of stream) {
    const page: TrailLine[] = []
    let start = 0
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const rest = Buffer.from(chunk.buffer, chunk.byteOffset + start, end - start)
      page.push(decode(openBytes > 0 ? Buffer.concat([...open, rest]) : rest))
      open = []
      openBytes = 0
      start = end + 1
    }
    open.push(chunk.subarray(start))
    openBytes += chunk.length - start
    if (openBytes > MAX_LINE_BYTES) return yield [...page, TOO_LONG]
    yield page
  }
  if (openBytes > 0) yield [decode(Buffer.concat(open))]
}

function decode(bytes: Buffer): TrailLine {
  return isUtf8(bytes) ? bytes.toString() : NOT_UTF8
}

/** A line with the columns that the store looks it up by. */
export type StoredLine = { seq: number; hash: string; type: string; line: string }
