import { count } from '../../base/index.ts'
import { replayPolicy } from '../../owner/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { integerOption } from '../options.ts'
import { field } from '../style.ts'

/** `interlock policy replay` */
export function run({ dir, options }: Invocation<{ limit?: string }>): Promise<Report> {
  const limit = integerOption(options.limit, '--limit')
  return withWorkspace(dir, async ({ gate }) => {
    const replay = await replayPolicy(gate, { limit })
    const text = [
      `The draft would change ${replay.changes.length} of ${count(replay.replayed, 'decision')}.`,
      ...replay.changes.flatMap(({ id, summary, was, wouldBe, reason }) =>
        field(wouldBe, [`${summary}, which was ${was} (${id})`, reason], 'yellow'),
      ),
      ...replay.notes.flatMap((note) => field('Note', note)),
    ]
    return { json: replay, text }
  })
}
