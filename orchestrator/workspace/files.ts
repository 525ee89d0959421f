import { closeSync, mkdirSync, openSync, readSync, renameSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { decodeText, InputError, messageOf, parseJsonText } from '../model/index.ts'

/** The largest configuration or policy file: room for tens of thousands of addresses. */
const MAX_FILE_BYTES = 4_000_000

/** Reads a text file, or gives nothing if there is none. `name` is what errors call it. */
export function readTextFile(path: string, name: string, maxBytes = MAX_FILE_BYTES): string | undefined {
  const bytes = Buffer.allocUnsafe(maxBytes + 1)
  let length = 0
  try {
    const file = openSync(path, 'r')
    try {
      // A pipe has no size to ask for, so the limit is found by reading.
      for (let read = 1; read > 0 && length <= maxBytes; length += read)
        read = readSync(file, bytes, length, bytes.length - length, null)
    } finally {
      closeSync(file)
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined
    throw new InputError(name, `cannot be read (${messageOf(error).split(',')[0]})`)
  }
  if (length > maxBytes) throw new InputError(name, `is larger than the limit of ${maxBytes} bytes`)
  return decodeText(bytes.subarray(0, length), name)
}

/** Reads a JSON file that a person wrote. `ifMissing` is the mend for a file that is not there. */
export function readJsonFile(path: string, name: string, ifMissing: string): unknown {
  const text = readTextFile(path, name)
  if (text === undefined) throw new InputError(name, 'does not exist', ifMissing)
  return parseJsonText(text, name)
}

/** Replaces a file in one step, so that a crash leaves the old one or the new one. */
export function writeTextFile(path: string, text: string, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true })
  const draft = `${path}.${process.pid}.tmp`
  writeFileSync(draft, text, { mode, flush: true })
  renameSync(draft, path)
}

/** Writes a value as indented JSON. */
export function writeJsonFile(path: string, value: unknown): void {
  writeTextFile(path, `${JSON.stringify(value, null, 2)}\n`)
}
