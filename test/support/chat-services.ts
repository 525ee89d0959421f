import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { z } from 'zod'

// Stand-ins for Slack, Discord and Telegram. Each refuses what its service's documentation says that it refuses.

/** A message as its readers would get it. `live` is the text in which the service looks for mentions and links. */
export type Shown = { text: string; live: string }

/** An answer that a stand-in is told to give. `silence` leaves the request open. */
export type Reply = { status: number; body?: unknown; headers?: Record<string, string> }

/** A receiver on loopback. `refusals` says why it turned down requests of its own accord. */
export type StandIn = {
  url: string
  shown: Shown[]
  requests: { headers: IncomingHttpHeaders; body: string; at: number }[]
  refusals: string[]
  /** While this gives a reply, that is the answer. */
  fault?(body: string): Reply | 'silence' | undefined
}

type Service = {
  path: string
  paceMs: number
  show(json: unknown, query: URLSearchParams): Shown
  taken: Reply
  invalid: Reply
  tooFast: Reply
}

/** The secret part of each stand-in's URL. */
export const URL_SECRET = 'Zq9-secret-part-of-the-url'

const upTo = (length: number) => z.string().min(1).max(length)
const unescaped = (markup: string): string =>
  markup.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&')

const plainText = (length: number) =>
  z.strictObject({ type: z.literal('plain_text'), text: upTo(length), emoji: z.boolean().optional() })
const slackText = z.union([
  plainText(3_000),
  z.strictObject({ type: z.literal('mrkdwn'), text: upTo(3_000), verbatim: z.boolean().optional() }),
])
const slackMessage = z.strictObject({
  text: upTo(4_000),
  blocks: z
    .array(
      z.discriminatedUnion('type', [
        z.strictObject({ type: z.literal('header'), text: plainText(150) }),
        z.strictObject({ type: z.literal('section'), text: slackText }),
        z.strictObject({ type: z.literal('context'), elements: z.array(slackText).max(10) }),
      ]),
    )
    .max(50),
  unfurl_links: z.literal(false),
  unfurl_media: z.literal(false),
})

const SLACK: Service = {
  path: `/services/T0/B0/${URL_SECRET}`,
  paceMs: 1_000,
  show(json) {
    const { text: fallback, blocks } = slackMessage.parse(json)
    const texts = blocks.flatMap((block) => (block.type === 'context' ? block.elements : [block.text]))
    const plain = texts.filter(({ type }) => type === 'plain_text')
    if (plain.some((one) => /[<>]|&(?!amp;|lt;|gt;)/.test(one.text))) throw new Error('it is not escaped')
    return {
      text: unescaped(texts.map((one) => one.text).join('\n')),
      live: [fallback, ...texts.filter((one) => !plain.includes(one)).map((one) => one.text)].join('\n'),
    }
  },
  taken: { status: 200, body: 'ok' },
  invalid: { status: 400, body: 'invalid_blocks' },
  tooFast: { status: 429, body: 'rate_limited', headers: { 'retry-after': '1' } },
}

const discordMessage = z.strictObject({
  content: upTo(2_000),
  embeds: z
    .array(z.strictObject({ description: upTo(4_096), footer: z.strictObject({ text: upTo(2_048) }) }))
    .max(10),
  allowed_mentions: z.strictObject({ parse: z.tuple([]) }),
})

const DISCORD: Service = {
  path: `/api/webhooks/1/${URL_SECRET}`,
  paceMs: 0,
  show(json, query) {
    const { content, embeds } = discordMessage.parse(json)
    const embedded = embeds.flatMap(({ description, footer }) => [description, footer.text])
    if (embedded.join('').length > 6_000) throw new Error('its embeds are too long')
    if (query.get('wait') !== 'true') throw new Error('it would not hear of a message that is not saved')
    const all = [content, ...embedded].join('\n')
    return { text: all, live: all.replace(/```.*?```/gs, '') }
  },
  taken: { status: 200, body: { id: '1' } },
  invalid: { status: 400, body: { message: 'Invalid Form Body', code: 50_035 } },
  tooFast: { status: 429, body: { message: 'You are being rate limited.', retry_after: 1, global: false } },
}

const telegramMessage = z.strictObject({
  chat_id: z.union([z.int(), z.string().regex(/^(-?\d+|@\w+)$/)]),
  text: z.string(),
  parse_mode: z.literal('HTML'),
  link_preview_options: z.strictObject({ is_disabled: z.literal(true) }),
})

const TELEGRAM: Service = {
  path: `/bot1:${URL_SECRET}/sendMessage`,
  paceMs: 1_000,
  show(json) {
    const { text: html } = telegramMessage.parse(json)
    const bare = html.replace(/<(b|pre)>([^<]*)<\/\1>/g, '$2')
    if (/[<>]|&(?!amp;|lt;|gt;)/.test(bare)) throw new Error("can't parse entities")
    return { text: upTo(4_096).parse(unescaped(bare)), live: html.replace(/<pre>[^<]*<\/pre>/g, '') }
  },
  taken: { status: 200, body: { ok: true, result: { message_id: 1 } } },
  invalid: { status: 400, body: { ok: false, error_code: 400, description: 'Bad Request' } },
  tooFast: { status: 429, body: { ok: false, error_code: 429, parameters: { retry_after: 1 } } },
}

const WEBHOOK: Service = {
  ...DISCORD,
  path: `/hook/${URL_SECRET}`,
  show: (json) => ({ text: JSON.stringify(json), live: '' }),
}

async function start(service: Service): Promise<StandIn> {
  let takenAt = Number.NEGATIVE_INFINITY
  function judge({ pathname, searchParams }: URL, headers: IncomingHttpHeaders, body: string): Reply {
    try {
      if (pathname !== service.path || headers['content-type'] !== 'application/json')
        throw new Error('it has the wrong path or type')
      if (/\\ud[89a-f]/i.test(body.replaceAll('\\\\', ''))) throw new Error('it holds half a character')
      const shown = service.show(JSON.parse(body), searchParams)
      if (Date.now() - takenAt < service.paceMs) {
        standIn.refusals.push('it came too soon')
        return service.tooFast
      }
      takenAt = Date.now()
      standIn.shown.push(shown)
      return service.taken
    } catch (error) {
      standIn.refusals.push(String(error))
      return service.invalid
    }
  }
  const server = createServer(async (request, response) => {
    const [body, { headers }] = [await text(request), request]
    standIn.requests.push({ headers, body, at: Date.now() })
    const reply = standIn.fault?.(body) ?? judge(new URL(request.url ?? '', standIn.url), headers, body)
    if (reply === 'silence') return
    response.writeHead(reply.status, reply.headers)
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${service.path}`
  const standIn: StandIn = { url, shown: [], requests: [], refusals: [] }
  return standIn
}

/** All four receivers, until the test ends. `env` names the three chats, and has the secret of the fourth. */
export async function startReceivers(): Promise<
  Record<'slack' | 'discord' | 'telegram' | 'webhook', StandIn> & { env: Record<string, string> }
> {
  const [slack, discord, telegram] = [await start(SLACK), await start(DISCORD), await start(TELEGRAM)]
  const env = {
    INTERLOCK_SLACK_URL: slack.url,
    INTERLOCK_DISCORD_URL: discord.url,
    INTERLOCK_TELEGRAM_URL: new URL(telegram.url).origin,
    INTERLOCK_TELEGRAM_TOKEN: `1:${URL_SECRET}`,
    INTERLOCK_TELEGRAM_CHAT: '42',
    INTERLOCK_WEBHOOK_SECRET: 'a-secret-of-some-length',
  }
  return { slack, discord, telegram, webhook: await start(WEBHOOK), env }
}

/** The messages that a stand-in has shown with some words in them. */
export function shownWith({ shown }: StandIn, words: string): string[] {
  return shown.map((one) => one.text).filter((message) => message.includes(words))
}
