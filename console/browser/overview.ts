import type { Gauge, Status } from '../../orchestrator/owner/status.ts'
import { outflowCharts } from './chart.ts'
import { type Child, h } from './dom.ts'
import type { Model } from './model.ts'
import { aside, badge, card, facts, notice, rowLinks, table } from './parts.ts'
import { safeCard } from './safe.ts'
import { standing } from './standing.ts'
import { payloadOf, type Trail } from './trail.ts'
import { percent, records, shorten, units } from './values.ts'

const RECENT = 6
/** The share of a cap, in percent, from which its gauge warns. */
const NEARLY_SPENT = 80

/** Fees run to 18 decimals. What is cut is shown to be cut. */
function abridge(amount: string): string {
  return amount.replace(/(\.0*[1-9]\d{3})\d{3,}/, '$1…')
}

function gauge({ name, used, promised, max, left, baseUnits }: Gauge, more = ''): HTMLElement {
  const share = percent(units(baseUnits.used) + units(baseUnits.promised ?? '0'), units(baseUnits.max))
  const held = promised ? `, and ${promised} held by allowances` : ''
  const tone = share >= 100 ? 'bad' : share >= NEARLY_SPENT ? 'amber' : 'accent'
  const meter = {
    role: 'meter',
    'aria-label': name,
    'aria-valuenow': share,
    'aria-valuetext': `${used} of ${max}${held}`,
  }
  return h(
    'div',
    'gauge',
    h('p', {}, h('span', {}, shorten(name)), h('b', { title: used }, abridge(used))),
    h('div', { class: 'track', ...meter }, h('span', { class: tone, style: `width:${share}%` })),
    aside(`${abridge(left)} left of ${max}${more}${held}`),
  )
}

/** What live permits would grant. The gauges count it, though the chain does not show it yet. */
function permitted({ signatures, names }: Trail): Child[][] {
  return [...signatures.values()]
    .flatMap((row) => records(payloadOf(row).uses))
    .filter(({ kind }) => kind === 'permit' || kind === 'permit2-allowance')
    .map(({ party, token, amount }) => [
      `${shorten(names.nameOf(party))} (signed, not yet used)`,
      shorten(names.show(token, amount)),
    ])
}

function positions({ positions: held, loans, debt }: Status): Child {
  const rows = held.map(({ kind, at, amount, value }) => [
    `${kind}: ${shorten(at)}`,
    `${abridge(amount)}${value ? ` (${abridge(value)})` : ''}`,
  ])
  const healths = loans.map(({ at, health = 'unknown', minHealth, isLow }) => [
    shorten(at),
    [health, isLow && [' ', badge(`below ${minHealth}`, 'bad')]],
  ])
  if (!debt && rows.length + healths.length === 0) return undefined
  return card(
    'Positions and debt',
    debt && gauge(debt),
    table(['Loan', 'Health'], healths),
    table(['Position', 'Size'], rows),
  )
}

function limits(status: Status, trail: Trail): Child {
  const { budgets, caps, allowances, balances, flagged, scan } = status
  const granted = allowances.map(({ spender, via, amount, token, isOverCap }) => [
    `${shorten(spender)}${via === 'token' ? '' : ` (${via})`}`,
    [
      amount.endsWith(token) ? amount : `${amount} ${shorten(token)}`,
      isOverCap && [' ', badge('over cap', 'bad')],
    ],
  ])
  return [
    card(
      'Budgets',
      budgets.length > 0 ? budgets.map((budget) => gauge(budget)) : aside('No budget is in force.'),
    ),
    positions(status),
    card(
      'Allowances',
      caps.map((cap) => gauge(cap, `; ${cap.perSpender} for each spender`)),
      table(['Spender', 'May draw'], [...granted, ...permitted(trail)]) ?? aside('None was found.'),
      flagged.map(({ spender, reason }) => notice('bad', `${shorten(spender)} is flagged:`, reason)),
      scan && aside(`Not searched: ${scan.notScanned}.`),
    ),
    card('Balances', facts(Object.fromEntries(balances.map(({ asset, amount }) => [asset, amount])))),
  ]
}

/** The first view. */
export function overview(model: Model): Child {
  const { trail } = model
  const status = model.facts?.status
  const recent = trail.byType.get('decision')?.slice(-RECENT).reverse() ?? []
  const hasLimits = status && !status.problem
  return [
    standing(model),
    h(
      'div',
      'stack',
      status?.warnings.map((warning) => notice('wait', 'Warning:', shorten(warning))),
    ),
    h(
      'div',
      hasLimits ? 'columns' : '',
      h(
        'div',
        'stack',
        card('Outflow over time', model.isComplete ? outflowCharts(trail) : aside('Reading the trail…')),
        card('Latest decisions', rowLinks(recent, 'No action has been proposed.')),
      ),
      hasLimits && h('div', 'stack', status.safe && safeCard(status.safe), limits(status, trail)),
    ),
  ]
}
