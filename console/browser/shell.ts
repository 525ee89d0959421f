import { alarms } from './alarms.ts'
import { type Child, h, patch } from './dom.ts'
import { findingCount, findings } from './findings.ts'
import { identityOf, isSnapshot, type Model, staleness } from './model.ts'
import { overview } from './overview.ts'
import { badge, button, prose } from './parts.ts'
import { pending, pendingCount } from './pending.ts'
import { isFrozen } from './standing.ts'
import { createTimeline, type Selection } from './timeline.ts'
import { clock, shorten } from './values.ts'

type View = { name: string; draw?(model: Model): Child; count?(model: Model): number }

const OVERVIEW: View = { name: 'Overview', draw: overview }
const TIMELINE: View = { name: 'Timeline' }
const VIEWS: View[] = [
  OVERVIEW,
  TIMELINE,
  { name: 'Pending', draw: pending, count: pendingCount },
  { name: 'Findings', draw: findings, count: findingCount },
]
/** The least time between two drawings that data brings about. */
const REDRAW_MS = 150

/** `#/VIEW`, `#/timeline/ENTRY` or `#/action/ID`. */
function routeOf(hash: string): { view: View; selection?: Selection } {
  const [, name, rest = ''] = hash.split('/')
  const id = new URLSearchParams(`id=${rest}`).get('id') ?? ''
  if (name === 'action') return { view: TIMELINE, selection: { id } }
  const view = VIEWS.find((one) => one.name.toLowerCase() === name) ?? OVERVIEW
  return { view, selection: /^\d+$/.test(rest) ? { index: Number(rest) } : undefined }
}

/** "live" is said only while the server and its node both answer. */
function linkBadge(model: Model): HTMLElement {
  const stale = staleness(model)
  if (stale) return badge('stale', stale === 'all' ? 'bad' : 'wait')
  if (!model.isComplete || !model.facts) return badge('loading', 'plain')
  if (isSnapshot(model)) return badge('snapshot', 'plain')
  return model.facts.status?.block ? badge('live', 'good') : badge('no node', 'wait')
}

function header(model: Model, current: View): Child {
  const { wallet, name } = identityOf(model)
  const tabs = VIEWS.map((view) => {
    const number = model.isComplete ? (view.count?.(model) ?? 0) : 0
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
      linkBadge(model),
      isFrozen(model)
        ? badge('frozen', 'bad')
        : model.mayDecide && button('Freeze…', 'freeze', undefined, 'mild small'),
    ),
  ]
}

function provenance({ facts, isExport }: Model): Child {
  if (!facts) return ''
  if (facts.file) return `Showing ${facts.file}. The chain was not consulted.`
  const when = `${clock(Date.parse(facts.readAt))} UTC`
  const block = facts.status?.block
  if (isExport)
    return prose(
      `Exported at ${when}${block ? `, block ${block}` : ''}. Only the hashes are checked here. The figures from the chain, the anchors and where the trail ends are the exporter's word. \`interlock audit verify\` asks the chain itself.`,
    )
  return block
    ? `Chain facts were read at block ${block}, ${when}.`
    : `The chain could not be read at ${when}.`
}

/** The page's frame. `changed` draws it again soon, and `fail` is called if the data cannot be drawn. */
export function createShell(model: Model, fail: () => void): { elements: HTMLElement[]; changed(): void } {
  const timeline = createTimeline(model)
  const [top, source, body] = [h('header'), h('p', 'quiet source'), h('div', 'stack')]
  const alerts = h('div', { class: 'stack', role: 'alert' })
  const main = h('main', {}, alerts, source, body, timeline.element)
  let isDue = false

  function draw(): void {
    try {
      drawAll()
    } catch {
      fail()
    }
  }

  function drawAll(): void {
    const { view, selection } = routeOf(location.hash)
    const hadFocus = top.contains(document.activeElement)
    document.title = `${view.name} · Interlock`
    patch(top, header(model, view))
    if (hadFocus && !top.contains(document.activeElement))
      top.querySelector<HTMLElement>('[aria-current]')?.focus()
    patch(
      source,
      h('span', {}, provenance(model)),
      !model.isExport && h('a', { href: '#token=' }, 'Forget the token'),
    )
    patch(alerts, alarms(model))
    patch(body, view.draw?.(model))
    timeline.element.hidden = view.draw !== undefined
    if (!view.draw) timeline.draw(selection)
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
  // A tab that comes back must not show for a moment what it knew when it left.
  document.addEventListener('visibilitychange', draw)
  addEventListener('keydown', (event) => {
    if (
      event.key !== '/' ||
      event.ctrlKey ||
      event.metaKey ||
      (event.target as Element).closest('input, dialog')
    )
      return
    event.preventDefault()
    location.hash = '#/timeline'
    draw()
    timeline.focusSearch()
  })
  draw()
  return { elements: [top, main], changed }
}
