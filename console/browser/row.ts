import type { Summary } from './summary.ts'
import { type Fields, fields, parseLoosely } from './values.ts'

/** One line of the trail. `index` is its place, which in a sound trail is its `seq`. */
export type Row = Summary & {
  index: number
  seq: string
  time: number
  type: string
  /** The decision that it belongs to. */
  id: string
  line: string
  fault?: string
}

/** A row's payload. Only the line is kept, which takes a fraction of the memory. */
export function payloadOf(row: Row | undefined): Fields {
  return fields(fields(row && parseLoosely(row.line)).payload)
}
