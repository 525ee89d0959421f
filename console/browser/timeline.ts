import { count } from '../../orchestrator/base/text.ts'
import { detail, trustOf } from './detail.ts'
import { breathe, h, patch } from './dom.ts'
import { createFilter } from './filter.ts'
import type { Model } from './model.ts'
import { aside, hrefOf, rowContent } from './parts.ts'
import type { Row } from './trail.ts'
import { createVirtualList } from './virtual-list.ts'

const STATUSES = ['executed', 'signed', 'allowed', 'blocked', 'held', 'unknown', 'failed', 'partial']
const MAX_TYPES = 50

/** The timeline. It keeps its elements, so its filter and scroll position outlive an update. */
export type Timeline = { element: HTMLElement; draw(selected: number | undefined): void; focusSearch(): void }

/** Every entry, newest first, with the selected one beside the list. */
export function createTimeline(model: Model): Timeline {
  const { rows, byType } = model.trail
  const search = h('input', {
    type: 'search',
    placeholder: 'Search',
    'aria-label': 'Search',
    maxlength: 200,
  })
  const types = h('optgroup', { label: 'Entries by type' })
  const statuses = STATUSES.map((status) => h('option', { value: `status:${status}` }, status))
  const kind = h(
    'select',
    { 'aria-label': 'Show' },
    h('option', { value: '' }, 'All entries'),
    h('option', { value: 'trouble' }, 'Refusals and alerts'),
    h('optgroup', { label: 'Decisions by status' }, statuses),
    types,
  )
  const tally = h('p', { class: 'quiet tally', role: 'status' })
  const pane = h('article', { class: 'card detail', tabindex: -1, 'aria-label': 'Entry' })
  let filter = createFilter(rows, { words: '', kind: '' })
  let selected: Row | undefined
  let isSearching = false

  const rowAt = (position: number): Row | undefined => filter.matches[filter.matches.length - 1 - position]
  const positionOf = (row: Row | undefined): number => {
    const found = row ? filter.matches.lastIndexOf(row) : -1
    return found < 0 ? -1 : filter.matches.length - 1 - found
  }
  const list = createVirtualList('Entries, newest first', (position) => {
    const row = rowAt(position) as Row
    const isEdge = row.index + 1 === model.anchoring.reach
    const marks = `row ${trustOf(model, row)}${row.fault ? ' broken' : ''}${isEdge ? ' edge' : ''}`
    return { id: `entry-${row.index}`, class: marks, isSelected: row === selected, content: rowContent(row) }
  })
  const key = h(
    'p',
    'quiet key',
    h('i', 'good'),
    'anchored',
    h('i', 'plain'),
    'not anchored',
    h('i', 'bad'),
    'from the break on',
  )
  const browse = h(
    'div',
    'card browse',
    h('div', 'filters', search, kind),
    list.element,
    h('div', 'under', tally, key),
  )
  const element = h('div', 'timeline', browse, pane)

  function drawList(): void {
    const before = filter.matches.length
    const isDone = filter.advance()
    list.draw(filter.matches.length, filter.matches.length - before)
    const shown = `${filter.matches.length.toLocaleString('en-US')} of ${count(rows.length, 'entry', 'entries')}`
    patch(tally, isDone && model.isComplete ? shown : 'Searching…')
    if (isDone || isSearching) return
    isSearching = true
    void breathe().then(() => {
      isSearching = false
      drawList()
    })
  }

  function draw(index: number | undefined): void {
    const earlier = selected
    selected = index === undefined ? undefined : rows[index]
    element.classList.toggle('open', selected !== undefined)
    patch(
      types,
      [...byType.keys()].slice(0, MAX_TYPES).map((type) => h('option', { value: `type:${type}` }, type)),
    )
    const back = h('a', { class: 'back', href: '#/timeline' }, '← All entries')
    patch(
      pane,
      selected
        ? [back, detail(model, selected)]
        : aside('Choose an entry. ↑ and ↓ move, Enter goes to the entry, / searches.'),
    )
    drawList()
    if (selected === earlier) return
    pane.scrollTop = 0
    const position = positionOf(selected ?? earlier)
    if (position >= 0) list.reveal(position)
    // On a narrow screen the entry takes the list's place.
    if (list.element.clientHeight === 0) pane.focus()
    else if (!selected) list.element.focus()
  }

  function refilter(): void {
    filter = createFilter(rows, { words: search.value, kind: kind.value })
    list.element.scrollTop = 0
    drawList()
  }

  function move(event: KeyboardEvent): void {
    if (event.key === 'Enter' && selected) pane.focus()
    const page = list.pageSize()
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      Home: -Infinity,
      End: Infinity,
    }
    const step = steps[event.key]
    const row = step && rowAt(Math.max(0, Math.min(filter.matches.length - 1, positionOf(selected) + step)))
    if (!row) return
    event.preventDefault()
    history.replaceState(null, '', hrefOf(row))
    draw(row.index)
  }

  search.addEventListener('input', refilter)
  kind.addEventListener('change', refilter)
  list.element.addEventListener('keydown', move)
  list.element.addEventListener('click', ({ target }) => {
    const row = rows[Number((target as Element).closest('.row')?.id.slice('entry-'.length))]
    if (row) location.hash = hrefOf(row)
  })
  pane.addEventListener('keydown', ({ key }) => {
    if (key !== 'Escape') return
    if (list.element.clientHeight > 0) list.element.focus()
    else location.hash = '#/timeline'
  })
  return { element, draw, focusSearch: () => search.focus() }
}
