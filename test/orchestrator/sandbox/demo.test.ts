import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, rmSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { afterAll, expect, test } from 'vitest'
import { type PlayedScene, playDemo } from '../../../sandbox/demo/demo.ts'
import { stranger } from '../../../sandbox/demo/gate-scenes.ts'
import { startDemo } from '../../../sandbox/demo/local.ts'
import type { Scene } from '../../../sandbox/demo/stage.ts'
import { payUsdc } from '../../../sandbox/world.ts'
import { runCli, spawnCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { closeWorkspaces, tempDir } from '../../support/workspace.ts'

afterAll(closeWorkspaces)

test('the demo shows each stage refusing, whatever the environment names', LONG, async () => {
  const env = { TMPDIR: tempDir(), INTERLOCK_RPC_URL: 'not a url', INTERLOCK_WALLET_KEY: 'not a key' }
  const { code, json, stdout } = await runCli<{ scenes: PlayedScene[] }>(['demo', '--json'], { env })
  expect(code, stdout).toBe(0)
  const ends = json.scenes.flatMap(({ beats }) =>
    beats.flatMap((beat) => ('decision' in beat ? (beat.decision.stage ?? beat.decision.status) : [])),
  )
  expect(ends).toEqual(
    expect.arrayContaining(['freeze', 'policy', 'effect', 'invariants', 'simulate', 'executed']),
  )
  expect(readdirSync(env.TMPDIR)).toEqual([])
})

test.each([
  ['at its end', undefined, 0],
  ['after Ctrl-C', 'SIGINT', 130],
] as const)('the demo leaves no process or folder %s', LONG, async (_, signal, exit) => {
  const env = { TMPDIR: tempDir() }
  const child = spawnCli(['demo'], { env })
  const ended = Promise.all([once(child, 'close'), text(child.stderr)])
  await new Promise((resolve) =>
    child.stdout.on('data', (chunk) => chunk.includes('\n1. ') && resolve(chunk)),
  )
  const anvil = Number(execFileSync('pgrep', ['-P', String(child.pid)]))
  if (signal) child.kill(signal)
  expect(await ended).toEqual([[exit, null], ''])
  expect(() => process.kill(anvil, 0)).toThrow('ESRCH')
  expect(readdirSync(env.TMPDIR)).toEqual([])
})

test.each(['hosted', 'free'])(
  'the demo plays on the %s node',
  { ...LONG, timeout: 600_000 },
  async (node) => {
    const { code, json, stdout } = await runCli<{ scenes: PlayedScene[] }>(['demo', '--node', node, '--json'])
    expect(code, stdout).toBe(0)
    expect(json.scenes).toHaveLength(14)
  },
)

test('a scene whose outcome differs fails the demo', async () => {
  const untrue: Scene = {
    title: 'Untrue',
    play: async ({ refused }) =>
      void (await refused(payUsdc('treasury', '1 USDC'), 'policy', 'TARGET_NOT_ALLOWED')),
  }
  const sandbox = await startDemo()
  await expect(playDemo(sandbox, undefined, [stranger, untrue]).finally(sandbox.stop)).rejects.toThrow(
    'it is executed',
  )
  rmSync(sandbox.dir, { recursive: true })
})
