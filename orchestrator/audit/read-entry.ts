import { canonicalJson, type Json, quote, sha256 } from '../base/index.ts'
import type { Entry } from './entry.ts'
import { type LineFault, MAX_LINE_BYTES, TOO_LONG } from './lines.ts'

/** Well above what an action or an executor's reply can bring into a payload. */
const MAX_DEPTH = 128
const KEYS = ['hash', 'payload', 'prevHash', 'seq', 'timestamp', 'type']
const HASH_MEMBER_LENGTH = '{"hash":"0x",'.length + 64

type Shape = { keys: number; isSorted: boolean; fault?: string }

/** Reads a line in any JSON spelling, and gives its entry only if the entry's hash is right. */
export function readEntry(line: string): Entry | LineFault {
  if (line.length > MAX_LINE_BYTES / 3 && Buffer.byteLength(line) > MAX_LINE_BYTES) return TOO_LONG
  let value: Json
  try {
    value = JSON.parse(line)
  } catch {
    return whyNotJson(line.trim())
  }
  const shape: Shape = { keys: 0, isSorted: true, fault: findFieldFault(value) }
  survey(value, shape, 0)
  if (shape.fault) return { code: 'MALFORMED', reason: shape.fault }
  const entry = value as Entry
  // Such a line is its own RFC 8785 form, so it repeats no key and the slow way would hash the same text.
  const isCanonical = shape.isSorted && JSON.stringify(entry) === line
  if (!isCanonical && countKeys(line) !== shape.keys)
    return { code: 'MALFORMED', reason: 'a key appears twice, so readers could disagree on what it says' }
  const hashed = isCanonical
    ? `{${line.slice(HASH_MEMBER_LENGTH)}`
    : canonicalJson({ ...entry, hash: undefined })
  if (sha256(hashed) === entry.hash) return entry
  return { code: 'ALTERED', reason: 'the entry does not match its hash, so it was altered' }
}

// Checked by hand, because this runs for each of millions of lines.
function findFieldFault(value: Json): string | undefined {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    return 'the line is not a JSON object; a trail has one entry on each line'
  for (const key in value) if (!KEYS.includes(key)) return `the key ${quote(key)} is no part of an entry`
  for (const key of KEYS) if (value[key] === undefined) return `"${key}" is missing`
  if (!Number.isSafeInteger(value.seq) || Number(value.seq) < 0) return '"seq" is not a whole number'
  if (typeof value.timestamp !== 'string' || typeof value.type !== 'string')
    return '"timestamp" and "type" must be text'
  if (!isWordSized(value.hash) || !isWordSized(value.prevHash))
    return '"hash" and "prevHash" must be 0x and 64 hex digits'
  return undefined
}

function isWordSized(value: unknown): boolean {
  return typeof value === 'string' && value.length === 66
}

function survey(value: Json | undefined, shape: Shape, depth: number): void {
  if (typeof value === 'number' && !Number.isFinite(value)) shape.fault = 'a number is too large for JSON'
  if (typeof value !== 'object' || value === null) return
  if (depth >= MAX_DEPTH) shape.fault = `the entry is nested more than ${MAX_DEPTH} deep`
  else if (Array.isArray(value)) for (const item of value) survey(item, shape, depth + 1)
  else {
    let previous = ''
    for (const key in value) {
      if (key < previous) shape.isSorted = false
      previous = key
      shape.keys++
      survey(value[key], shape, depth + 1)
    }
  }
}

/** The keys as written in valid JSON: one for each colon outside a string. */
function countKeys(json: string): number {
  let keys = 0
  let isInString = false
  for (let at = 0; at < json.length; at++) {
    const char = json[at]
    if (char === '\\') at++
    else if (char === '"') isInString = !isInString
    else if (char === ':' && !isInString) keys++
  }
  return keys
}

function whyNotJson(text: string): LineFault {
  const fatal = (reason: string): LineFault => ({ code: 'NOT_JSON_LINES', reason, isFatal: true })
  if (text === '{' || text.startsWith('['))
    return fatal('the file is pretty-printed or a JSON array; put one entry on each line, as `jq -c` does')
  if (text.startsWith('# ')) return fatal('this is the Markdown run log; verify the JSON Lines export')
  if (/\}\s*\{"/.test(text) && text.includes('\r'))
    return fatal('the lines end in a bare carriage return; save the file with LF or CRLF')
  return {
    code: 'MALFORMED',
    reason:
      'the line is not valid JSON; it may have been cut off, edited, or saved as UTF-16 in place of UTF-8',
  }
}
