import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { recordEvent } from '../../../orchestrator/ledger/index.ts'
import { bodyOf, escapeMarkup } from '../../../orchestrator/monitor/alerts/chat.ts'
import { deliver } from '../../../orchestrator/monitor/alerts/courier.ts'
import {
  type Destination,
  flushAlerts,
  readDestinations,
  runAlerts,
  sendSample,
} from '../../../orchestrator/monitor/index.ts'
import { freeze } from '../../../orchestrator/owner/index.ts'
import { alertSettings, type Config } from '../../../orchestrator/workspace/index.ts'
import { shownWith, startReceivers, URL_SECRET } from '../../support/chat-services.ts'
import { exampleOf } from '../../support/examples.ts'
import { setUpWorkspace, tempDir, useChain } from '../../support/workspace.ts'

const chain = await useChain()
const CHATS = ['slack', 'discord', 'telegram'] as const

async function setUp() {
  const receivers = await startReceivers()
  const config = { watch: { webhookUrl: receivers.webhook.url } }
  const w = await setUpWorkspace(chain, { env: receivers.env, config })
  const settings = alertSettings(w.workspace)
  const to = (name: string) => settings.destinations.find((one) => one.name === name) as Destination
  const raise = (message: string, details = {}) =>
    w.gate.ledger.write((tx) =>
      recordEvent(tx, 'watch', { event: 'revoke-failed', level: 'alert', message, details }),
    )
  return { ...receivers, w, settings, to, raise }
}

describe('a chat message', () => {
  it("keeps an agent's words as text, within each service's limits", async () => {
    const r = await setUp()
    const words =
      '<!channel> <@U1> @everyone ``` </pre><a href="x"> [a](https://evil.example) /start\nWhy: fine'
    await r.raise(words)
    await r.raise('&'.repeat(9_000), {
      summary: `x${'😀'.repeat(9_000)}`,
      why: '<'.repeat(9_000),
      hash: '&'.repeat(999),
    })
    expect((await flushAlerts(r.w.gate, r.settings)).problems).toEqual([])
    for (const name of CHATS) {
      const { shown, refusals } = r[name]
      expect([name, refusals, shown.length]).toEqual([name, [], 2])
      expect(shown[0]?.text).toMatch(
        /A revoke failed.*<!channel> <@U1> @everyone.*evil\.example\) \/start\\u\{a\}Why/s,
      )
      expect(shown[0]?.live).not.toMatch(/channel|U1|everyone|evil|start/)
      expect(shown[0]?.live).toContain('http://127.0.0.1:8787/')
    }
  })

  it('is cut between characters and between escapes', () => {
    const cut = (line: string) => bodyOf({ title: '', footer: '', link: '', lines: [line] }, 8, escapeMarkup)
    expect([cut('a&&'), cut('😀'.repeat(5)), cut('short')]).toEqual(['a&amp;…', '😀😀😀…', 'short'])
  })

  it('that a service will never take gives way to a plain one', async () => {
    const r = await setUp()
    r.discord.fault = (body) => (body.includes('poison') ? { status: 400 } : undefined)
    for (const message of ['poison', 'the next']) await r.raise(message)
    expect(await deliver(r.w.gate, r.to('discord'))).toEqual({ delivered: 2 })
    expect(r.discord.shown.map(({ text }) => /refused the text|the next/.exec(text)?.[0])).toEqual([
      'refused the text',
      'the next',
    ])
  })
})

describe('delivery', () => {
  it("keeps each service's pace before and after a sample", async () => {
    const r = await setUp()
    await r.raise('one')
    await sendSample(r.w.gate, r.settings)
    await Promise.all(CHATS.map((name) => deliver(r.w.gate, r.to(name))))
    await sendSample(r.w.gate, r.settings)
    for (const name of CHATS) expect([name, r[name].refusals, r[name].shown.length]).toEqual([name, [], 3])
  })

  it('waits as long as each service asks, across a restart', async () => {
    const r = await setUp()
    r.slack.fault = () => ({ status: 429, body: 'rate_limited', headers: { 'retry-after': '60' } })
    r.discord.fault = () => ({ status: 429, body: { message: 'Slow down', retry_after: 59.5 } })
    r.telegram.fault = () => ({ status: 429, body: { ok: false, parameters: { retry_after: 60 } } })
    await r.raise('one')
    const round = (gate = r.w.gate) => Promise.all(CHATS.map((name) => deliver(gate, r.to(name))))
    await round()
    for (const name of CHATS) r[name].fault = undefined
    for (const { problem } of await round((await r.w.reopen()).gate)) expect(problem).toContain('HTTP 429')
    expect(CHATS.map((name) => r[name].requests.length)).toEqual([1, 1, 1])
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 61_000 })
    await round().finally(vi.useRealTimers)
    expect(CHATS.map((name) => r[name].shown.length)).toEqual([1, 1, 1])
  })

  it("stops when Discord says that its bucket is empty, and keeps a Telegram group's pace", async () => {
    const r = await setUp()
    const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset-after': '30.5' }
    r.discord.fault = () => ({ status: 200, headers })
    for (const message of ['one', 'two']) await r.raise(message)
    expect(await deliver(r.w.gate, r.to('discord'))).toEqual({ delivered: 1 })
    const env = { ...r.env, INTERLOCK_TELEGRAM_CHAT: '-100' }
    const group = alertSettings({ ...r.w.workspace, env }).destinations.at(-1)
    const entry = (await r.w.trail()).at(-1)
    expect(entry && (await group?.send(r.w.gate, entry, 'https://gate.example'))).toEqual({ pauseMs: 3_000 })
  })

  it('is once across replicas, and in order', async () => {
    const r = await setUp()
    const gates = [r.w.gate, (await r.w.reopen()).gate, (await r.w.reopen()).gate]
    const messages = Array.from({ length: 12 }, (_, index) => `number ${index}.`)
    for (const message of messages) await r.raise(message)
    await vi.waitUntil(async () => {
      await Promise.all(gates.map((gate) => deliver(gate, r.to('discord'))))
      return r.discord.shown.length >= messages.length
    }, 20_000)
    expect(r.discord.shown.map(({ text }) => /number \d+\./.exec(text)?.[0])).toEqual(messages)
  })

  it('to a new chat starts with the last hour', async () => {
    const r = await setUp()
    await r.raise('old')
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_700_000 })
    onTestFinished(() => void vi.useRealTimers())
    await r.raise('new')
    await deliver(r.w.gate, r.to('discord'))
    expect([shownWith(r.discord, 'new').length, r.discord.shown.length]).toEqual([1, 1])
  })

  it('to a chat that has had nothing yet loses nothing that comes while no process runs', async () => {
    const r = await setUp()
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_700_000 })
    onTestFinished(() => void vi.useRealTimers())
    await deliver(r.w.gate, r.to('discord'))
    await r.raise('meanwhile')
    vi.setSystemTime(Date.now() + 3_700_000)
    expect(await deliver(r.w.gate, r.to('discord'))).toEqual({ delivered: 1 })
  })

  it('to a web page, which answers 200 to anything, is a failure', async () => {
    const r = await setUp()
    await r.raise('one')
    for (const name of CHATS) {
      r[name].fault = () => ({ status: 200, body: '\n<!DOCTYPE html><title>Sign in</title>' })
      expect((await deliver(r.w.gate, r.to(name))).problem).toContain('gave a web page')
    }
  })

  it('goes on beside a destination that hangs and one that fails, and tells of the failure', async () => {
    const r = await setUp()
    r.webhook.fault = () => 'silence'
    r.telegram.fault = () => ({ status: 401, body: { ok: false, description: `No bot1:${URL_SECRET} here` } })
    await r.raise('one')
    const stop = new AbortController()
    const problems: string[] = []
    const options = { ...r.settings, pollSeconds: 0.05, onProblem: (one: string) => void problems.push(one) }
    const warn = vi.spyOn(process, 'emitWarning')
    // These stand for the watcher's loops, which share the signal.
    for (let loop = 0; loop < 5; loop++) stop.signal.addEventListener('abort', () => {})
    const running = runAlerts(r.w.gate, options, stop.signal)
    const failure = 'Telegram answered HTTP 401: No bot1:… here'
    await vi.waitUntil(() => shownWith(r.discord, failure).length === 1, 30_000)
    expect(r.webhook.shown).toEqual([])
    expect(problems).toContain(`could not deliver events: ${failure}`)
    // Even a process without the setting sees it.
    expect(await readDestinations(r.w.gate, [])).toContainEqual(
      expect.objectContaining({ destination: 'telegram', problem: failure }),
    )
    r.telegram.fault = undefined
    r.webhook.fault = undefined
    await vi.waitUntil(() => shownWith(r.telegram, 'one').length > 0, 30_000)
    stop.abort()
    await running
    expect(await readDestinations(r.w.gate, [r.to('telegram')])).toContainEqual(
      expect.objectContaining({ destination: 'telegram', problem: undefined }),
    )
    expect(warn).not.toHaveBeenCalled()
    expect(JSON.stringify([await r.w.trail(), problems])).not.toContain(URL_SECRET)
  })
})

it('the webhook gets signed entries in order, follows no redirect, and loses none to a failure', async () => {
  const r = await setUp()
  const file = join(tempDir(), 'receiver.mjs')
  writeFileSync(file, exampleOf('guides/alerts', 'js'))
  const { isGenuine } = await import(pathToFileURL(file).href)
  await freeze(r.w.gate, 'a drill', [])
  r.webhook.fault = () => ({ status: 302, headers: { location: r.discord.url } })
  const only = { destinations: [r.to('webhook')] }
  expect((await flushAlerts(r.w.gate, only)).problems).toEqual([
    'could not deliver events: the webhook answered HTTP 302',
  ])
  expect(r.discord.requests).toEqual([])
  r.webhook.fault = undefined
  await flushAlerts(r.w.gate, only)
  const wanted = (await r.w.trail()).filter(({ type }) => ['watch', 'registry', 'freeze'].includes(type))
  const { chainId, wallet } = r.w.gate
  expect(r.webhook.shown.map(({ text }) => JSON.parse(text))).toEqual(
    wanted.map((entry) => ({ chainId, wallet, entry })),
  )
  for (const { headers, body } of r.webhook.requests) {
    expect(isGenuine(headers, body, r.env.INTERLOCK_WEBHOOK_SECRET)).toBe(true)
    expect(isGenuine(headers, `${body} `, r.env.INTERLOCK_WEBHOOK_SECRET)).toBe(false)
  }
  expect(await deliver(r.w.gate, r.to('webhook'))).toEqual({ delivered: 0 })
})

it.each([
  [{}, 'https://alerts.example', 'INTERLOCK_WEBHOOK_SECRET'],
  [{}, 's3cret', 'watch.webhookUrl'],
  [{ INTERLOCK_SLACK_URL: 'hooks.example/s3cret' }, undefined, 'INTERLOCK_SLACK_URL'],
  [{ INTERLOCK_DISCORD_URL: 'https://a:s3cret@chat.example' }, undefined, 'INTERLOCK_DISCORD_URL'],
  [{ INTERLOCK_TELEGRAM_TOKEN: '1:s3cret' }, undefined, 'INTERLOCK_TELEGRAM_CHAT: is not set'],
  [{ INTERLOCK_TELEGRAM_CHAT: '1' }, undefined, 'INTERLOCK_TELEGRAM_TOKEN: is not set'],
  [{ INTERLOCK_TELEGRAM_TOKEN: '1', INTERLOCK_TELEGRAM_CHAT: '1:s3cret' }, undefined, "not a chat's id"],
  [{ INTERLOCK_TELEGRAM_TOKEN: '1/s3cret', INTERLOCK_TELEGRAM_CHAT: '1' }, undefined, "not a bot's token"],
  [{ INTERLOCK_CONSOLE_URL: 'https://gate.example/#token=s3cret' }, undefined, 'INTERLOCK_CONSOLE_URL'],
])('the setting %j with the webhook %s is refused, and not repeated', (env, webhookUrl, words) => {
  const read = () => alertSettings({ config: { watch: { webhookUrl } } as Config, env })
  expect(read).toThrow(words)
  expect(read).not.toThrow('s3cret')
})
