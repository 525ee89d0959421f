import { createQueue } from '../../orchestrator/base/async.ts'
import type { ChainFacts, TrailPage } from '../../orchestrator/servers/console/source.ts'
import { compareAnchors } from './anchoring.ts'
import { breathe, SLICE_MS } from './dom.ts'
import type { Model } from './model.ts'
import { type Ask, ServerError } from './server.ts'

const POLL_MS = 1_000

/** Takes lines in, without holding the page up. */
export async function absorb({ trail }: Model, lines: TrailPage['lines']): Promise<void> {
  let until = performance.now() + SLICE_MS
  for (const line of lines) {
    trail.add(line)
    if (performance.now() < until) continue
    await breathe()
    until = performance.now() + SLICE_MS
  }
}

/** Why following ended: the token is unknown or has the wrong role, or the server now holds another trail. */
export type Ending = 'unknown' | 'forbidden' | 'replaced'

const ENDINGS = new Map<number, Ending>([
  [401, 'unknown'],
  [403, 'forbidden'],
  [409, 'replaced'],
])

/** A model's line to the server. It keeps its place in the trail from one token to the next. */
export type Feed = {
  /** Polls until the server turns the page away. */
  follow(ask: Ask): Promise<Ending>
  /** Reads what is new at once. */
  refresh(ask: Ask): Promise<void>
}

/** Starts before the first line. */
export function createFeed(model: Model, changed: () => void): Feed {
  const inTurn = createQueue()
  let place = 'after=-1'
  let ending: Ending | undefined

  async function pullTrail(ask: Ask): Promise<void> {
    // An anchor read later than the trail could be of an entry that has yet to arrive.
    const { facts } = model
    for (let hasMore = true; hasMore; changed()) {
      const page = await ask<TrailPage & { mayDecide: boolean }>(`console/trail?${place}`)
      await absorb(model, page.lines)
      if (page.mark) place = `after=${page.last}&mark=${page.mark}`
      model.heard.trail = { at: Date.now() }
      model.mayDecide = page.mayDecide
      hasMore = page.hasMore
    }
    Object.assign(model, { isComplete: true, anchoring: compareAnchors(model.trail, facts) })
  }

  async function pullFacts(ask: Ask): Promise<void> {
    const facts = await ask<ChainFacts>(`console/facts?${place}`)
    if (facts.chainTime && facts.readAt !== model.facts?.readAt)
      model.clockLead = facts.chainTime * 1000 - Date.now()
    model.facts = facts
    model.heard.facts = { at: Date.now() }
  }

  async function pull(part: keyof Model['heard'], ask: Ask): Promise<void> {
    await (part === 'trail' ? inTurn(() => pullTrail(ask)) : pullFacts(ask)).catch((error) => {
      const answer = error instanceof ServerError ? error : undefined
      Object.assign(model.heard[part], { hasFailed: true, refusal: answer?.message })
      if (answer) ending ??= ENDINGS.get(answer.status)
    })
    changed()
  }

  async function poll(part: keyof Model['heard'], ask: Ask): Promise<void> {
    for (await pull(part, ask); !ending; await pull(part, ask)) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS))
      // No frame is drawn in a hidden tab, so a forgotten one stops asking.
      await new Promise(requestAnimationFrame)
    }
  }

  return {
    refresh: (ask) => pull('trail', ask),
    async follow(ask) {
      ending = undefined
      model.heard = { trail: { at: Date.now() }, facts: { at: Date.now() } }
      // Apart, so that a slow node does not hold up the trail.
      await Promise.all([poll('trail', ask), poll('facts', ask)])
      return ending ?? 'unknown'
    },
  }
}
