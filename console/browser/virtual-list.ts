import { type Child, h, patch } from './dom.ts'

/** Browsers cap an element's height. Past this, a pixel of the scrollbar stands for more than one of the list. */
const MAX_HEIGHT = 8_000_000
const OVERSCAN = 4

/** A list box that draws only the rows in sight. */
export type VirtualList = {
  element: HTMLElement
  /** `prepended` rows are new at the top; a reader who has scrolled down keeps their place. */
  draw(length: number, prepended?: number): void
  reveal(position: number): void
  /** How many rows are in sight. */
  pageSize(): number
}

/** `describe` gives the row at a position. Rows are as high as the style sheet's `--row`. */
export function createVirtualList(
  label: string,
  describe: (position: number) => { id: string; class: string; isSelected: boolean; content: Child },
): VirtualList {
  const canvas = h('div', { class: 'canvas', role: 'presentation' })
  const element = h('div', { class: 'list', role: 'listbox', tabindex: 0, 'aria-label': label }, canvas)
  let length = 0
  const rowHeight = (): number => Number.parseFloat(getComputedStyle(element).getPropertyValue('--row'))
  const stretch = (): number => {
    const full = length * rowHeight()
    return full <= MAX_HEIGHT ? 1 : (full - element.clientHeight) / (MAX_HEIGHT - element.clientHeight)
  }

  function draw(nextLength = length, prepended = 0): void {
    if (element.clientHeight === 0) return
    const height = rowHeight()
    length = nextLength
    canvas.style.height = `${Math.min(length * height, MAX_HEIGHT)}px`
    if (prepended > 0 && element.scrollTop > 0) element.scrollTop += (prepended * height) / stretch()
    const offset = element.scrollTop * stretch()
    const first = Math.max(0, Math.floor(offset / height) - OVERSCAN)
    const end = Math.min(length, Math.ceil((offset + element.clientHeight) / height) + OVERSCAN)
    const rows: HTMLElement[] = []
    element.removeAttribute('aria-activedescendant')
    for (let position = first; position < end; position++) {
      const { content, isSelected, ...attributes } = describe(position)
      const style = `top:${element.scrollTop + position * height - offset}px`
      const place = {
        'aria-posinset': position + 1,
        'aria-setsize': length,
        'aria-selected': String(isSelected),
      }
      rows.push(h('div', { ...attributes, ...place, role: 'option', style }, content))
      if (isSelected) element.setAttribute('aria-activedescendant', attributes.id)
    }
    patch(canvas, rows)
  }

  element.addEventListener('scroll', () => draw())
  return {
    element,
    draw,
    pageSize: () => Math.max(1, Math.floor(element.clientHeight / rowHeight())),
    reveal(position) {
      const top = position * rowHeight()
      const earliest = top + rowHeight() - element.clientHeight
      element.scrollTop = Math.min(top, Math.max(earliest, element.scrollTop * stretch())) / stretch()
      draw()
    },
  }
}
