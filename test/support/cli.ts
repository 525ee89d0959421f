import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { inject } from 'vitest'

/** The bin, as bundled for this run. */
export const cliPath: string = inject('cliPath')

/** `dir` is the process's current folder. `env` is laid over an environment with none of Interlock's variables. */
export type CliOptions = {
  dir?: string
  env?: Record<string, string | undefined>
  input?: string | Uint8Array
}

/** How a command ended. `json` is set only with `--json`. */
export type CliResult<Json> = { code: number | null; stdout: string; stderr: string; json: Json }

const FOREIGN = /^(INTERLOCK_|KEEPERHUB_|INSIGHT_|NODE_OPTIONS$|NODE_EXTRA_CA_CERTS$)/

/** The environment that the bin runs in. */
export function cliEnv(env: CliOptions['env'] = {}): Record<string, string | undefined> {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !FOREIGN.test(name))),
    ...env,
  }
}

/** Starts the bin with its standard input open. The caller must see that it ends. */
export function spawnCli(
  args: string[],
  { dir, env }: Omit<CliOptions, 'input'> = {},
): ChildProcessWithoutNullStreams {
  return spawn(process.execPath, [cliPath, ...args], { cwd: dir, env: cliEnv(env) })
}

/** Runs the bin to its end. */
export async function runCli<Json = Record<string, unknown>>(
  args: string[],
  options: CliOptions = {},
): Promise<CliResult<Json>> {
  const child = spawnCli(args, options)
  // A command may end without reading its input.
  child.stdin.on('error', () => {}).end(options.input)
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ])
  // With --json, anything but exactly one document fails the test here.
  return { code, stdout, stderr, json: args.includes('--json') ? JSON.parse(stdout) : undefined }
}
