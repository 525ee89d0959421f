import { type Child, h } from './dom.ts'
import type { Item } from './listing.ts'
import { identityOf, type Model } from './model.ts'
import { type Tone, toneOf } from './summary.ts'
import { clock, shorten, text, withClocks } from './values.ts'

/** The most items drawn of a list whose length the trail decides. */
export const MAX_LISTED = 100

/** A word in its tone's colour. */
export function badge(word: unknown, tone: Tone = toneOf(word)): HTMLElement {
  return h('span', `badge ${tone}`, text(word))
}

/** A titled box. */
export function card(title: string, ...children: Child[]): HTMLElement {
  return h('section', 'card', h('h2', {}, title), children)
}

/** A line in small, quiet type. */
export function aside(...children: Child[]): HTMLElement {
  return h('p', 'quiet', children)
}

/** A message that stands out. */
export function notice(tone: Tone, title: string, ...children: Child[]): HTMLElement {
  return h('div', `notice ${tone}`, h('strong', {}, title), ' ', children)
}

/** Labelled values. One with no value is left out. */
export function facts(pairs: Record<string, Child>): HTMLElement {
  const given = Object.entries(pairs).filter(([, value]) => value)
  return h(
    'dl',
    {},
    given.map(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]),
  )
}

/** A table, or nothing if it has no rows. */
export function table(headings: string[], rows: Child[][]): Child {
  if (rows.length === 0) return undefined
  const head = h(
    'tr',
    {},
    headings.map((heading) => h('th', { scope: 'col' }, heading)),
  )
  const body = rows.slice(0, MAX_LISTED).map((cells) =>
    h(
      'tr',
      {},
      cells.map((cell) => h('td', {}, cell)),
    ),
  )
  return [h('table', {}, h('thead', {}, head), h('tbody', {}, body)), overflow(rows.length)]
}

/** Says how much of a long list was left out. */
export function overflow(length: number): Child {
  return length > MAX_LISTED && aside(`And ${(length - MAX_LISTED).toLocaleString('en-US')} more.`)
}

/** A hash or address, in full. */
export function code(value: unknown): Child {
  return text(value) && h('code', {}, text(value))
}

/** A transaction's hash, linked to the explorer if the chain has one and the hash is one. */
export function transaction(model: Model, hash: unknown): Child {
  const { explorer } = identityOf(model)
  if (!explorer || !/^0x[0-9a-f]{64}$/.test(text(hash))) return code(hash)
  return h('a', { href: `${explorer}/tx/${text(hash)}`, target: '_blank', rel: 'noreferrer' }, code(hash))
}

/** One of Interlock's sentences, with what it puts in backticks set as code, and its times as the page writes them. */
export function prose(words: unknown): Child {
  const parts = withClocks(text(words)).split(/`([^`]+)`/)
  return text(words) && parts.map((part, index) => (index % 2 === 1 ? code(part) : part))
}

/** Marks what an export states and nothing in it proves. */
export function unproven({ isExport }: Model): Child {
  return isExport && h('p', 'unproven', badge("the exporter's word", 'wait'))
}

/** A button that `decide/controls.ts` answers. */
export function button(label: string, verb: string, id?: string, look = ''): HTMLElement {
  return h('button', { type: 'button', class: look || undefined, 'data-do': verb, 'data-id': id }, label)
}

/** What a line of a list says. */
export function rowContent({ label, tone, title, note = '', seq, time }: Item): Child {
  return [
    badge(label, tone),
    h('span', 'title', shorten(title.slice(0, 300))),
    h('span', 'seq', `#${seq}`),
    h('span', 'note', prose(shorten(note.slice(0, 300)))),
    h('time', {}, clock(time)),
  ]
}

/** Things as a list of links. */
export function rowLinks<T>(things: readonly T[], itemOf: (thing: T) => Item, ifNone = ''): Child {
  if (things.length === 0) return aside(ifNone)
  const links = things
    .slice(0, MAX_LISTED)
    .map(itemOf)
    .map((item) => h('a', { class: 'row', href: item.href }, rowContent(item)))
  return [h('div', 'rows', links), overflow(things.length)]
}
