import { STATES } from './action-state.ts'
import type { Vocabulary } from './vocabulary.ts'

/** What one part of a search asks of an entry: `shown` in its words, `stored` in its line, or else a number or a state. */
export type Term = { shown?: RegExp; stored?: RegExp; seq?: string; state?: string }

const literally = (words: string): string => words.replace(/[^\w]/g, '\\$&')
const pattern = (source: string): RegExp => new RegExp(source, 'i')

/** An address or a hash: whole, by its start, or by its two ends. Calldata holds it padded, and sentences by its name. */
function hexTerm(names: Vocabulary, start: string, end = ''): Term {
  const gaps = [40, 64].map((length) => `[\\da-f]{${Math.max(0, length - start.length - end.length)}}`)
  const digits = end ? `${start}(${gaps.join('|')})${end}` : start
  const known = start.length + end.length >= 4 ? names.namesAt(pattern(`^0x${digits}`)) : []
  const spellings = [`0x${digits}`, ...known.map((name) => `(?<![\\w-])${literally(name)}(?![\\w-])`)]
  return { shown: pattern(spellings.join('|')), stored: pattern(`(0x|0{24})${digits}`) }
}

/** 90 is neither 190 nor 90.5, nor two digits of a hash. */
function amountTerm(written: string, unit?: string): Term {
  const plain = written
    .replaceAll(',', '')
    .replace(/(\.\d*?)0+$/, '$1')
    .replace(/\.$/, '')
    .replace(/^\./, '0.')
  const number = `(?<![\\w.])${literally(plain)}`
  if (!unit)
    return { shown: pattern(`${number}(?!\\w|\\.\\d)`), stored: pattern(`"block":"${literally(plain)}"`) }
  const amount = pattern(`${number} ${literally(unit)}(?!\\w)`)
  return { shown: amount, stored: amount }
}

/** In a line, a word must start a value's word: the names of fields are in every entry. */
function wordTerm(word: string): Term {
  if (STATES.includes(word.toLowerCase())) return { state: word.toLowerCase() }
  return {
    shown: pattern(literally(word)),
    stored: pattern(`(?<![a-z\\d])${literally(word)}(?!\\w*\\\\?":)`),
  }
}

/** Reads a search as a person means it. */
export function termsOf(names: Vocabulary, search: string): Term[] {
  const words: string[] = search.match(/\S+/g) ?? []
  const terms: Term[] = []
  for (let word = words.shift(); word; word = words.shift()) {
    const [, seq] = /^#(\d+)$/.exec(word) ?? []
    const [, start, end] = /^0x([\da-f]+)(?:(?:…|\.{2,3})([\da-f]*))?$/i.exec(word) ?? []
    const [, number, joined] = /^(\d[\d,]{0,12}(?:\.\d+)?|\.\d+)([a-z]\w*)?$/i.exec(word) ?? []
    if (seq) terms.push({ seq: String(Number(seq)) })
    else if (start) terms.push(hexTerm(names, start, end))
    else if (number && joined && names.isUnit(joined)) terms.push(amountTerm(number, joined))
    else if (!number || joined) terms.push(wordTerm(word))
    else terms.push(amountTerm(number, names.isUnit(words[0] ?? '') ? words.shift() : undefined))
  }
  return terms
}
