import { type ChildProcess, execFile, execFileSync, spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import pg from 'pg'

const DEBIAN = '/usr/lib/postgresql'
const START_TIMEOUT_MS = 60_000

const BIN = [
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN) : []).map((version) => join(DEBIAN, version, 'bin')),
  ...(process.env.PATH ?? '').split(delimiter),
].find((dir) => ['initdb', 'postgres'].every((name) => existsSync(join(dir, name))))

/** Whether the tests that need PostgreSQL run. In CI they always do, and fail without it. */
export const HAS_POSTGRES: boolean = BIN !== undefined || Boolean(process.env.REQUIRE_POSTGRES)

/** The server that every workspace uses under `npm run test:postgres`. */
export const SUITE_POSTGRES: string | undefined = process.env.SUITE_POSTGRES_URL

/** A throwaway PostgreSQL on loopback, whose `url` holds a password. */
export type TestPostgres = {
  url: string
  /** Ends it as a crash would, and starts it again on the same data and port. */
  restart(downMs?: number): Promise<void>
  /** Ends it and removes its data. */
  stop(): Promise<void>
}

/** A port that nothing listens on. */
export async function freePort(): Promise<number> {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

/** Runs one statement on a connection of its own. */
export async function query<Row = Record<string, unknown>>(url: string, text: string): Promise<Row[]> {
  const client = new pg.Client(url).on('error', () => {})
  await client.connect()
  return (await client.query(text).finally(() => client.end())).rows
}

/** The URL of a new, empty schema: a store of its own, at a fraction of a database's cost. */
export async function newSchema(url: string): Promise<string> {
  const schema = `store_${randomBytes(8).toString('hex')}`
  await query(url, `create schema ${schema}`)
  return withSetting(url, `search_path=${schema}`)
}

/** A URL whose sessions start with one more server setting. */
export function withSetting(url: string, setting: string): string {
  const parsed = new URL(url)
  parsed.searchParams.set('options', `${parsed.searchParams.get('options') ?? ''} -c ${setting}`.trim())
  return parsed.href
}

/** PostgreSQL refuses to run as root. */
function serverUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'postgres'], { encoding: 'utf8' }))
  return { uid: id('-u'), gid: id('-g') }
}

/** Starts a PostgreSQL in a temporary folder. It ends with this process at the latest. */
export async function startPostgres(): Promise<TestPostgres> {
  if (!BIN) throw new Error("PostgreSQL is not installed: install Debian's postgresql, or put initdb on PATH")
  const [dir, user, password] = [
    mkdtempSync(join(tmpdir(), 'interlock-pg-')),
    serverUser(),
    randomBytes(12).toString('hex'),
  ]
  const [data, passwordFile] = [join(dir, 'data'), join(dir, 'password')]
  writeFileSync(passwordFile, password)
  if (user) for (const path of [dir, passwordFile]) chownSync(path, user.uid, user.gid)
  const options = { ...user, cwd: dir }
  const flags = ['--username=interlock', '--auth=password', '--encoding=UTF8', '--locale=C', '--no-sync']
  await promisify(execFile)(join(BIN, 'initdb'), [...flags, `--pwfile=${passwordFile}`, data], options)

  const port = await freePort()
  const url = `postgres://interlock:${password}@127.0.0.1:${port}/postgres`
  // Only the server is ever crashed, never the machine, so what it wrote survives unsynced.
  const settings = [
    'listen_addresses=127.0.0.1',
    `port=${port}`,
    'unix_socket_directories=',
    'fsync=off',
    'max_connections=300',
  ]
  const args = ['-D', data, ...settings.flatMap((setting) => ['-c', setting])]
  let server: ChildProcess
  const isRunning = (): boolean => server.exitCode === null && server.signalCode === null
  const quit = (): boolean => server.kill('SIGQUIT')

  const start = async (): Promise<void> => {
    let log = ''
    server = spawn(join(BIN, 'postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] })
    server.stderr?.on('data', (chunk) => {
      log = (log + chunk).slice(-2_000)
    })
    for (const deadline = Date.now() + START_TIMEOUT_MS; ; await sleep(25)) {
      if (await query(url, 'select 1').catch(() => undefined)) return
      if (!isRunning() || Date.now() > deadline) throw new Error(`PostgreSQL did not start: ${log}`)
    }
  }
  async function crash(): Promise<void> {
    if (isRunning() && quit()) await once(server, 'exit')
  }

  process.on('exit', quit)
  await start()
  return {
    url,
    async restart(downMs = 0) {
      await crash()
      await sleep(downMs)
      await start()
    },
    async stop() {
      process.off('exit', quit)
      await crash()
      rmSync(dir, { recursive: true, force: true })
    },
  }
}

/** Vitest's global set-up under `npm run test:postgres`. */
export async function setup(): Promise<() => Promise<void>> {
  const { url, stop } = await startPostgres()
  process.env.SUITE_POSTGRES_URL = url
  return stop
}
