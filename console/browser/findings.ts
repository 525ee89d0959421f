import { type Child, h } from './dom.ts'
import type { Model } from './model.ts'
import {
  aside,
  badge,
  card,
  facts,
  hrefOf,
  MAX_LISTED,
  notice,
  rowLinks,
  table,
  transaction,
} from './parts.ts'
import { payloadOf, type Row } from './trail.ts'
import { clock, type Fields, fields, records, text, units } from './values.ts'

const RECENT = 20

function alerts({ trail }: Model, type: string): Row[] {
  return (trail.byType.get(type) ?? []).filter(({ tone }) => tone === 'bad').reverse()
}

/** How many alerts and reports with findings have come since the owner last cleared a freeze. */
export function findingCount(model: Model): number {
  const cleared = model.trail.byType.get('freeze')?.findLast(({ tone }) => tone === 'good')?.index ?? -1
  const since = (type: string): number => alerts(model, type).filter(({ index }) => index > cleared).length
  // The watcher raises an alert for each finding of its own reports.
  return since('watch') || Math.min(1, since('reconciliation'))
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
        notice('wait', `Blocks ${text(fromBlock)} to ${text(toBlock)} are unchecked:`, text(reason)),
      ),
  ]
}

/** What the reconciler and the watcher have found. */
export function findings(model: Model): Child {
  const { byType } = model.trail
  const routine = (byType.get('watch') ?? []).filter(({ tone }) => tone !== 'bad')
  return [
    card('Latest reconciliation', reconciler(model)),
    h(
      'div',
      'halves',
      card('Watcher alerts', rowLinks(alerts(model, 'watch'), 'The watcher has raised no alert.')),
      card('Reports with findings', rowLinks(alerts(model, 'reconciliation'), 'No report has a finding.')),
      card(
        'Freezes',
        rowLinks(byType.get('freeze')?.toReversed() ?? [], 'The wallet has never been frozen.'),
      ),
      card(
        'Latest watcher events',
        rowLinks(routine.slice(-RECENT).reverse(), 'The watcher has recorded nothing else.'),
      ),
    ),
  ]
}
