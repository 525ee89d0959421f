import { follow, readEmbedded } from './feed.ts'
import type { Model } from './model.ts'
import { createShell } from './shell.ts'
import { obtainToken, takeTokenFromAddress } from './token.ts'
import { createTrail } from './trail.ts'

async function start(host: HTMLElement, embedded: Element | null): Promise<void> {
  if (!embedded) {
    takeTokenFromAddress()
    addEventListener('hashchange', () => takeTokenFromAddress() && location.reload())
  }
  const model: Model = {
    trail: createTrail(),
    cursor: -1,
    link: 'loading',
    isComplete: false,
    anchoring: { problems: [], notes: [] },
  }
  const { elements, changed } = createShell(model)
  if (embedded) {
    host.replaceChildren(...elements)
    return readEmbedded(model, embedded, changed)
  }
  for (let wasRefused = false; ; wasRefused = true) {
    const token = await obtainToken(host, wasRefused)
    host.replaceChildren(...elements)
    await follow(model, token, changed)
  }
}

void start(document.getElementById('app') as HTMLElement, document.getElementById('facts'))
