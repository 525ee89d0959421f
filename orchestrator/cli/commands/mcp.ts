import { Console } from 'node:console'
import { finished } from 'node:stream/promises'
import { messageOf } from '../../model/index.ts'
import { assertAgentNamed } from '../../owner/index.ts'
import { assertServable, createMcpServer, startService, stdioTransport } from '../../servers/index.ts'
import { EXIT, type Invocation } from '../command.ts'
import { log } from '../log.ts'
import { withWorkspace } from '../open.ts'
import { untilSignal } from '../signals.ts'

/** `interlock mcp`. It ends when its host closes standard input. */
export function run({ dir, options: { agent } }: Invocation<{ agent?: string }>): Promise<number> {
  // Standard output is the protocol's, whatever a write-policy hook prints.
  globalThis.console = new Console(process.stderr)
  return withWorkspace(dir, async (workspace) => {
    if (agent !== undefined) await assertAgentNamed(workspace.gate, agent, '--agent')
    await assertServable(workspace)
    const service = startService(workspace, { log })
    service.startAlerts()
    const server = createMcpServer(service.interlockFor(agent))
    const closed = new Promise<void>((resolve) => {
      server.onclose = resolve
    })
    await server.connect(stdioTransport(process.stdin, process.stdout, log))
    const inputEnded = finished(process.stdin).catch((error) =>
      log('warn', 'input', { problem: messageOf(error) }),
    )
    await Promise.race([untilSignal(), closed, inputEnded])
    // This aborts the calls in progress, so that their retries find the same decisions.
    await server.close()
    await service.stop()
    return EXIT.ok
  })
}
