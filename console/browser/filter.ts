import { SLICE_MS } from './dom.ts'
import type { Row } from './trail.ts'

/** An empty member lets everything through. `kind` is `type:<type>`, `status:<status>` or `trouble`. */
export type Query = { words: string; kind: string }

/** The rows that match a query, oldest first. */
export type Filter = {
  matches: Row[]
  /** Searches on for one slice of time, and says whether it has reached the last row. */
  advance(): boolean
}

function isOfKind(row: Row, kind: string): boolean {
  if (kind === 'trouble') return row.tone === 'bad' || row.fault !== undefined
  return (
    kind === '' || kind === `type:${row.type}` || (row.type === 'decision' && kind === `status:${row.label}`)
  )
}

/** Every word must be somewhere in an entry, in any case. `rows` may grow meanwhile. */
export function createFilter(rows: readonly Row[], { words, kind }: Query): Filter {
  const patterns = (words.match(/\S+/g) ?? []).map((word) => new RegExp(word.replace(/[^\w]/g, '\\$&'), 'i'))
  const hasWords = ({ title, note = '', line }: Row): boolean =>
    patterns.every((pattern) => pattern.test(title) || pattern.test(note) || pattern.test(line))
  const matches: Row[] = []
  let searched = 0
  return {
    matches,
    advance() {
      const until = performance.now() + SLICE_MS
      while (searched < rows.length) {
        const row = rows[searched++] as Row
        if (isOfKind(row, kind) && hasWords(row)) matches.push(row)
        if (searched % 256 === 0 && performance.now() > until) break
      }
      return searched === rows.length
    },
  }
}
