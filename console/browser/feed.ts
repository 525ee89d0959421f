import type { ChainFacts, TrailPage } from '../../orchestrator/servers/console/source.ts'
import { compareAnchors } from './anchoring.ts'
import { breathe, SLICE_MS } from './dom.ts'
import type { Model } from './model.ts'

const POLL_MS = 1_000

async function absorb({ trail }: Model, lines: TrailPage['lines']): Promise<void> {
  let until = performance.now() + SLICE_MS
  for (const line of lines) {
    trail.add(line)
    if (performance.now() < until) continue
    await breathe()
    until = performance.now() + SLICE_MS
  }
}

/** Reads the data of a one-file export. */
export async function readEmbedded(model: Model, facts: Element, changed: () => void): Promise<void> {
  model.facts = JSON.parse(facts.textContent)
  for (const page of document.querySelectorAll('script.lines')) {
    await absorb(model, JSON.parse(page.textContent))
    page.remove()
    changed()
    await breathe()
  }
  Object.assign(model, {
    link: 'snapshot',
    isComplete: true,
    anchoring: compareAnchors(model.trail, model.facts),
  })
  changed()
}

/** Polls the server. It returns only if the token is refused. */
export async function follow(model: Model, token: string, changed: () => void): Promise<void> {
  let isRefused = false
  const failing = new Set<unknown>()

  async function get<Answer>(path: string): Promise<Answer> {
    const headers = { authorization: `Bearer ${token}` }
    const response = await fetch(`console/${path}`, { headers, cache: 'no-store', redirect: 'error' })
    isRefused ||= response.status === 401
    if (!response.ok) throw new Error(`the server answered ${response.status}`)
    return response.json()
  }

  async function pullTrail(): Promise<void> {
    // An anchor read later than the trail could be of an entry that has yet to arrive.
    const { facts } = model
    for (let hasMore = true; hasMore; changed()) {
      const page = await get<TrailPage>(`trail?after=${model.cursor}`)
      await absorb(model, page.lines)
      model.cursor = page.last
      hasMore = page.hasMore
    }
    Object.assign(model, { isComplete: true, anchoring: compareAnchors(model.trail, facts) })
  }

  async function pullFacts(): Promise<void> {
    model.facts = await get<ChainFacts>('facts')
  }

  async function poll(pull: () => Promise<void>): Promise<void> {
    while (!isRefused) {
      await pull().then(
        () => failing.delete(pull),
        () => failing.add(pull),
      )
      if (isRefused) return
      const sound = model.facts?.file ? 'snapshot' : 'live'
      model.link = failing.size > 0 ? 'lost' : model.isComplete ? sound : 'loading'
      changed()
      await new Promise((resolve) => setTimeout(resolve, POLL_MS))
      // No frame is drawn in a hidden tab, so a forgotten one stops asking.
      await new Promise(requestAnimationFrame)
    }
  }

  // Apart, so that a slow node does not hold up the trail.
  await Promise.all([poll(pullTrail), poll(pullFacts)])
}
