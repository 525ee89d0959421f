import { type ChildProcess, spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { build } from 'tsdown'
import { z } from 'zod'
import type { Action } from '../../orchestrator/index.ts'
import { type Decision, decisionSchema } from '../../orchestrator/model/index.ts'
import { cli } from '../../tsdown.config.ts'

const ANSWER_MS = 120_000
// Lets the soak ask a replica what it holds after a full collection.
const PROBE = `data:text/javascript,process.on('message',()=>{gc();process.send(process.memoryUsage())})`

const logLine = z.looseObject({
  message: z.string(),
  event: z.string().optional(),
  text: z.string().optional(),
})
const mcpAnswer = z.object({ result: z.object({ structuredContent: decisionSchema }) })

type Replica = { child: ChildProcess; url?: string; wasKilled?: boolean }

/** Some `interlock serve --watch` processes on one workspace, numbered from 0. */
export type Fleet = {
  start(slot: number): Promise<void>
  /** SIGKILL. */
  kill(slot: number): Promise<void>
  /** The slot of the living replica whose watcher leads, or -1. */
  leader(): number
  /** Sends through MCP. Gives nothing if the replica is down or dies before it answers. */
  send(slot: number, action: Action): Promise<Decision | undefined>
  memory(slot: number): Promise<NodeJS.MemoryUsage>
  /** How often the lead passed from a killed replica to another. */
  takeovers: number
  problems: string[]
  stop(): Promise<void>
}

/** Bundles the bin as it now is, and gives a fleet with no replica started. */
export async function createFleet(dir: string, env: Record<string, string | undefined>): Promise<Fleet> {
  const cache = fileURLToPath(new URL('../../cache', import.meta.url))
  mkdirSync(cache, { recursive: true })
  const outDir = mkdtempSync(join(cache, 'replicas-'))
  await build({ ...cli, outDir, config: false, logLevel: 'error', report: false })
  const token = randomBytes(16).toString('hex')
  const replicas: Replica[] = []
  let leader: Replica | undefined
  process.on('exit', () => {
    for (const { child } of Object.values(replicas)) child.kill('SIGKILL')
    rmSync(outDir, { recursive: true, force: true })
  })

  function hear(replica: Replica, line: string): void {
    const said = line.startsWith('{') ? logLine.parse(JSON.parse(line)) : undefined
    if (!said || said.level === 'error' || said.event === 'frozen')
      fleet.problems.push(`a replica said: ${line}`)
    if (said?.event !== 'leading' || leader === replica || replica.wasKilled) return
    if (leader?.wasKilled) fleet.takeovers++
    else if (leader) fleet.problems.push('a watcher took the lead from one that was alive')
    leader = replica
  }

  const fleet: Fleet = {
    takeovers: 0,
    problems: [],
    leader: () => (leader ? replicas.indexOf(leader) : -1),
    async start(slot) {
      const args = [
        '--expose-gc',
        '--import',
        PROBE,
        join(outDir, 'cli.js'),
        'serve',
        '--port',
        '0',
        '--watch',
      ]
      const child = spawn(process.execPath, args, {
        cwd: dir,
        env: { ...env, INTERLOCK_TOKEN: token },
        stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      })
      const replica: Replica = { child }
      replicas[slot] = replica
      child.on(
        'exit',
        (code) => replica.wasKilled || fleet.problems.push(`a replica ended by itself with ${code}`),
      )
      createInterface(child.stderr as NodeJS.ReadableStream).on('line', (line) => hear(replica, line))
      for await (const line of createInterface(child.stdout as NodeJS.ReadableStream)) {
        replica.url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0]
        if (replica.url) return
      }
      throw new Error(`a replica did not start: ${fleet.problems.join('\n')}`)
    },
    async kill(slot) {
      const replica = replicas[slot]
      if (!replica) return
      Object.assign(replica, { wasKilled: true, url: undefined })
      if (replica.child.kill('SIGKILL')) await once(replica.child, 'exit')
    },
    async send(slot, action) {
      const replica = replicas[slot]
      if (!replica?.url) return undefined
      const params = { name: 'send_action', arguments: { action } }
      const body = await fetch(`${replica.url}/mcp`, {
        method: 'POST',
        headers: {
          authorization: `Bearer ${token}`,
          accept: 'application/json, text/event-stream',
          'content-type': 'application/json',
        },
        body: JSON.stringify({ jsonrpc: '2.0', id: action.idempotencyKey, method: 'tools/call', params }),
        signal: AbortSignal.timeout(ANSWER_MS),
      })
        .then((response) => response.json())
        .catch(() => undefined)
      const decision = mcpAnswer.safeParse(body).data?.result.structuredContent
      if (body && !decision) fleet.problems.push(`an answer held no decision: ${JSON.stringify(body)}`)
      return decision
    },
    async memory(slot) {
      const { child } = replicas[slot] as Replica
      child.send('memory')
      return (await once(child, 'message'))[0]
    },
    stop: async () => void (await Promise.all(replicas.map((_, slot) => fleet.kill(slot)))),
  }
  return fleet
}
