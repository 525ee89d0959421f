import { printable, stringify } from '../base/index.ts'

/** What a change does to what the wallet may do. `changes` means neither, both, or not known. */
export type Direction = 'loosens' | 'tightens' | 'changes'

/** One difference between two policies, in words. */
export type PolicyChange = { direction: Direction; text: string }

/** One resolved part of a policy, in a form that can be compared. */
export type Term = {
  /** Pairs it with its counterpart in the other policy. */
  key: string
  label: string
  shown: string
  /** What it is compared by. A set's members map to their names. */
  value?: string | bigint | ReadonlyMap<string, string> | typeof ANY
  /** What a greater figure or a wider set does. */
  more?: Direction
  /** What adding the term does. Removing it does the opposite. */
  added?: Direction
  parts?: Term[]
}

/** The set of everything. */
const ANY: unique symbol = Symbol('any')

const OPPOSITE = { loosens: 'tightens', tightens: 'loosens', changes: 'changes' } as const

/** A term that is the same or is not. */
export function plainTerm(label: string, value: string, added?: Direction): Term {
  return { key: label, label, value, shown: printable(value), added }
}

/** A term that is a figure. */
export function figureTerm(label: string, value: bigint | number, shown: string, more: Direction): Term {
  return { key: label, label, value: BigInt(value), shown, more }
}

/** A term that is a set, or everything if `members` is unset. */
export function setTerm<T>(
  label: string,
  members: Iterable<T> | undefined,
  show: (member: T) => string,
  more: Direction,
): Term {
  if (!members) return { key: label, label, value: ANY, shown: 'any', more }
  const value = new Map([...members].map((member) => [String(member), show(member)]))
  return { key: label, label, value, shown: [...value.values()].join(' or ') || 'none', more }
}

/** A term that is made of others. */
export function groupTerm(key: string, label: string, added: Direction, parts: Term[]): Term {
  const shown = parts.map((part) => `${part.label} ${part.parts ? `(${part.shown})` : part.shown}`).join(', ')
  return { key, label, added, parts, shown }
}

/** A term for every leaf of some settings that nothing else describes, so that no change goes unseen. */
export function leafTerms(settings: unknown, path = ''): Term[] {
  if (settings === undefined) return []
  if (typeof settings !== 'object' || settings === null) return [plainTerm(path, String(settings))]
  if (settings instanceof Set) return [plainTerm(path, stringify([...settings].sort()))]
  const members = settings instanceof Map ? [...settings] : Object.entries(settings)
  return members.flatMap(([key, value]) => leafTerms(value, path ? `${path}.${key}` : String(key)))
}

/** Every difference between two lists of terms. */
export function compareTerms(before: readonly Term[], after: readonly Term[], within = ''): PolicyChange[] {
  const [old, now] = [byKey(before), byKey(after)]
  const whole = (term: Term, verb: string, direction: Direction): PolicyChange => ({
    direction,
    text: `${within}${term.label} is ${verb}${term.shown && `: ${term.shown}`}`,
  })
  return [
    ...[...old].flatMap(([key, term]) =>
      now.has(key) ? [] : whole(term, 'removed', OPPOSITE[term.added ?? 'changes']),
    ),
    ...[...now].flatMap(([key, term]) => {
      const earlier = old.get(key)
      return earlier ? compareOne(earlier, term, within) : whole(term, 'added', term.added ?? 'changes')
    }),
  ]
}

/** Terms that share a key are paired in order. */
function byKey(terms: readonly Term[]): Map<string, Term> {
  const keyed = new Map<string, Term>()
  for (const term of terms) {
    let { key } = term
    while (keyed.has(key)) key += '+'
    keyed.set(key, term)
  }
  return keyed
}

function compareOne(was: Term, is: Term, within: string): PolicyChange[] {
  const name = `${within}${is.label}`
  if (was.parts && is.parts) return compareTerms(was.parts, is.parts, `${name}: `)
  const more = was.more === is.more ? (is.more ?? 'changes') : 'changes'
  const [from, to] = [was.value, is.value]
  if (from === to) return []
  if (typeof from === 'object' && typeof to === 'object') {
    const only = (set: typeof to, other: typeof to, verb: string, direction: Direction): PolicyChange[] => {
      const members = [...set].flatMap(([id, shown]) => (other.has(id) ? [] : shown))
      return members.length > 0 ? [{ direction, text: `${name} ${verb} ${members.join(', ')}` }] : []
    }
    return [...only(to, from, 'gains', more), ...only(from, to, 'loses', OPPOSITE[more])]
  }
  const isFigure = typeof from === 'bigint' && typeof to === 'bigint'
  const grows = isFigure ? to > from : to === ANY
  const direction = isFigure || from === ANY || to === ANY ? (grows ? more : OPPOSITE[more]) : 'changes'
  // New decimals change an amount and leave its spelling.
  const exact = isFigure && was.shown === is.shown ? ` (${from} to ${to} in base units)` : ''
  return [{ direction, text: `${name} goes from ${was.shown} to ${is.shown}${exact}` }]
}
