import { max } from '../../orchestrator/base/math.ts'
import { type Child, h } from './dom.ts'
import type { Flow, Series } from './outflow.ts'
import { aside, table } from './parts.ts'
import type { Trail } from './trail.ts'
import { clock, percent, shorten } from './values.ts'
import type { Vocabulary } from './vocabulary.ts'

const MAX_BARS = 30
const MIN_BARS = 12
const MAX_ASSETS = 12
const MINUTE = 60_000
const DAY = 1_440 * MINUTE
const STEPS: [number, string][] = [
  [1_000, 'second'],
  [10_000, '10 seconds'],
  [MINUTE, 'minute'],
  [10 * MINUTE, '10 minutes'],
  [60 * MINUTE, 'hour'],
  [360 * MINUTE, '6 hours'],
  [DAY, 'day'],
  [7 * DAY, 'week'],
]
const LABELS: Record<Series, string> = {
  authorized: 'Authorized',
  actual: 'Actual',
  outside: 'Of that, drawn or bypassed',
}
const SERIES = Object.keys(LABELS) as Series[]

type Totals = Record<Series, bigint>
type Axis = { start: number; step: number; unit: string; bars: number }

function axisOf(all: Flow[][]): Axis {
  let [first, last] = [Infinity, -Infinity]
  for (const flows of all)
    for (const { time } of flows) {
      first = Math.min(first, time)
      last = Math.max(last, time)
    }
  const least = (last - first) / (MAX_BARS - 1)
  const days = Math.ceil(least / DAY)
  const [step, unit] = STEPS.find(([length]) => length >= least) ?? [days * DAY, `${days} days`]
  const end = Math.floor(last / step) + 1
  const bars = Math.max(MIN_BARS, end - Math.floor(first / step))
  return { start: (end - bars) * step, step, unit, bars }
}

function chartOf(
  names: Vocabulary,
  token: string,
  flows: Flow[],
  { start, step, unit, bars }: Axis,
): HTMLElement {
  const zero = (): Totals => ({ authorized: 0n, actual: 0n, outside: 0n })
  const [total, buckets] = [zero(), Array.from({ length: bars }, zero)]
  for (const { time, series, amount } of flows) {
    const bucket = buckets[Math.floor((time - start) / step)] as Totals
    bucket[series] += amount
    if (series === 'outside') bucket.actual += amount
  }
  for (const bucket of buckets) for (const series of SERIES) total[series] += bucket[series]
  const top = max(0n, ...buckets.flatMap(({ authorized, actual }) => [authorized, actual]))
  const show = (amount: bigint): string => shorten(names.show(token, String(amount)))
  const when = (index: number): string =>
    clock(start + index * step).slice(0, step >= DAY ? 10 : step >= MINUTE ? 16 : 19)
  const bar = (series: Series, amount: bigint): Child =>
    amount > 0n && h('span', { class: series, style: `height:${percent(amount, top)}%` })
  const columns = buckets.map((bucket, index) =>
    h(
      'div',
      {
        title: `${when(index)}: ${SERIES.map((series) => `${LABELS[series]} ${show(bucket[series])}`).join(', ')}`,
      },
      h('div', 'bars', bar('authorized', bucket.authorized)),
      h('div', 'bars', bar('outside', bucket.outside), bar('actual', bucket.actual - bucket.outside)),
    ),
  )
  const legend = SERIES.filter((series) => series !== 'outside' || total.outside > 0n).map((series) =>
    h('span', {}, h('i', series), `${LABELS[series]} `, h('b', {}, show(total[series]))),
  )
  const figures = buckets.flatMap((bucket, index) =>
    SERIES.some((series) => bucket[series] > 0n)
      ? [[when(index), ...SERIES.map((series) => show(bucket[series]))]]
      : [],
  )
  return h(
    'figure',
    {},
    h('figcaption', {}, h('h3', {}, shorten(names.nameOf(token))), legend),
    h(
      'div',
      { 'aria-hidden': 'true' },
      h(
        'div',
        'scale',
        h('span', {}, show(top)),
        h('span', {}, `one bar is ${/^\d/.test(unit) ? unit : `1 ${unit}`}`),
      ),
      h('div', 'plot', columns),
      h('div', 'scale', h('span', {}, when(0)), h('span', {}, `${when(bars - 1)} UTC`)),
    ),
    h('details', {}, h('summary', {}, 'Figures'), table(['From', ...Object.values(LABELS)], figures)),
  )
}

/** A chart for each asset, on one time axis that spans the trail. */
export function outflowCharts({ outflow, names }: Trail): Child {
  const assets = [...outflow.byToken].sort(([, a], [, b]) => b.length - a.length)
  if (assets.length === 0) return aside('Nothing has left the wallet.')
  const axis = axisOf(assets.map(([, flows]) => flows))
  return [
    assets.slice(0, MAX_ASSETS).map(([token, flows]) => chartOf(names, token, flows, axis)),
    assets.length > MAX_ASSETS && aside(`The ${MAX_ASSETS} busiest of ${assets.length} assets.`),
  ]
}
