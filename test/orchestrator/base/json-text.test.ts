import { expect, it } from 'vitest'
import { printable, quote } from '../../../orchestrator/base/index.ts'
import { assertBounded, decodeText, parseJsonText } from '../../../orchestrator/model/index.ts'

const read = (bytes: Uint8Array): unknown => parseJsonText(decodeText(bytes, 'a.json'), 'a.json')

it('reads a byte-order mark, CRLF, comments and trailing commas', () => {
  expect(read(Buffer.from('\ufeff{\r\n "a": [1, {"b": null},], // why\r\n "c": 0.25 }'))).toEqual({
    a: [1, { b: null }],
    c: 0.25,
  })
})

it.each([
  ['', 'a.json: is empty'],
  ['{\n "a": 1\n "b": 2 }', 'a.json: line 3, column 2: not valid JSON (comma expected)'],
  ['{} {}', 'not valid JSON'],
  ['{"a": 1, "a": 2}', 'the key "a" appears twice'],
  ['{"__proto__": {}}', '"__proto__" is not allowed'],
  ['[9007199254740993]', 'would lose digits'],
  ['[4503599627370497.5]', 'would lose digits'],
  ['[1e-400]', 'would lose digits'],
  ['['.repeat(100_000), 'nested more than 32 deep'],
])('refuses text %#', (text, message) => {
  expect(() => read(Buffer.from(text))).toThrow(message)
})

it.each(['\ufeff{}', '{}'])('names the file and the mend for UTF-16 (%j)', (text) => {
  const named = { message: expect.stringMatching(/^a\.json: /), hint: expect.stringContaining('UTF-8') }
  expect(() => read(Buffer.from(text, 'utf16le'))).toThrow(expect.objectContaining(named))
})

it('bounds a value that arrives parsed, even a cyclic one', () => {
  const cycle: unknown[] = []
  cycle.push(cycle)
  expect(() => assertBounded(cycle, 'action', 1000)).toThrow('nested')
  expect(() => assertBounded({ data: 'a'.repeat(1001) }, 'action', 1000)).toThrow('larger than')
})

it('spells out control characters, and never quotes a key', () => {
  expect(printable('a\u001b[2J\n\u202e')).toBe('a\\u{1b}[2J\\u{a}\\u{202e}')
  expect(quote(`0x${'ab'.repeat(32)}`)).toBe('"<32 bytes>"')
})
