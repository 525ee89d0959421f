import { count } from '../../orchestrator/base/text.ts'
import { compareAnchors } from './anchoring.ts'
import { breathe } from './dom.ts'
import { absorb } from './feed.ts'
import type { Model } from './model.ts'
import { fields } from './values.ts'

/** Whether this page is a one-file export, even one whose markup was edited. */
export function isExportFile(): boolean {
  return document.querySelector('script[type="application/json"]') !== null || location.protocol === 'file:'
}

function dataOf<Data>(element: Element | null): Data {
  return JSON.parse(element?.textContent ?? '')
}

/** An export says twice where its trail ends: by the head that its facts were read at, and by a count at its end. */
function findCut({ trail: { rows, byHash }, facts }: Model, end: unknown): string | undefined {
  const { entries = 0, head = '' } = facts?.status?.audit ?? {}
  const promised = Math.max(entries, Number(fields(end).entries))
  if (!(rows.length >= promised))
    return `it was made with ${count(promised, 'entry', 'entries')}, and holds ${rows.length.toLocaleString('en-US')}`
  return byHash.has(head) ? undefined : 'it lacks the entry that was the newest when it was made'
}

/** Reads the data of a one-file export. It throws if the file is damaged. */
export async function readExport(model: Model, changed: () => void): Promise<void> {
  // The browser drops a style sheet that no longer matches its hash.
  if (document.styleSheets.length === 0) throw new SyntaxError('the style sheet was edited')
  const end = dataOf(document.getElementById('end'))
  model.facts = dataOf(document.getElementById('facts'))
  if (!model.facts?.status) throw new SyntaxError('the facts are missing')
  for (const page of document.querySelectorAll('script.lines')) {
    await absorb(model, dataOf(page))
    page.remove()
    changed()
    await breathe()
  }
  const anchoring = compareAnchors(model.trail, model.facts)
  Object.assign(model, { isComplete: true, anchoring, cut: findCut(model, end) })
  changed()
}
