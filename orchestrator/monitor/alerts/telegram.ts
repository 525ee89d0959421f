import { z } from 'zod'
import type { Alert } from './alert.ts'
import { bodyOf, type ChatService, chat, escapeMarkup } from './chat.ts'
import type { Destination } from './destination.ts'
import { millisecondsIn } from './post.ts'

/** Telegram's own Bot API server. */
export const TELEGRAM_URL = 'https://api.telegram.org'

/** The most in one message. */
const TEXT_LENGTH = 4_096

const answerSchema = z.object({
  ok: z.boolean(),
  description: z.string().optional(),
  parameters: z
    .object({ retry_after: z.number().optional(), migrate_to_chat_id: z.number().optional() })
    .optional(),
})

function textOf(alert: Alert): string {
  const { title, footer, link } = alert
  // Telegram looks for no mention, link or command inside <pre>. The link is bare, since it drops one to localhost.
  const before = `<b>Interlock: ${escapeMarkup(title)}</b>\n<pre>`
  const after = `</pre>\n${escapeMarkup(`${link}\n${footer}`)}`
  return before + bodyOf(alert, TEXT_LENGTH - before.length - after.length, escapeMarkup) + after
}

const read: ChatService['read'] = ({ isOk, json }) => {
  const { data } = answerSchema.safeParse(json)
  if (!data) return { isTaken: false, reason: 'that is no answer of the Bot API' }
  const { retry_after: seconds, migrate_to_chat_id: movedTo } = data.parameters ?? {}
  const reason = movedTo ? `the group has moved; set INTERLOCK_TELEGRAM_CHAT to ${movedTo}` : data.description
  return { isTaken: isOk && data.ok, reason, pauseMs: millisecondsIn(seconds) }
}

/** A Telegram chat, through a bot. It takes one message a second, and a group 20 a minute. */
export function telegram(server: string, token: string, chatId: string): Destination {
  const isPerson = /^\d/.test(chatId)
  return chat({
    name: 'telegram',
    label: 'Telegram',
    url: `${server}/bot${token}/sendMessage`,
    paceMs: isPerson ? 1_000 : 3_000,
    format: (alert) => ({
      chat_id: chatId,
      text: textOf(alert),
      parse_mode: 'HTML',
      link_preview_options: { is_disabled: true },
    }),
    read,
  })
}
