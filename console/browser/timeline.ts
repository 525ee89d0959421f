import { count } from '../../orchestrator/base/text.ts'
import { actionPage } from './action-page.ts'
import { STATES } from './action-state.ts'
import { detail, trustOf } from './detail.ts'
import { breathe, h, patch } from './dom.ts'
import { createFilter, type Filter } from './filter.ts'
import type { Model } from './model.ts'
import { aside, rowContent } from './parts.ts'
import { pendingCount } from './pending.ts'
import type { Row } from './row.ts'
import { createVirtualList } from './virtual-list.ts'

const MAX_TYPES = 50

/** An entry by its place, or an action by its id. */
export type Selection = { index: number } | { id: string }

/** The timeline. It keeps its elements, so its filter and scroll position outlive an update. */
export type Timeline = {
  element: HTMLElement
  draw(selection: Selection | undefined): void
  focusSearch(): void
}

/** Every action and event, or every entry, newest first, with the selected one beside the list. */
export function createTimeline(model: Model): Timeline {
  const { rows, byType, byId, actions } = model.trail
  const search = h('input', {
    type: 'search',
    placeholder: 'Address, name, 90 USDC, #27',
    'aria-label': 'Search',
    maxlength: 200,
  })
  const types = h('optgroup', { label: 'Entries by type' })
  const statuses = STATES.map((status) => h('option', { value: `status:${status}` }, status))
  const kind = h(
    'select',
    { 'aria-label': 'Show' },
    h('option', { value: '' }, 'Everything'),
    h('option', { value: 'entries' }, 'Entry by entry'),
    h('option', { value: 'trouble' }, 'Refusals and alerts'),
    h('optgroup', { label: 'Actions by state' }, statuses),
    types,
  )
  const tally = h('p', { class: 'quiet tally', role: 'status' })
  const pane = h('article', { class: 'card detail', tabindex: -1, 'aria-label': 'Entry' })
  const newFilter = (): Filter => createFilter(model, { words: search.value, kind: kind.value })
  let filter = newFilter()
  /** The same search over the trail as it now stands. It takes the other's place when it is done. */
  let again: Filter | undefined
  let searchedAt = ''
  let selected: Row | undefined
  let chosen: string | undefined
  let isSearching = false

  /** Changes whenever an action's state may have. */
  const standing = (): string => `${rows.length} ${pendingCount(model)}`
  const rowAt = (position: number): Row | undefined => filter.matches[filter.matches.length - 1 - position]
  const positionOf = (row: Row | undefined): number => {
    const found = row ? filter.matches.lastIndexOf(row) : -1
    return found < 0 ? -1 : filter.matches.length - 1 - found
  }
  const list = createVirtualList('Entries, newest first', (position) => {
    const row = rowAt(position) as Row
    const isEdge = row.index + 1 === model.anchoring.reach
    const newest = (filter.isFolded && !row.fault && byId.get(row.id)?.at(-1)) || row
    const marks = `row ${trustOf(model, newest)}${row.fault ? ' broken' : ''}${isEdge ? ' edge' : ''}`
    const content = rowContent(filter.itemOf(row))
    return { id: `entry-${row.index}`, class: marks, isSelected: row === selected, content }
  })
  const key = h(
    'p',
    'quiet key',
    h('i', 'good'),
    'anchored',
    h('i', 'plain'),
    'not anchored',
    h('i', 'bad'),
    'unsound',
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
    if (filter.isFickle && !again && standing() !== searchedAt)
      [again, searchedAt] = [newFilter(), standing()]
    if (again?.advance()) [filter, again] = [again, undefined]
    const isDone = filter.advance()
    const { length } = filter.matches
    list.draw(length, length - before)
    const found = filter.isFolded ? `${count(length, 'row')} from` : `${length.toLocaleString('en-US')} of`
    patch(
      tally,
      isDone && model.isComplete ? `${found} ${count(rows.length, 'entry', 'entries')}` : 'Searching…',
    )
    if ((isDone && !again) || isSearching) return
    isSearching = true
    void breathe().then(() => {
      isSearching = false
      drawList()
    })
  }

  function draw(selection: Selection | undefined): void {
    const [earlier, chosenBefore] = [selected, chosen]
    const id = selection && 'id' in selection ? selection.id : undefined
    const entry = selection && 'index' in selection ? rows[selection.index] : undefined
    const page = id === undefined ? entry && detail(model, entry) : actionPage(model, id)
    selected = entry ?? actions.byId.get(id ?? '')?.first
    chosen = page ? JSON.stringify(selection) : undefined
    element.classList.toggle('open', chosen !== undefined)
    patch(
      types,
      [...byType.keys()].slice(0, MAX_TYPES).map((type) => h('option', { value: `type:${type}` }, type)),
    )
    const back = h('a', { class: 'back', href: '#/timeline' }, '← Timeline')
    patch(pane, page ? [back, page] : aside('Choose a row. ↑ and ↓ move, Enter goes to it, / searches.'))
    drawList()
    if (chosen === chosenBefore) return
    pane.scrollTop = 0
    const position = positionOf(selected ?? earlier)
    if (position >= 0) list.reveal(position)
    // On a narrow screen the entry takes the list's place.
    if (list.element.clientHeight === 0) pane.focus({ preventScroll: true })
    else if (!chosen) list.element.focus()
  }

  function refilter(): void {
    filter = newFilter()
    again = undefined
    searchedAt = standing()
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
    const { href } = filter.itemOf(row)
    history.replaceState(null, '', href)
    draw(href.startsWith('#/action/') ? { id: row.id } : { index: row.index })
  }

  search.addEventListener('input', refilter)
  kind.addEventListener('change', refilter)
  list.element.addEventListener('keydown', move)
  list.element.addEventListener('click', ({ target }) => {
    const row = rows[Number((target as Element).closest('.row')?.id.slice('entry-'.length))]
    if (row) location.hash = filter.itemOf(row).href
  })
  pane.addEventListener('keydown', ({ key }) => {
    if (key !== 'Escape') return
    if (list.element.clientHeight > 0) list.element.focus()
    else location.hash = '#/timeline'
  })
  return { element, draw, focusSearch: () => search.focus() }
}
