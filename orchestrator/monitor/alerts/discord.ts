import { z } from 'zod'
import type { Alert } from './alert.ts'
import { bodyOf, type ChatService, chat } from './chat.ts'
import type { Destination } from './destination.ts'
import { millisecondsIn } from './post.ts'

/** The most in an embed's description. */
const DESCRIPTION_LENGTH = 4_096

const errorSchema = z.object({ message: z.string(), retry_after: z.number().optional() })

function format(alert: Alert): object {
  const { title, footer, link } = alert
  // Discord looks for no mention, link or markup in a code block, and only a backtick can end one.
  const [before, after] = ['```\n', `\n\`\`\`\n[Open in the console](${link})`]
  const room = DESCRIPTION_LENGTH - before.length - after.length
  const body = bodyOf(alert, room, (text) => text.replaceAll('`', "'"))
  return {
    content: `Interlock: ${title}`,
    embeds: [{ description: before + body + after, footer: { text: footer } }],
    allowed_mentions: { parse: [] },
  }
}

const read: ChatService['read'] = ({ isOk, headers, json }) => {
  const { data: error } = errorSchema.safeParse(json)
  const isSpent = headers.get('x-ratelimit-remaining') === '0'
  const seconds = error?.retry_after ?? (isSpent ? headers.get('x-ratelimit-reset-after') : 0)
  return { isTaken: isOk, reason: error?.message, pauseMs: millisecondsIn(seconds) }
}

/** A Discord channel, by its webhook. Discord states its rate in each answer. */
export function discord(webhookUrl: string): Destination {
  const url = new URL(webhookUrl)
  // Without it, Discord reports success for a message that it did not save.
  url.searchParams.set('wait', 'true')
  return chat({ name: 'discord', label: 'Discord', url: url.href, paceMs: 0, format, read })
}
