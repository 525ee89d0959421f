import type { TrailProblem, TrailReport } from '../../audit/index.ts'
import { count } from '../../base/index.ts'
import { done, field, wrong } from '../style.ts'

/** What a verification found, and how much of the trail an anchor covers. */
export function trailReportLines(report: TrailReport): string[] {
  const { ok, problems, wallet, chainId, block, anchorsChecked, evidenceChecked } = report
  const entries = (amount: number): string => count(amount, 'entry', 'entries')
  return [
    ok
      ? done(`The trail verifies: ${entries(report.entries)}`)
      : wrong(`The trail does not verify: ${count(problems.length, 'problem')}`),
    ...problems.flatMap((problem) => field('Problem', problemInWords(problem), 'red')),
    ...field('Wallet', wallet && `${wallet} on chain ${chainId}`),
    ...field('Head', report.head),
    ...field(
      'Anchors',
      block && `${anchorsChecked} checked at block ${block}, covering ${entries(report.anchoredEntries)}`,
    ),
    ...field('Unanchored', entries(report.unanchoredEntries)),
    ...field(
      'Evidence',
      evidenceChecked > 0 ? `${count(evidenceChecked, 'result')} verified again` : undefined,
    ),
    ...report.notes.flatMap((note) => field('Note', note, 'yellow')),
  ]
}

function problemInWords({ seq, line, reason, code }: TrailProblem): string {
  const place = [seq === undefined ? [] : `seq ${seq}`, line === undefined ? [] : `line ${line}`]
    .flat()
    .join(', ')
  return `${place && `${place}: `}${reason} (${code})`
}
