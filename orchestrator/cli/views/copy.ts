import { count } from '../../base/index.ts'
import type { Copy } from '../../workspace/index.ts'
import type { Report } from '../command.ts'
import { done, field } from '../style.ts'

/** A copy of the store as a command's answer. */
export function copyReport(copy: Copy, what: string, next?: string): Report {
  return {
    json: copy,
    text: [
      done(`${what}: ${count(copy.entries, 'trail entry', 'trail entries')} and the ledger`),
      ...field('Head', copy.head),
      ...field('Replaced', copy.keptAt && `what was there is kept in ${copy.keptAt}`),
      ...field('Next', next),
    ],
  }
}
