import './no-eval.ts'
import { createControls } from './decide/controls.ts'
import { isExportFile, readExport } from './export-file.ts'
import { createFeed } from './feed.ts'
import { createModel, type Model } from './model.ts'
import { connect } from './server.ts'
import { createShell } from './shell.ts'
import { obtainToken, takeTokenFromAddress } from './token.ts'

/** Carries the start of a replaced trail over a reload. */
const FORMER_KEY = 'interlock-former-trail'

async function followServer(host: HTMLElement, model: Model, fail: () => void): Promise<void> {
  takeTokenFromAddress()
  addEventListener('hashchange', () => takeTokenFromAddress() && location.reload())
  model.formerStart = sessionStorage.getItem(FORMER_KEY) ?? undefined
  sessionStorage.removeItem(FORMER_KEY)
  const { elements, changed } = createShell(model, fail)
  const feed = createFeed(model, changed)
  const controls = createControls(host, model)
  // Silence brings no event, and holds expire with none.
  setInterval(changed, 1_000)
  for (let refusal: 'unknown' | 'forbidden' | undefined; ; ) {
    const ask = connect(await obtainToken(host, refusal))
    host.replaceChildren(...elements, controls.element)
    controls.use({ ask, refresh: () => feed.refresh(ask) })
    const ending = await feed.follow(ask)
    controls.element.close()
    if (ending === 'replaced') break
    refusal = ending
  }
  sessionStorage.setItem(FORMER_KEY, model.trail.byHash.keys().next().value ?? '')
  location.reload()
}

async function start(host: HTMLElement, fail: () => void): Promise<void> {
  const model = createModel(isExportFile())
  if (!model.isExport) return followServer(host, model, fail)
  const { elements, changed } = createShell(model, fail)
  host.replaceChildren(...elements)
  await readExport(model, changed)
}

const host = document.getElementById('app') as HTMLElement
const damaged = document.getElementById('damaged') as HTMLElement

/** Half a page could mislead, so the page's own word of damage takes the place of all of it. */
function showDamage(): void {
  damaged.hidden = false
  host.replaceChildren(damaged)
}

// The script comes before an export's data, which may take seconds to load.
damaged.hidden = true
addEventListener('DOMContentLoaded', () => start(host, showDamage).catch(showDamage))
