import { createScanner, printParseErrorCode, visit } from 'jsonc-parser'
import { quote } from '../base/index.ts'
import { InputError } from './errors.ts'

/** The deepest nesting accepted in anything a user or an agent sends. */
const MAX_DEPTH = 32
const SYNTAX_HINT =
  'It must be plain JSON in UTF-8, with straight double quotes. Check the quotes, commas and brackets there and just before.'

/** Decodes a file's bytes as UTF-8, dropping a byte-order mark. */
export function decodeText(bytes: Uint8Array, source: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch {
    throw new InputError(source, 'is not UTF-8 text', 'Save it as UTF-8.')
  }
}

/**
 * Parses JSON that a person wrote. Comments and trailing commas are allowed. A repeated key or a
 * number that would lose digits is an error, since either would change the meaning in silence.
 */
export function parseJsonText(text: string, source: string): unknown {
  return parse(text, source, false)
}

/** As `parseJsonText`, for a caller's request. Other languages write a large integer bare, and it is read as a bigint. */
export function parseRequestText(text: string, source: string): unknown {
  return parse(text, source, true)
}

function parse(text: string, source: string, takesBigints: boolean): unknown {
  if (text.trim() === '') throw new InputError(source, 'is empty', 'It should hold a JSON object.')
  const fail = (line: number, column: number, problem: string, hint: string): never => {
    throw new InputError(`${source}: line ${line + 1}, column ${column + 1}`, problem, hint)
  }
  const root: unknown[] = []
  const open: object[] = [root]
  let key = ''
  const add = (value: unknown): void => {
    const parent = open.at(-1)
    if (Array.isArray(parent)) parent.push(value)
    else Object.assign(parent ?? {}, { [key]: value })
  }
  const begin = (container: object, line: number, column: number): void => {
    if (open.length > MAX_DEPTH) fail(line, column, `is nested more than ${MAX_DEPTH} deep`, 'Flatten it.')
    add(container)
    open.push(container)
  }
  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line, column) => begin({}, line, column),
      onArrayBegin: (_offset, _length, line, column) => begin([], line, column),
      onObjectEnd: () => void open.pop(),
      onArrayEnd: () => void open.pop(),
      onObjectProperty(name, _offset, _length, line, column) {
        if (name === '__proto__') fail(line, column, 'the key "__proto__" is not allowed', 'Rename it.')
        if (Object.hasOwn(open.at(-1) ?? {}, name))
          fail(line, column, `the key ${quote(name)} appears twice`, 'Keep one of the two.')
        key = name
      },
      onLiteralValue(value, offset, length, line, column) {
        const written = text.slice(offset, offset + length)
        if (takesBigints && /^-?\d{16,78}$/.test(written) && !Number.isSafeInteger(value))
          return add(BigInt(written))
        if (typeof value === 'number' && losesDigits(value, written))
          fail(line, column, `the number ${written.slice(0, 80)} would lose digits`, 'Put it in quotes.')
        add(value)
      },
      onError(code, _offset, _length, line, column) {
        const problem = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase()
        fail(line, column, `not valid JSON (${problem})`, SYNTAX_HINT)
      },
    },
    { allowTrailingComma: true },
  )
  return root[0]
}

/** JSON text in which each number that `JSON.parse` would read with other digits is put in quotes. */
export function withExactNumbers(text: string): string {
  const scanner = createScanner(text)
  let [exact, copied] = ['', 0]
  while (scanner.getPosition() < text.length) {
    scanner.scan()
    const [start, end] = [scanner.getTokenOffset(), scanner.getPosition()]
    const written = text.slice(start, end)
    const value = /^-?\d/.test(written) ? Number(written) : Number.NaN
    // A double's own spelling, such as 0.30000000000000004, is left for its field to refuse.
    const isOwnSpelling = String(value) === written && !Number.isInteger(value)
    if (Number.isNaN(value) || isOwnSpelling || !losesDigits(value, written)) continue
    exact += `${text.slice(copied, start)}"${written}"`
    copied = end
  }
  return exact + text.slice(copied)
}

/** A double holds any safe integer exactly, and 15 digits of anything else that is not too small. */
function losesDigits(value: number, written: string): boolean {
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER) return true
  const digits = written.replace(/e.*|\D/gi, '').replace(/^0+/, '')
  return !/^-?\d+$/.test(written) && (digits.length > 15 || (value === 0 && digits !== ''))
}

/** Bounds the size and nesting of a value that arrived already parsed. */
export function assertBounded(value: unknown, source: string, maxBytes: number): void {
  let bytes = 0
  const walk = (item: unknown, depth: number): void => {
    bytes += typeof item === 'string' ? item.length + 2 : 2
    if (bytes > maxBytes) throw new InputError(source, `is larger than the limit of ${maxBytes} bytes`)
    if (typeof item !== 'object' || item === null) return
    if (depth >= MAX_DEPTH) throw new InputError(source, `is nested more than ${MAX_DEPTH} deep`)
    for (const [name, member] of Object.entries(item)) {
      bytes += Array.isArray(item) ? 0 : name.length
      walk(member, depth + 1)
    }
  }
  walk(value, 0)
}
