import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, it, onTestFinished } from 'vitest'
import manifest from '../package.json' with { type: 'json' }
import { newToken } from './orchestrator/servers/support.ts'
import { cliEnv, cliPath } from './support/cli.ts'
import { exampleOf, runShell } from './support/examples.ts'
import { ON_SQLITE, setUpWorkspace, tempDir, useChain } from './support/workspace.ts'

const chain = await useChain()
const SERVICE = fileURLToPath(new URL('../service', import.meta.url))
const unit = readFileSync(join(SERVICE, 'interlock.service'), 'utf8')
const dockerfile = readFileSync(join(SERVICE, 'Dockerfile'), 'utf8')
const setting = (name: string): string => new RegExp(`^${name}=(.*)`, 'm').exec(unit)?.[1] ?? 'unset'
const instruction = (name: string): string =>
  new RegExp(`^${name} (.*)`, 'm').exec(dockerfile)?.[1] ?? 'unset'

const GATE = { uid: 10_001, gid: 10_001 }
const AGENT = { uid: 10_002, gid: 10_002 }
/** Only root can act as other users, and only where they can reach this checkout. */
const hasUsers =
  process.getuid?.() === 0 && spawnSync(process.execPath, [cliPath, '--version'], GATE).status === 0

/** Runs the guide's example under a root folder of its own, and gives what moves a path there. */
async function install(workspace: string): Promise<(text: string) => string> {
  const root = tempDir()
  chmodSync(root, 0o755)
  const moved = (text: string): string => text.replace(/\/(opt|var\/lib|etc)\//g, `${root}$&`)
  for (const folder of ['/opt/interlock/node_modules/.bin', '/var/lib/', '/etc/systemd/system'])
    mkdirSync(moved(folder), { recursive: true })
  const bin = `#!/bin/sh\nexec "${process.execPath}" "${cliPath}" "$@"\n`
  writeFileSync(moved('/opt/interlock/node_modules/.bin/interlock'), bin, { mode: 0o755 })
  const standIns = [
    'set -e; useradd() { :; }; systemctl() { :; }',
    `npm() { mkdir "$4/node_modules/${manifest.name}"; cp -r "${SERVICE}" "$_"; }`,
    `chown() { ${hasUsers ? `command chown "$1" ${GATE.uid}:${GATE.gid} "$3"` : ':'}; }`,
  ]
  const script = [...standIns, moved(exampleOf('guides/service', 'sh'))].join('\n')
  await runShell(script, root, { WORKSPACE: workspace })
  return moved
}

it("the unit's command and the image's serve a workspace that no other user can read", async () => {
  const w = await setUpWorkspace(chain, { env: ON_SQLITE })
  await w.close()
  const secrets = Object.entries({ ...w.env, INTERLOCK_TOKEN: newToken() }).filter(([, value]) => value)
  writeFileSync(join(w.dir, '.env'), secrets.map((entry) => entry.join('=')).join('\n'), { mode: 0o644 })
  chmodSync(w.dir, 0o755)
  const moved = await install(w.dir)
  expect(readFileSync(moved('/etc/systemd/system/interlock.service'), 'utf8')).toBe(unit)
  const cwd = moved(setting('WorkingDirectory'))
  expect(statSync(cwd).mode & 0o777).toBe(Number.parseInt(setting('StateDirectoryMode'), 8))

  const env = cliEnv({
    PATH: `${moved(instruction('ENV').replace(/^PATH=|:\$PATH/g, ''))}:${process.env.PATH}`,
  })
  const image: string[] = [...JSON.parse(instruction('ENTRYPOINT')), ...JSON.parse(instruction('CMD'))]
  // A test listens on loopback alone.
  const commands = [
    moved(setting('ExecStart')).split(' '),
    image.map((word) => word.replace('0.0.0.0', '127.0.0.1')),
  ]
  for (const [command = '', ...args] of commands) {
    const child = spawn(command, [...args, '--port', '0', '--json'], { cwd, env, ...(hasUsers && GATE) })
    onTestFinished(() => void child.kill('SIGKILL'))
    const { url } = JSON.parse(String((await once(child.stdout, 'data'))[0]))
    expect((await fetch(`${url}/healthz`)).status).toBe(200)
    const secretFiles = ['.env', 'interlock.json', '.interlock/store.db'].map((file) => join(cwd, file))
    for (const file of hasUsers ? secretFiles : []) {
      expect(spawnSync('head', ['-c1', file], GATE).status, file).toBe(0)
      expect(String(spawnSync('cat', [file], { ...AGENT, env: { ...env, LC_ALL: 'C' } }).stderr)).toContain(
        'Permission denied',
      )
    }
    child.kill('SIGTERM')
    expect(await once(child, 'close')).toEqual([0, null])
  }
})

it('the unit starts again after any failure, such as a signer that cannot be loaded yet', () => {
  expect(['Restart', 'RestartPreventExitStatus'].map(setting)).toEqual(['on-failure', 'unset'])
})

it('neither runs as root, and the image takes nothing but the packed file', () => {
  expect(['User', 'StateDirectoryMode', 'UMask', 'ProtectSystem', 'NoNewPrivileges'].map(setting)).toEqual([
    'interlock',
    '0700',
    '0077',
    'strict',
    'yes',
  ])
  expect(setting('WorkingDirectory')).toBe(`/var/lib/${setting('StateDirectory')}`)
  expect(instruction('USER')).toBe(`${GATE.uid}:${GATE.gid}`)
  expect(dockerfile.match(/^(COPY|ADD) \S+/gm)).toEqual([`COPY ${manifest.name}-*.tgz`])
  expect(instruction('RUN')).toMatch(/^npm install .* \/tmp\/\S+\.tgz \\$/)
  expect(manifest.files).toContain('service')
})
