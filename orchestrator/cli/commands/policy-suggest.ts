import { printable } from '../../base/index.ts'
import { suggestEdit } from '../../owner/index.ts'
import { readDraftTexts } from '../../workspace/index.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { field, paint, safe, warningLines } from '../style.ts'

/** `interlock policy suggest` */
export function run({ dir, args: [id = ''], options }: Invocation<{ function?: string[] }>): Promise<Report> {
  return withWorkspace(dir, async ({ gate }) => {
    const suggestion = await suggestEdit(gate, readDraftTexts(dir), id, options.function)
    const { summary, diff, warnings, remaining } = suggestion
    const verdict =
      diff.length > 0
        ? 'This edit would allow'
        : remaining
          ? 'No edit is suggested for'
          : 'The draft already allows'
    const colour = (line: string): string => {
      const shown = printable(line.trimEnd().replaceAll('\t', '  '), Number.POSITIVE_INFINITY)
      return paint(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'dim', shown)
    }
    const text = [
      `${verdict} ${safe(summary)}`,
      ...diff.map(colour),
      ...warningLines(warnings),
      ...field('Refused', remaining && `${remaining.reason} (${remaining.code})`, 'red'),
      ...field(
        'Next',
        remaining?.hint ?? 'Nothing has been changed. Make any edit, then run `interlock policy anchor`.',
      ),
    ]
    return { json: suggestion, text, exit: remaining && diff.length === 0 ? EXIT.blocked : EXIT.ok }
  })
}
