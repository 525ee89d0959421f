import { setTimeout as sleep } from 'node:timers/promises'
import { type Alert, alertOf, NEWS_TYPES, newsOf } from './alert.ts'
import type { Destination, DestinationName, Interest, Outcome } from './destination.ts'
import { type Answer, millisecondsIn, post, withoutSecrets } from './post.ts'

const TIMEOUT_MS = 10_000

/** People get what is news, and a new channel gets no more than the last hour of it. */
export const CHAT_INTEREST: Interest = {
  types: NEWS_TYPES,
  wants: async (gate, entry) => (await newsOf(gate, entry)) !== undefined,
  backlogMs: 3_600_000,
}

/** What differs between chat services. */
export type ChatService = {
  name: DestinationName
  label: string
  url: string
  /** The least pause between two messages. */
  paceMs: number
  format(alert: Alert): object
  /** Whether it took the message, its reason if not, and any pause that it asks for besides `Retry-After`. */
  read(answer: Answer): { isTaken: boolean; reason?: string; pauseMs?: number }
}

/** Escapes text as Slack and HTML both want it. */
export function escapeMarkup(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}

/** An alert's lines, escaped, in at most `limit` UTF-16 units. It cuts neither a character nor an escape. */
export function bodyOf({ lines }: Alert, limit: number, escapeText: (text: string) => string): string {
  let body = ''
  for (const character of lines.join('\n')) {
    const escaped = escapeText(character)
    if (body.length + escaped.length >= limit) return `${body}…`
    body += escaped
  }
  return body
}

async function say({ label, url, paceMs, format, read }: ChatService, alert: Alert): Promise<Outcome> {
  const answer = await post(url, JSON.stringify(format(alert)), { timeoutMs: TIMEOUT_MS })
  if ('failure' in answer) return { problem: `${label} ${answer.failure}` }
  const { status, headers } = answer
  const { isTaken, reason, pauseMs: asked = 0 } = read(answer)
  const pauseMs = Math.max(paceMs, asked, millisecondsIn(headers.get('retry-after')))
  // A channel's own link is easily pasted for its webhook, and a site may answer anything with a page.
  if (answer.isOk && answer.text.trimStart().startsWith('<'))
    return { problem: `${label}'s URL gave a web page, so it is no webhook`, pauseMs }
  if (isTaken) return { pauseMs }
  const words = reason ? `: ${withoutSecrets(reason, url)}` : ''
  return { problem: `${label} answered HTTP ${status}${words}`, status, pauseMs }
}

/** A chat service as a destination. */
export function chat(service: ChatService): Destination {
  return {
    name: service.name,
    async send(gate, entry, consoleUrl) {
      const news = await newsOf(gate, entry)
      if (!news) return {}
      const alert = alertOf(gate, news, entry.timestamp, consoleUrl)
      const outcome = await say(service, alert)
      if (outcome.status !== 400) return outcome
      // Text that a service will never take must not hold up every later alert.
      await sleep(service.paceMs)
      const lines = [
        `${service.label} refused the text of this alert. The console has it, as entry ${entry.seq}.`,
      ]
      return say(service, { ...alert, lines })
    },
  }
}
