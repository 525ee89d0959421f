import type { Store } from '../store/store.ts'
import { RUN_LOG_HEADING, runLogSection } from './run-log.ts'
import { trailPages } from './trail.ts'

/**
 * The trail as canonical JSON Lines, or as a run log for people. Each piece ends in a newline.
 *
 * @example await pipeline(exportTrail(store, 'jsonl'), createWriteStream('trail.jsonl'))
 */
export async function* exportTrail(store: Store, format: 'jsonl' | 'markdown'): AsyncGenerator<string> {
  if (format === 'markdown') yield RUN_LOG_HEADING
  for await (const lines of trailPages(store))
    yield format === 'jsonl' ? `${lines.join('\n')}\n` : lines.map(runLogSection).join('')
}
