import { h } from '../dom.ts'
import type { Model } from '../model.ts'
import { askToApprove } from './approve.ts'
import { type Line, openSheet } from './sheet.ts'
import { askToFreeze, askToReject } from './stop.ts'

const VERBS = new Map([
  ['approve', askToApprove],
  ['reject', askToReject],
  ['freeze', askToFreeze],
])

/**
 * Answers the buttons that approve, reject and freeze. Each opens a dialog, which the page's updates leave alone, so
 * that what a person confirms cannot change under their finger.
 */
export function createControls(
  host: HTMLElement,
  model: Model,
): { element: HTMLDialogElement; use(line: Line): void } {
  const element = h('dialog', { 'aria-labelledby': 'sheet-title' })
  let current: Line | undefined
  host.addEventListener('click', ({ target }) => {
    const { do: verb = '', id = '' } = (target as Element).closest<HTMLElement>('[data-do]')?.dataset ?? {}
    const open = VERBS.get(verb)
    if (open && current) open(openSheet(element, model, current), id)
  })
  return {
    element,
    use(line) {
      current = line
    },
  }
}
