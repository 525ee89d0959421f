import { SLICE_MS } from './dom.ts'
import { actionAt, asAction, asEntry, type Item } from './listing.ts'
import type { Model } from './model.ts'
import type { Row } from './row.ts'
import { type Term, termsOf } from './terms.ts'

/** An empty member lets everything through. `kind` is `entries`, `type:<type>`, `status:<state>` or `trouble`. */
export type Query = { words: string; kind: string }

/** The rows that match a query, oldest first. */
export type Filter = {
  matches: Row[]
  /** Whether an action is one row, which is its first entry's, in place of a row for each entry. */
  isFolded: boolean
  /** Whether rows that it has passed may match otherwise later, as actions move on. */
  isFickle: boolean
  itemOf(row: Row): Item
  /** Searches on for one slice of time, and says whether it has reached the last row. */
  advance(): boolean
}

function fits({ shown, stored, seq }: Term, row: Row): boolean {
  if (seq !== undefined) return row.seq === seq
  return shown?.test(`${row.title} ${row.note ?? ''}`) === true || stored?.test(row.line) === true
}

/** Every term must fit an entry, or one of an action's entries. The trail may grow meanwhile. */
export function createFilter(model: Model, { words, kind }: Query): Filter {
  const { rows, byId, names } = model.trail
  const terms = termsOf(names, words)
  const isFolded = !/^(entries$|type:)/.test(kind) && !terms.some(({ seq }) => seq !== undefined)
  const actionOf = (row: Row) => (isFolded && !row.fault ? actionAt(model, row) : undefined)

  function itemOf(row: Row): Item {
    const action = actionOf(row)
    return action ? asAction(model, action) : asEntry(model, row)
  }

  function isOfKind(row: Row): boolean {
    if (kind === 'trouble') return itemOf(row).tone === 'bad' || (row.type === 'watch' && row.tone === 'bad')
    if (kind.startsWith('status:')) return kind === `status:${itemOf(row).label}`
    return !kind.startsWith('type:') || kind === `type:${row.type}`
  }

  function isMatch(row: Row): boolean {
    const action = actionOf(row)
    if (isFolded && row.id && !row.fault && !action && row.type !== 'reconciliation') return false
    const searched = (action && byId.get(row.id)) || [row]
    const has = (term: Term): boolean =>
      term.state ? itemOf(row).label.endsWith(term.state) : searched.some((one) => fits(term, one))
    return isOfKind(row) && terms.every(has)
  }

  const matches: Row[] = []
  let searched = 0
  return {
    matches,
    isFolded,
    isFickle: isFolded && (kind !== '' || terms.length > 0),
    itemOf,
    advance() {
      const until = performance.now() + SLICE_MS
      while (searched < rows.length) {
        const row = rows[searched++] as Row
        if (isMatch(row)) matches.push(row)
        if (searched % 256 === 0 && performance.now() > until) break
      }
      return searched === rows.length
    },
  }
}
