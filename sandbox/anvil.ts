import { type ChildProcess, spawn } from 'node:child_process'
import { createRequire } from 'node:module'
import type { Hex } from 'viem'
import { z } from 'zod'
import { printable } from '../orchestrator/base/index.ts'
import { createRpc, createScrubber, parseNodeUrl, shownOrigin } from '../orchestrator/chain/index.ts'
import { InputError, InterlockError, messageOf } from '../orchestrator/model/index.ts'

/** The keys of anvil's first funded accounts. Everyone knows them: never use one on a real chain. */
export const ANVIL_KEYS = [
  '0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80',
  '0x59c6995e998f97a5a0044966f0945389dc9e86dae88c7a8412f4603b6b78690d',
  '0x5de4111afa1a4b94908f83103eb1f1706367c2e68ca870fc3fb9a804cdab365a',
  '0x7c852118294e51e653712a81e05800f419141751be58f605c371e15141b007a6',
  '0x47e179ec197488593b187f80a00eb0da91f1b9d0b13f8733639f19c30a34926a',
  '0x8b3a350cf5c34c9194ca85829a2df0ec3153be0318b5e2d3348e872092edffba',
  '0x92db14e403b83dfe3df233f83dfa3a0d7096f21ca9b0d6d6b8d88b2b4ec1564e',
  '0x4bbbf85ce3377467afe5d46f804f221813b2bb87f24d81f60f1fcdbf7cbf4356',
  '0xdbda1821b80551c9d65939329250298aa3472ba22feea921c0cf5d620ea67b97',
  '0x2a871d0798f97d79848a013d4936a73bf4cc922c825d33c1cf7073dff6d409c6',
] as const satisfies readonly Hex[]

/** A running local chain. `stop` resolves once the process is gone, and may be called twice. */
export type Anvil = { url: string; pid: number; stop(): Promise<void> }

/** How to start anvil. */
export type AnvilOptions = {
  /** Defaults to Base Sepolia's, 84532. */
  chainId?: number
  /** Defaults to any free port. */
  port?: number
  forkUrl?: string
  /** Further flags. Not `--quiet`: the port is read from anvil's greeting. */
  args?: string[]
}

const START_TIMEOUT_MS = 60_000
const STOP_TIMEOUT_MS = 2_000
const KEPT_OUTPUT = 8_192
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

const running = new Set<ChildProcess>()

/** Refuses a number that is no port. */
export function assertPort(port = 0): void {
  if (!Number.isInteger(port) || port < 0 || port > 65_535)
    throw new InputError('--port', `${port} is not a port`, 'use a whole number up to 65535')
}

/** The error for a port that something else listens on. */
export function portInUse(port: number): InputError {
  return new InputError('--port', `port ${port} is in use`, 'choose another, or stop what listens there')
}

/** Starts anvil on 127.0.0.1. It ends with this process at the latest. */
export async function startAnvil(options: AnvilOptions = {}): Promise<Anvil> {
  const { chainId = 84532, port = 0, forkUrl, args = [] } = options
  assertPort(port)
  const fork = forkUrl === undefined ? undefined : parseNodeUrl(forkUrl, '--fork')
  const flags = ['--host', '127.0.0.1', '--port', String(port), '--chain-id', String(chainId)]
  if (fork) flags.push('--fork-url', fork.href, '--no-storage-caching')
  const child = spawn(anvilBinary(), [...flags, ...args], {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...process.env, NO_COLOR: '1' },
  })
  const closed = new Promise<void>((resolve) => child.once('close', () => resolve()))
  tieToProcess(child)

  async function stop(): Promise<void> {
    // SIGTERM first, so that anvil deletes the old states it keeps on disk.
    child.kill('SIGTERM')
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS)
    await closed
    clearTimeout(timer)
  }

  try {
    const url = await listeningUrl(child)
    await silence(url)
    return { url, pid: child.pid as number, stop }
  } catch (error) {
    await stop()
    throw startFailure((error as Error).message, port, fork)
  }
}

/** The command that npm links is a wrapper, which hides exit codes and orphans the node when killed. */
function anvilBinary(): string {
  const platform = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`
  const file = process.platform === 'win32' ? 'anvil.exe' : 'anvil'
  try {
    const wrapper = createRequire(import.meta.url).resolve('@foundry-rs/anvil/package.json')
    return createRequire(wrapper).resolve(`@foundry-rs/anvil-${platform}/bin/${file}`)
  } catch (cause) {
    const hint = 'install again with optional dependencies: npm install --include=optional'
    throw new InterlockError('ANVIL_MISSING', `anvil is not installed for ${platform}`, { hint, cause })
  }
}

function listeningUrl(child: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    let greeting = ''
    let complaint = ''
    const timer = setTimeout(() => reject(new Error('it did not listen in time')), START_TIMEOUT_MS).unref()
    child.stderr?.on('data', (chunk) => {
      if (complaint.length < KEPT_OUTPUT) complaint += chunk
    })
    child.stdout?.on('data', (chunk) => {
      greeting = (greeting + chunk).slice(-KEPT_OUTPUT)
      const address = /Listening on (127\.0\.0\.1:\d+)\s/.exec(greeting)?.[1]
      if (!address) return
      clearTimeout(timer)
      for (const stream of [child.stdout, child.stderr]) stream?.removeAllListeners('data').resume()
      resolve(`http://${address}`)
    })
    child.on('error', (error) => reject(new Error(messageOf(error))))
    child.once('close', (code, signal) => reject(new Error(complaint || `it ended with ${signal ?? code}`)))
  })
}

/** With its request log on, anvil would stall on a full pipe whenever this process is busy. */
async function silence(url: string): Promise<void> {
  const rpc = createRpc({ urls: [url] })
  await rpc.request('anvil_setLoggingEnabled', [false], z.unknown()).finally(rpc.close)
}

function startFailure(output: string, port: number, fork: URL | undefined): InterlockError {
  if (/already in use|os error 10048/i.test(output)) return portInUse(port)
  const reason = printable(
    createScrubber(fork ? [fork] : [])(output)
      .replace(/\s+/g, ' ')
      .trim(),
  )
  if (!fork) return new InterlockError('ANVIL_FAILED', `anvil did not start: ${reason}`)
  return new InterlockError('ANVIL_FAILED', `anvil could not fork ${shownOrigin(fork)}: ${reason}`, {
    hint: 'check that the URL is a JSON-RPC node and that it is up',
  })
}

function tieToProcess(child: ChildProcess): void {
  if (running.size === 0) {
    process.on('exit', endAll)
    // First in line, so that handlers added with `once` are still there to be counted.
    for (const signal of SIGNALS) process.prependListener(signal, onSignal)
  }
  running.add(child)
  child.once('close', () => {
    running.delete(child)
    if (running.size === 0) untie()
  })
}

function untie(): void {
  process.off('exit', endAll)
  for (const signal of SIGNALS) process.off(signal, onSignal)
}

function endAll(): void {
  for (const child of running) child.kill('SIGTERM')
  running.clear()
  untie()
}

function onSignal(signal: NodeJS.Signals): void {
  endAll()
  // Listening took away the signal's default, which is to end the process.
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal)
}
