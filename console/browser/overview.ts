import { count } from '../../orchestrator/base/text.ts'
import type { Gauge } from '../../orchestrator/owner/gauge.ts'
import type { Status } from '../../orchestrator/owner/status.ts'
import { actionsIn, liveSignatures } from './action-state.ts'
import { outflowCharts } from './chart.ts'
import { type Child, h } from './dom.ts'
import { asAction } from './listing.ts'
import { type Model, staleness } from './model.ts'
import { aside, badge, card, facts, notice, prose, rowLinks, table, unproven } from './parts.ts'
import { payloadOf } from './row.ts'
import { safeCard } from './safe.ts'
import { standing } from './standing.ts'
import { percent, records, shorten, units } from './values.ts'

const RECENT = 6
/** The share of a cap, in percent, from which its gauge warns. */
const NEARLY_SPENT = 80
/** What each kind of grant adds to its spender's name. */
const GRANTS = {
  token: '',
  permit2: ' (through Permit2)',
  operator: ' (as operator)',
  delegation: ' (as a loan against the wallet)',
  authorization: " (from the wallet's positions)",
}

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
function permitted(model: Model): Child[][] {
  const { names } = model.trail
  return liveSignatures(model)
    .flatMap(({ signature }) => records(payloadOf(signature?.row).uses))
    .filter(({ kind }) => kind === 'permit' || kind === 'permit2-allowance')
    .map(({ party, token, amount }) => [
      `${shorten(names.nameOf(party))} (signed, not yet used)`,
      shorten(names.show(token, amount)),
    ])
}

function positions(model: Model, { positions: held, loans, debt }: Status): Child {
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
    unproven(model),
    debt && gauge(debt),
    table(['Loan', 'Health'], healths),
    table(['Position', 'Size'], rows),
  )
}

function limits(model: Model, status: Status): Child {
  const { budgets, caps, allowances, balances, flagged, scan } = status
  const granted = allowances.map(({ spender, via, amount, token, isOverCap }) => [
    `${shorten(spender)}${GRANTS[via]}`,
    [
      amount.endsWith(token) ? amount : `${amount} ${shorten(token)}`,
      isOverCap && [' ', badge('over cap', 'bad')],
    ],
  ])
  return [
    card(
      'Budgets',
      unproven(model),
      budgets.length > 0 ? budgets.map((budget) => gauge(budget)) : aside('No budget is in force.'),
    ),
    positions(model, status),
    card(
      'Allowances',
      unproven(model),
      caps.map((cap) => gauge(cap, `; ${cap.perSpender} for each spender`)),
      table(['Spender', 'May draw'], [...granted, ...permitted(model)]) ?? aside('None was found.'),
      flagged.map(({ spender, reason }) => notice('bad', `${shorten(spender)} is flagged:`, reason)),
      scan && aside(`Not searched: ${scan.notScanned}.`),
    ),
    card(
      'Balances',
      unproven(model),
      facts(Object.fromEntries(balances.map(({ asset, amount }) => [asset, amount]))),
    ),
  ]
}

/** The first view. */
export function overview(model: Model): Child {
  const { trail } = model
  const status = model.facts?.status
  const recent = trail.actions.all.slice(-RECENT).reverse()
  const held = model.isComplete ? actionsIn(model, 'held').length : 0
  // A Safe is read last, so its module's problem leaves all the figures whole.
  const hasLimits = status && (!status.problem || status.safe)
  return [
    h(
      'div',
      'stack',
      held > 0 &&
        notice(
          'wait',
          `${count(held, 'action waits', 'actions wait')} for approval.`,
          h('a', { href: '#/pending' }, 'Review'),
        ),
    ),
    standing(model),
    h(
      'div',
      'stack',
      status?.warnings.map((warning) => notice('wait', 'Warning:', prose(shorten(warning)))),
    ),
    h(
      'div',
      hasLimits ? 'columns' : '',
      h(
        'div',
        'stack',
        card(
          'Latest actions',
          rowLinks(recent, (action) => asAction(model, action), 'No action has been proposed.'),
        ),
        card('Outflow over time', model.isComplete ? outflowCharts(trail) : aside('Reading the trail…')),
      ),
      hasLimits &&
        h(
          'div',
          staleness(model) ? 'stack outdated' : 'stack',
          status.safe && safeCard(model, status.safe),
          limits(model, status),
        ),
    ),
  ]
}
