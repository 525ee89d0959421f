import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { freeze } from '../../../orchestrator/owner/index.ts'
import { shownWith, startReceivers, URL_SECRET } from '../../support/chat-services.ts'
import { runCli, spawnCli } from '../../support/cli.ts'
import { exampleOf, runShell } from '../../support/examples.ts'
import { LONG } from '../../support/long.ts'
import { setUpWorkspace, useChain } from '../../support/workspace.ts'
import { newToken } from '../servers/support.ts'

const chain = await useChain()
const vendor = chain.newAddress()
const RULES = {
  policy: { rules: [{ name: 'pay', to: [vendor], maxValue: '1 ETH', approval: { approvers: [vendor] } }] },
  invariants: { outflows: [{ asset: 'ETH', max: '1 ETH' }] },
}

it("the guide's example sends a sample", async () => {
  const [{ slack }, w] = [await startReceivers(), await setUpWorkspace(chain)]
  expect(await runCli(['alerts', 'test'], w)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('INTERLOCK_SLACK_URL'),
  })
  await runShell(exampleOf('guides/alerts', 'sh'), w.dir, { SLACK_URL: slack.url })
  expect(shownWith(slack, 'This is a test')).toHaveLength(1)
})

it('a failing destination shows in `alerts test`, `watch --once`, `status` and `doctor`', LONG, async () => {
  const r = await startReceivers()
  const w = await setUpWorkspace(chain, {
    ...RULES,
    env: r.env,
    config: { watch: { webhookUrl: r.webhook.url } },
  })
  r.slack.fault = () => ({ status: 404, body: 'no_service' })
  const problem = 'Slack answered HTTP 404: no_service'
  const test = await runCli(['alerts', 'test'], w)
  expect(test).toMatchObject({ code: 3, stdout: expect.stringContaining(`slack: ${problem}`) })
  expect([r.discord, r.telegram, r.webhook].map(({ shown }) => shown.length)).toEqual([1, 1, 1])

  await w.send({ to: vendor, value: '1 wei' })
  const watch = await runCli(['watch', '--once', '--json'], w)
  expect(watch).toMatchObject({ code: 3, json: { problems: [`could not deliver events: ${problem}`] } })
  const [status, doctor] = [await runCli(['status'], w), await runCli(['doctor'], w)]
  expect(status.stdout).toMatch(new RegExp(`slack: FAILING since .*1 alert undelivered: ${problem}`))
  expect(status.stdout).toContain('discord: nothing undelivered')
  expect(doctor).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/✗ alerts +slack has failed.*no_service/),
  })
  expect(JSON.stringify([test, watch, status, doctor])).not.toContain(URL_SECRET)

  const lines = Object.entries({ ...r.env, INTERLOCK_CONSOLE_URL: 'nowhere' }).map((entry) => entry.join('='))
  writeFileSync(join(w.dir, '.env'), lines.join('\n'))
  const misset = await runCli(['status'], w)
  expect(misset).toMatchObject({ code: 0, stdout: expect.stringContaining('no alert can be sent') })
})

it("plain `serve` and `watch` send another process's alerts once, across a restart", LONG, async () => {
  const r = await startReceivers()
  const w = await setUpWorkspace(chain, { ...RULES, env: { ...r.env, INTERLOCK_TOKEN: newToken() } })
  const chats = [r.slack, r.discord, r.telegram]
  const allShow = (words: string) =>
    vi.waitUntil(() => chats.every((chat) => shownWith(chat, words).length > 0), 40_000)
  function start(...args: string[]) {
    const child = spawnCli(args, w)
    onTestFinished(() => void child.kill('SIGKILL'))
    return child
  }
  const server = start('serve', '--port', '0', '--json')
  let log = ''
  server.stderr.on('data', (chunk) => (log += chunk))
  const { url } = JSON.parse(String((await once(server.stdout, 'data'))[0]))
  const watcher = start('watch')
  await once(watcher.stderr, 'data')

  const { id } = await w.send({ to: vendor, value: '1 wei' })
  for (let turn = 0; turn < 5; turn++) await w.send({ to: chain.newAddress(), value: '1 wei' })
  await allShow(`${url}/#/action/${id}`)
  await allShow('refused')
  await vi.waitUntil(() => /"message":"alert".*An action needs approval/.test(log), 20_000)
  for (const child of [server, watcher]) {
    child.kill('SIGTERM')
    await once(child, 'close')
  }
  await freeze(w.gate, 'while nothing ran', [])
  start('watch')
  await allShow('while nothing ran')
  for (const chat of chats) {
    expect([shownWith(chat, id).length, shownWith(chat, 'TARGET_NOT_ALLOWED').length, chat.refusals]).toEqual(
      [1, 1, []],
    )
    expect(shownWith(chat, 'while nothing ran')[0]).toContain(url)
  }
  expect(JSON.stringify(chats.map(({ requests }) => requests))).not.toContain(w.env.INTERLOCK_TOKEN)
  expect(log).not.toContain(URL_SECRET)
})
