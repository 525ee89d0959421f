import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import type { Dev } from '../../sandbox/dev.ts'
import { type CliOptions, spawnCli } from './cli.ts'

/** A running `interlock dev`, with what it reported. `stop` sends Ctrl-C and gives the exit code. */
export type RunningDev = Omit<Dev, 'cheats' | 'stop'> & { stop(): Promise<number | null> }

/** Starts `interlock dev` and waits until it is ready. */
export async function startDevCli(args: string[], options: CliOptions): Promise<RunningDev> {
  const child = spawnCli(['dev', '--json', ...args], options)
  const [closed, stderr] = [once(child, 'close'), text(child.stderr)]
  let output = ''
  for await (const chunk of child.stdout) {
    output += chunk
    if (output.endsWith('\n}\n')) break
  }
  const ready = JSON.parse(output || '{}')
  if (!ready.rpcUrl) throw new Error(`dev did not start: ${output}${await stderr}`)
  return {
    ...ready,
    async stop() {
      child.kill('SIGINT')
      return (await closed)[0]
    },
  }
}
