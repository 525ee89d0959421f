import { RUN_LOG_HEADING, runLogSection } from '../audit/index.ts'
import type { Ledger } from './ledger.ts'
import { trailPages } from './trail.ts'

/**
 * The trail as canonical JSON Lines, or as a run log for people. Each piece ends in a newline.
 *
 * @example await pipeline(exportTrail(store, 'jsonl'), createWriteStream('trail.jsonl'))
 */
export async function* exportTrail(ledger: Ledger, format: 'jsonl' | 'markdown'): AsyncGenerator<string> {
  if (format === 'markdown') yield RUN_LOG_HEADING
  for await (const lines of trailPages(ledger))
    yield format === 'jsonl' ? `${lines.join('\n')}\n` : lines.map(runLogSection).join('')
}
