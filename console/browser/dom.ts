import { printable } from '../../orchestrator/base/text.ts'

const MAX_TEXT = 4_000

/** What an element may hold. A string is only ever text. */
export type Child = Node | string | false | undefined | Child[]

type Attributes = Record<string, string | number | false | undefined>

/** A date, or an amount with its unit. One too long for a phone's line is left to wrap. */
const FIGURE =
  /(?<![\w.,:#…-])(\d{4}-\d\d-\d\d|\d[\d,]{0,14}(?:\.\d{1,18})?…? [A-Za-z]{0,4}[A-Z]{2,6}|\d[\d,]{0,14}\.\d{1,18})(?!\w)/
/** Elements whose text stays one node. */
const VERBATIM = ['code', 'option', 'pre', 'time']

function withFigures(words: string): (Node | string)[] {
  return words.split(FIGURE).flatMap<Node | string>((part, index) => {
    if (index % 2 === 0) return part || []
    return Object.assign(document.createElement('span'), { className: 'figure', textContent: part })
  })
}

function nodesOf(child: Child, tag: string): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap((one) => nodesOf(one, tag))
  if (!child) return []
  if (typeof child !== 'string') return [child]
  // What is to be signed is never cut short.
  const shown = printable(child, tag === 'pre' ? child.length : MAX_TEXT)
  return VERBATIM.includes(tag) ? [shown] : withFigures(shown)
}

/** Makes an element. All text reaches the page through here, with invisible characters spelled out. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: string | Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag)
  const all = typeof attributes === 'string' ? { class: attributes || undefined } : attributes
  for (const [name, value] of Object.entries(all)) {
    if (value === undefined || value === false) continue
    // The Content-Security-Policy forbids the attribute, and allows the object model.
    if (name === 'style') element.style.cssText = String(value)
    else element.setAttribute(name, printable(String(value)))
  }
  for (const node of nodesOf(children, tag)) element.append(node)
  return element
}

/** Gives an element new children, touching only what differs, so that focus and selection outlive an update. */
export function patch(target: Element, ...children: Child[]): void {
  patchChildren(target, h('div', {}, children))
}

function patchChildren(target: Node, source: Node): void {
  const [old, next] = [[...target.childNodes], [...source.childNodes]]
  for (const node of old.slice(next.length)) node.remove()
  for (const [index, node] of next.entries()) {
    const current = old[index]
    if (current instanceof HTMLDetailsElement && node instanceof HTMLDetailsElement) node.open = current.open
    if (!current) target.appendChild(node)
    else if (current.cloneNode().isEqualNode(node.cloneNode())) patchChildren(current, node)
    else current.replaceWith(node)
  }
}

/** Lets the browser paint and handle input. Unlike a timer, it is not slowed in a background tab. */
export function breathe(): Promise<void> {
  const { port1, port2 } = new MessageChannel()
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close())
    port2.postMessage(0)
  })
}

/** How long a loop may hold the page before it calls `breathe`, in milliseconds. */
export const SLICE_MS = 12
