import { randomBytes } from 'node:crypto'
import {
  type ConsoleSource,
  consoleLink,
  fileSource,
  gateSource,
  parseToken,
  sourceRoutes,
  startHttpServer,
} from '../../servers/index.ts'
import { readEnv } from '../../workspace/index.ts'
import { EXIT, type Invocation } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { integerOption } from '../options.ts'
import { print } from '../output.ts'
import { untilSignal } from '../signals.ts'
import { done } from '../style.ts'

/** `interlock audit view [FILE]`. It asks for no key, and stays up until a signal. */
export async function run({
  dir,
  json,
  args: [file],
  options,
}: Invocation<{ port?: string }>): Promise<number> {
  const port = integerOption(options.port, '--port') ?? 0
  const given = readEnv(dir, process.env).INTERLOCK_TOKEN
  const token = given ? parseToken(given, 'INTERLOCK_TOKEN') : randomBytes(24).toString('hex')

  async function serve(source: ConsoleSource): Promise<number> {
    const signal = untilSignal()
    const server = await startHttpServer({ port, token, routes: sourceRoutes(source) })
    // A token that was set outlives this process and opens `serve` too, so it is never printed.
    const url = given ? `${server.url}/` : consoleLink(server.url, token)
    const how = given ? 'It asks for INTERLOCK_TOKEN. ' : ''
    print({ json: { url }, text: [done(`The console is at ${url}`), `${how}Ctrl-C stops it.`] }, json)
    await signal
    await server.close()
    return EXIT.ok
  }

  if (file !== undefined) return serve(await fileSource(file))
  return withWorkspace(dir, ({ gate }) => serve(gateSource(gate)))
}
