import { InputError } from '../model/index.ts'
import {
  type AlertSettings,
  type Destination,
  discord,
  slack,
  TELEGRAM_URL,
  telegram,
  webhook,
} from '../monitor/index.ts'
import { CONFIG_FILE } from './config.ts'
import type { Env } from './env.ts'
import type { Workspace } from './workspace.ts'

// No error here repeats a value: a URL may hold a token, and a token may be in the wrong variable.

const MIN_SECRET_LENGTH = 16
/** Leaves a message room for its text. */
const MAX_BASE_LENGTH = 500

type Settings = Pick<Workspace, 'config' | 'env'>

function parseUrl(text: string, where: string, example: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (url && ['http:', 'https:'].includes(url.protocol) && !url.username && !url.password) return url
  const problem = 'is not an http or https URL with no user name or password'
  throw new InputError(where, problem, `Write it like ${example}.`)
}

function urlIn(env: Env, name: string, example: string): string | undefined {
  return env[name] && parseUrl(env[name], name, example).href
}

/** A URL that paths are added to. It is written so that no service's markup can end it early. */
function baseIn(env: Env, name: string, example: string): string | undefined {
  if (!env[name]) return undefined
  const { search, hash, origin, pathname } = parseUrl(env[name], name, example)
  const path = pathname.replace(/\/+$/, '').replace(/[()|]/g, (char) => `%${char.charCodeAt(0).toString(16)}`)
  if (!search && !hash && (origin + path).length <= MAX_BASE_LENGTH) return origin + path
  const problem = `has a ? or # part, or is longer than ${MAX_BASE_LENGTH} characters`
  throw new InputError(name, problem, `Write it like ${example}, with no token.`)
}

function webhookOf({ config, env }: Settings): Destination[] {
  const url = config.watch?.webhookUrl
  if (url === undefined) return []
  parseUrl(url, `${CONFIG_FILE}: watch.webhookUrl`, 'https://alerts.example/interlock')
  const secret = env.INTERLOCK_WEBHOOK_SECRET ?? ''
  if (secret.length >= MIN_SECRET_LENGTH) return [webhook(url, secret)]
  throw new InputError(
    'INTERLOCK_WEBHOOK_SECRET',
    `is not set, or is shorter than ${MIN_SECRET_LENGTH} characters`,
    'It signs the webhook. `openssl rand -hex 32` makes one.',
  )
}

function telegramOf(env: Env): Destination[] {
  const token = env.INTERLOCK_TELEGRAM_TOKEN?.trim().replace(/^bot(?=\d+:)/, '')
  const chat = env.INTERLOCK_TELEGRAM_CHAT?.trim()
  if (!token && !chat) return []
  if (!token || !/^[\w:-]+$/.test(token))
    throw new InputError(
      'INTERLOCK_TELEGRAM_TOKEN',
      token ? "is not a bot's token" : 'is not set, though INTERLOCK_TELEGRAM_CHAT is',
      '@BotFather gives one, like 123456:ABC-DEF.',
    )
  if (!chat || !/^(-?\d+|@\w+)$/.test(chat))
    throw new InputError(
      'INTERLOCK_TELEGRAM_CHAT',
      chat ? "is not a chat's id" : 'is not set, though INTERLOCK_TELEGRAM_TOKEN is',
      "Write a number such as -1001234567890, or a channel's @name. The bot's getUpdates method lists its chats.",
    )
  return [
    telegram(baseIn(env, 'INTERLOCK_TELEGRAM_URL', 'http://127.0.0.1:8081') ?? TELEGRAM_URL, token, chat),
  ]
}

/** Where a workspace's alerts go. Throws an `InputError` for a setting that could not work. */
export function alertSettings({ config, env }: Settings): AlertSettings {
  const slackUrl = urlIn(env, 'INTERLOCK_SLACK_URL', 'https://hooks.slack.com/services/T0/B0/SECRET')
  const discordUrl = urlIn(env, 'INTERLOCK_DISCORD_URL', 'https://discord.com/api/webhooks/ID/SECRET')
  return {
    destinations: [
      ...webhookOf({ config, env }),
      ...(slackUrl ? [slack(slackUrl)] : []),
      ...(discordUrl ? [discord(discordUrl)] : []),
      ...telegramOf(env),
    ],
    consoleUrl: baseIn(env, 'INTERLOCK_CONSOLE_URL', 'https://gate.example'),
    pollSeconds: config.watch?.pollSeconds,
  }
}
