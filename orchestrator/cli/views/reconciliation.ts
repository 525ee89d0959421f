import { count } from '../../base/index.ts'
import type { Report as Reconciliation, WatchEvent } from '../../monitor/index.ts'
import { EXIT, type Report } from '../command.ts'
import { columns, done, field, paint, safe, wrong } from '../style.ts'
import type { Link } from './explorer.ts'

const HEADLINES = {
  clean: 'The chain agrees with the trail',
  acknowledged: 'Nothing new since the owner last affirmed the wallet',
  unchecked: 'Some blocks could not be checked',
  findings: 'The chain disagrees with the trail',
}

/** A reconciliation, which exits 3 unless it is clean or acknowledged. */
export function reconciliationReport(report: Reconciliation, link: Link): Report {
  const { status, fromBlock, toBlock, assets, findings, matched, notices, inFlight, unchecked, froze } =
    report
  const isFine = status === 'clean' || status === 'acknowledged'
  const figures = assets.map(({ asset, authorized, actual, drawn }) => [asset, authorized, actual, drawn])
  const table = columns([['Asset', 'Authorized', 'Actual', 'Of which drawn'], ...figures])
  const draws = notices.filter(({ kind }) => kind === 'draw').length
  const delegations = notices.flatMap((notice) => (notice.kind === 'delegation' ? [notice] : []))
  const range = BigInt(fromBlock) <= BigInt(toBlock) ? ` (blocks ${fromBlock} to ${toBlock})` : ''
  const text = [
    (isFine ? done : wrong)(`${HEADLINES[status]}${range}.`),
    ...field('Matched', `${matched.length}, with ${inFlight.length} in flight and ${count(draws, 'draw')}`),
    ...field(
      'Delegated',
      delegations.map(
        ({ delegate, block }) => `to the affirmed ${delegate} outside the gate, in block ${block}`,
      ),
    ),
    ...field('Left', figures.length > 0 ? table : []),
    ...findings.flatMap(({ class: kind, id, hash, block, reason, acknowledged }) => [
      '',
      `  ${paint(acknowledged ? 'dim' : 'red', `${kind}${acknowledged ? ' (acknowledged)' : ''}`)}: ${safe(reason)}`,
      ...field('Decision', id),
      ...field('Block', `${block}${hash ? `  ${link(hash)}` : ''}`),
    ]),
    ...field(
      'Unchecked',
      unchecked.map((range) => `blocks ${range.fromBlock} to ${range.toBlock}: ${range.reason}`),
      'yellow',
    ),
    ...(froze ? ['', wrong('The wallet is frozen. `interlock unfreeze` acknowledges this.')] : []),
    ...field('Not on chain', froze?.problem, 'yellow'),
  ]
  return { json: report, text, exit: isFine ? EXIT.ok : EXIT.blocked }
}

/** One of the watcher's events. */
export function eventLine({ event, level, message }: WatchEvent): string {
  return `${level === 'alert' ? paint('red', 'ALERT') : paint('dim', 'info ')} ${event}: ${safe(message)}`
}
