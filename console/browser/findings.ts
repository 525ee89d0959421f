import { type Child, h } from './dom.ts'
import { asEntry, hrefOf } from './listing.ts'
import type { Model } from './model.ts'
import {
  aside,
  badge,
  card,
  facts,
  MAX_LISTED,
  notice,
  prose,
  rowLinks,
  table,
  transaction,
} from './parts.ts'
import { payloadOf, type Row } from './row.ts'
import { clock, type Fields, fields, records, text, units } from './values.ts'

const RECENT = 20

function alerts({ trail }: Model, type: string): Row[] {
  return (trail.byType.get(type) ?? []).filter(({ tone }) => tone === 'bad').reverse()
}

/** How many alerts still need a person. */
export function findingCount(model: Model): number {
  const { alerts: standing, byType } = model.trail
  const cleared = byType.get('freeze')?.findLast(({ tone }) => tone === 'good')?.index ?? -1
  // The watcher raises an alert for each finding of its own reports.
  return standing.open.size || Number(alerts(model, 'reconciliation').some(({ index }) => index > cleared))
}

function finding(
  model: Model,
  { class: kind, reason, hash, block, losses, acknowledged }: Fields,
): HTMLElement {
  const lost = records(losses).map(({ token, amount }) => model.trail.names.show(token, amount))
  return notice(
    acknowledged ? 'plain' : 'bad',
    `${text(kind).replaceAll('-', ' ')}${acknowledged ? ' (acknowledged)' : ''}:`,
    text(reason),
    facts({ Lost: lost.join(', '), Block: text(block), Transaction: transaction(model, hash) }),
  )
}

function reconciler(model: Model): Child {
  // A report on one action totals only the blocks since that action.
  const row = model.trail.byType.get('reconciliation')?.findLast(({ id }) => !id)
  if (!row)
    return aside('The reconciler has not run. Start it with ', h('code', {}, 'interlock reconcile'), '.')
  const report = payloadOf(row)
  const assets = records(report.assets).map(({ asset, authorized, actual, drawn, baseUnits }) => {
    const figures = fields(baseUnits)
    const isOver = units(figures.actual) - units(figures.drawn) > units(figures.authorized)
    return [text(asset), text(authorized), [text(actual), isOver && [' ', badge('over', 'bad')]], text(drawn)]
  })
  return [
    h(
      'p',
      {},
      badge(report.status),
      ' ',
      h('a', { href: hrefOf(row) }, `Up to block ${text(report.toBlock)}`),
      `, reported ${clock(row.time)} UTC`,
    ),
    table(['Asset', 'Authorized', 'Actual', 'Of that, drawn'], assets),
    records(report.findings)
      .slice(0, MAX_LISTED)
      .map((one) => finding(model, one)),
    records(report.unchecked)
      .slice(0, MAX_LISTED)
      .map(({ fromBlock, toBlock, reason }) =>
        notice('wait', `Blocks ${text(fromBlock)} to ${text(toBlock)} are unchecked:`, prose(reason)),
      ),
  ]
}

/** What the reconciler and the watcher have found. */
export function findings(model: Model): Child {
  const { byType, alerts: standing } = model.trail
  const watched = byType.get('watch')?.filter((row) => !standing.open.has(row)) ?? []
  const list = (title: string, rows: readonly Row[], ifNone: string): Child =>
    card(
      title,
      rowLinks(rows, (row) => asEntry(model, row), ifNone),
    )
  return [
    card('Latest reconciliation', reconciler(model)),
    h(
      'div',
      'halves',
      list('Watcher alerts', [...standing.open.keys()].reverse(), 'No alert needs you.'),
      list('Reports with findings', alerts(model, 'reconciliation'), 'No report has a finding.'),
      list('Freezes', byType.get('freeze')?.toReversed() ?? [], 'The wallet has never been frozen.'),
      list(
        'Latest watcher events',
        watched.slice(-RECENT).reverse(),
        'The watcher has recorded nothing else.',
      ),
    ),
  ]
}
