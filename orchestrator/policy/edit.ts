import { type Node, parseTree } from 'jsonc-parser'
import type { Address } from 'viem'
import { parseJsonText } from '../model/index.ts'
import { compilePolicy, INVARIANTS_FILE, POLICY_FILE, type Policy } from './policy.ts'

// Edits a policy file as text, so that its comments and layout stay as their author left them.

/** The text of the two files. */
export type DraftTexts = { policy: string; invariants: string }

/** As the last step of a path: a new item at the end of a list. */
export const END = -1

type Path = readonly (string | number)[]

/** Checks and resolves two texts. */
export function compileTexts({ policy, invariants }: DraftTexts, wallet: Address): Policy {
  const documents = {
    policy: parseJsonText(policy, POLICY_FILE),
    invariants: parseJsonText(invariants, INVARIANTS_FILE),
  }
  return compilePolicy(documents, wallet)
}

/** A value on one line, spaced as people write it. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  const members = Object.entries(value).filter(([, member]) => member !== undefined)
  return members.length === 0 ? '{}' : `{ ${members.map(([key, member]) => entry(key, member)).join(', ')} }`
}

function entry(key: string | number, value: unknown): string {
  return typeof key === 'string' ? `${JSON.stringify(key)}: ${inline(value)}` : inline(value)
}

function childOf({ type, children = [] }: Node, step: string | number): Node | undefined {
  if (type === 'array') return children[step as number]
  return children.find((property) => property.children?.[0]?.value === step)?.children?.[1]
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset - 1) + 1))?.[0] ?? ''
}

/** Adds an entry at the end of a list or an object. Those near the top of a file get a line for each entry. */
function insert(text: string, parent: Node, added: string, isNearTop: boolean): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n'
  const close = parent.offset + parent.length - 1
  const [last, end] = [parent.children?.at(-1), text.slice(0, close).trimEnd().length]
  const outer = indentAt(text, parent.offset)
  if (!last) {
    const inner = isNearTop ? `${newline}${outer}  ${added}${newline}${outer}` : added
    return `${text.slice(0, end)}${inner}${text.slice(close)}`
  }
  const after = last.offset + last.length
  const comma = /^(\s|\/\*[\s\S]*?\*\/|\/\/.*)*,/.test(text.slice(after, close)) ? '' : ','
  const gap = text.slice(end, close).includes('\n') ? `${newline}${indentAt(text, last.offset)}` : ' '
  return `${text.slice(0, after)}${comma}${text.slice(after, end)}${gap}${added}${text.slice(end)}`
}

/** Sets the value at a path of a valid file, making whatever leads to it. */
export function setIn(text: string, path: Path, value: unknown): string {
  let node = parseTree(text, [], { allowTrailingComma: true }) as Node
  for (const [depth, step] of path.entries()) {
    const child = childOf(node, step)
    if (child) {
      node = child
      continue
    }
    const next = path[depth + 1]
    if (next === undefined) return insert(text, node, entry(step, value), depth <= 1)
    const empty = typeof next === 'string' ? {} : []
    return setIn(insert(text, node, entry(step, empty), depth <= 1), path, value)
  }
  return `${text.slice(0, node.offset)}${inline(value)}${text.slice(node.offset + node.length)}`
}

/** The lines that differ between two texts, as a unified diff with no context. */
export function diffTexts(name: string, before: string, after: string): string[] {
  const [old, now] = [before.split('\n'), after.split('\n')]
  const lines: string[] = []
  for (let [from, to] = [0, 0]; from < old.length || to < now.length; ) {
    if (old[from] === now[to]) {
      from++
      to++
      continue
    }
    const [removed, added] = nextMatch(old, now, from, to)
    const range = (start: number, count: number): string => `${start + (count > 0 ? 1 : 0)},${count}`
    lines.push(
      `@@ -${range(from, removed)} +${range(to, added)} @@`,
      ...old.slice(from, from + removed).map((line) => `-${line}`),
      ...now.slice(to, to + added).map((line) => `+${line}`),
    )
    from += removed
    to += added
  }
  return lines.length > 0 ? [`--- ${name}`, `+++ ${name}`, ...lines] : []
}

/** The fewest lines to pass in each text before they agree again. */
function nextMatch(old: string[], now: string[], from: number, to: number): [number, number] {
  for (let skipped = 1; ; skipped++) {
    for (
      let removed = Math.max(0, skipped - (now.length - to));
      removed <= Math.min(skipped, old.length - from);
      removed++
    )
      if (old[from + removed] === now[to + skipped - removed]) return [removed, skipped - removed]
  }
}
