import type { Alert } from './alert.ts'
import { bodyOf, chat, escapeMarkup } from './chat.ts'
import type { Destination } from './destination.ts'

/** The most in one text object. */
const TEXT_LENGTH = 3_000

/** Slack looks for no mention, link or markup in plain text. */
const plain = (text: string): object => ({ type: 'plain_text', text, emoji: false })

function format(alert: Alert): object {
  const { title, footer, link } = alert
  return {
    // A notification shows this, and Slack does read it as markup.
    text: escapeMarkup(`Interlock: ${title}`),
    blocks: [
      { type: 'header', text: plain(title) },
      { type: 'section', text: plain(bodyOf(alert, TEXT_LENGTH, escapeMarkup)) },
      {
        type: 'section',
        text: { type: 'mrkdwn', text: `<${escapeMarkup(link)}|Open in the console>`, verbatim: true },
      },
      { type: 'context', elements: [plain(footer)] },
    ],
    unfurl_links: false,
    unfurl_media: false,
  }
}

/** A Slack channel, by its incoming webhook, which takes one message a second. */
export function slack(url: string): Destination {
  return chat({
    name: 'slack',
    label: 'Slack',
    url,
    paceMs: 1_000,
    format,
    // Its errors are one word, such as `no_service`. Anything longer is some other server's page.
    read: ({ isOk, text }) => ({ isTaken: isOk, reason: /^\w+$/.exec(text.trim())?.[0] }),
  })
}
