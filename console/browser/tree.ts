import { type Child, h } from './dom.ts'
import { MAX_LISTED, overflow } from './parts.ts'

const MAX_DEPTH = 10
const MAX_VALUES = 2_000

/** Any JSON value as nested labels and values, cut off where it would slow the page. */
export function tree(root: unknown): Child {
  let room = MAX_VALUES
  function draw(value: unknown, depth: number): Child {
    if (typeof value !== 'object' || value === null) return h('code', {}, String(value))
    const members = Object.entries(value)
    if (members.length === 0) return h('span', 'quiet', 'none')
    room -= Math.min(members.length, MAX_LISTED)
    if (depth >= MAX_DEPTH || room < 0) return h('span', 'quiet', 'more than can be shown here')
    const drawn = members
      .slice(0, MAX_LISTED)
      .map(([name, member]) => h('li', {}, h('span', 'quiet', name), ' ', draw(member, depth + 1)))
    return [h('ul', 'tree', drawn), overflow(members.length)]
  }
  return draw(root, 0)
}
