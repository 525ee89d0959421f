import { type Child, h, patch } from './dom.ts'
import { findingCount, findings } from './findings.ts'
import { identityOf, type Model } from './model.ts'
import { overview } from './overview.ts'
import { badge } from './parts.ts'
import { pending, pendingCount } from './pending.ts'
import { alarms } from './standing.ts'
import { createTimeline } from './timeline.ts'
import { clock, shorten } from './values.ts'

type View = { name: string; draw?(model: Model): Child; count?(model: Model): number }

const OVERVIEW: View = { name: 'Overview', draw: overview }
const VIEWS: View[] = [
  OVERVIEW,
  { name: 'Timeline' },
  { name: 'Pending', draw: pending, count: pendingCount },
  { name: 'Findings', draw: findings, count: findingCount },
]
const LINKS = { loading: 'plain', live: 'good', lost: 'wait', snapshot: 'plain' } as const
/** The least time between two drawings that data brings about. */
const REDRAW_MS = 150

function header(model: Model, current: View): Child {
  const { wallet, name } = identityOf(model)
  const tabs = VIEWS.map((view) => {
    const number = view.count?.(model) ?? 0
    const attributes = { href: `#/${view.name.toLowerCase()}`, 'aria-current': view === current && 'page' }
    return h(
      'a',
      attributes,
      view.name,
      number > 0 && [' ', badge(number, view.draw === findings ? 'bad' : 'wait')],
    )
  })
  return [
    h('h1', {}, 'Interlock'),
    h('nav', { 'aria-label': 'Views' }, tabs),
    h('p', 'identity', h('code', { title: wallet }, shorten(wallet)), h('span', {}, name)),
    h(
      'p',
      'state',
      model.facts?.status?.freeze && badge('frozen', 'bad'),
      badge(model.link === 'lost' ? 'offline' : model.link, LINKS[model.link]),
    ),
  ]
}

function provenance({ facts }: Model): string {
  if (!facts) return ''
  if (facts.file) return `Showing ${facts.file}. The chain was not consulted.`
  const when = `${clock(Date.parse(facts.readAt))} UTC`
  const block = facts.status?.block
  return block
    ? `Chain facts were read at block ${block}, ${when}.`
    : `The chain could not be read at ${when}.`
}

/** The page's frame. `changed` draws it again soon. */
export function createShell(model: Model): { elements: HTMLElement[]; changed(): void } {
  const timeline = createTimeline(model)
  const [top, source, body] = [h('header'), h('p', 'quiet source'), h('div', 'stack')]
  const alerts = h('div', { class: 'stack', role: 'alert' })
  const main = h('main', {}, source, alerts, body, timeline.element)
  let isDue = false

  function draw(): void {
    const [, name, index = ''] = location.hash.split('/')
    const view = VIEWS.find((one) => one.name.toLowerCase() === name) ?? OVERVIEW
    const hadFocus = top.contains(document.activeElement)
    document.title = `${view.name} · Interlock`
    patch(top, header(model, view))
    if (hadFocus && !top.contains(document.activeElement))
      top.querySelector<HTMLElement>('[aria-current]')?.focus()
    patch(source, provenance(model))
    patch(alerts, alarms(model))
    patch(body, view.draw?.(model))
    timeline.element.hidden = view.draw !== undefined
    if (!view.draw) timeline.draw(/^\d+$/.test(index) ? Number(index) : undefined)
  }

  function changed(): void {
    if (isDue) return
    isDue = true
    setTimeout(() => {
      isDue = false
      draw()
    }, REDRAW_MS)
  }

  addEventListener('hashchange', draw)
  addEventListener('resize', changed)
  addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement)
      return
    event.preventDefault()
    location.hash = '#/timeline'
    draw()
    timeline.focusSearch()
  })
  draw()
  return { elements: [top, main], changed }
}
