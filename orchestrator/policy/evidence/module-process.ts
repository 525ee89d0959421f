import { spawn } from 'node:child_process'
import { z } from 'zod'
import { within, withoutUrlPaths } from '../../base/index.ts'
import { messageOf } from '../../model/index.ts'
import { MODULE_HOST, SILENT_END } from './module-host.ts'
import type { WritePolicy } from './write-policy.ts'

/** How long Node may take to start. None of the hook's code runs meanwhile, so it is not the hook's time. */
const START_MS = 20_000

const WITHHELD = /^(INTERLOCK_|KEEPERHUB_|INSIGHT_API_KEY$|PGPASSWORD$|NODE_OPTIONS$)|PRIVATE_?KEY|MNEMONIC/i

const replySchema = z.object({
  kind: z.enum(['ready', 'answered', 'threw', 'no-hook', 'not-loaded', 'crashed']),
  id: z.int().optional(),
  text: z.string().default(''),
})

/** How a call to a hook ended. `text` is the answer as JSON, or the error. */
export type Outcome = { kind: z.output<typeof replySchema>['kind'] | 'late'; text: string }

/** One of a hook's functions, with what it is given and how long it has. */
export type HookCall = { method: keyof WritePolicy; argument: unknown; timeoutMs: number }

type ModuleProcess = (call: HookCall) => Promise<Outcome>

/** By the module's hash. Every gate in this process shares them, as it would share an import. */
const running = new Map<string, ModuleProcess>()

/**
 * Calls a module in a process of its own, where it can neither end nor stall the gate. The process
 * starts at the first call and again after a fault, and does not keep this one alive.
 */
export function callModule(sha256: string, source: Buffer, call: HookCall): Promise<Outcome> {
  const current = running.get(sha256) ?? start(source, () => running.delete(sha256))
  running.set(sha256, current)
  return current(call)
}

function start(source: Buffer, onRetired: () => void): ModuleProcess {
  const child = spawn(process.execPath, ['--input-type=module', '--eval', MODULE_HOST], {
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.test(name))),
    // Standard output may be carrying MCP or JSON, so whatever the hook prints goes to standard error.
    stdio: ['ignore', 2, 2, 'ipc'],
    serialization: 'advanced',
    windowsHide: true,
  })
  child.unref()
  child.channel?.unref()
  const waiting = new Map<number | undefined, (outcome: Outcome) => void>()
  let lastId = 0
  let calls = 0
  let isRetired = false
  let ending: Outcome | undefined

  /** It gets no new calls, and is ended once those that it has are over. */
  function retire(): void {
    if (!isRetired) onRetired()
    isRetired = true
    if (calls === 0) child.kill('SIGKILL')
  }

  function end(text: string): void {
    if (!isRetired && calls === 0) process.emitWarning(`a hook failed after it had answered: ${text}`)
    ending ??= { kind: 'crashed', text }
    for (const settle of waiting.values()) settle(ending)
    retire()
  }

  function reply(id: number | undefined, ms: number): Promise<Outcome> {
    const heard = new Promise<Outcome>((settle) => (ending ? settle(ending) : waiting.set(id, settle)))
    return within<Outcome>(ms, heard, () => ({ kind: 'late', text: '' })).finally(() => waiting.delete(id))
  }

  child.on('error', (error) => end(messageOf(error)))
  child.on('close', () => end(SILENT_END))
  child.on('message', (message) => {
    const { data } = replySchema.safeParse(message)
    if (data?.kind === 'crashed') end(`nothing caught its error: ${withoutUrlPaths(messageOf(data.text))}`)
    else if (data) waiting.get(data.id)?.(data)
  })
  const started = reply(undefined, START_MS).then((outcome) => {
    if (outcome.kind === 'ready') child.send({ source: source.toString('base64') })
    return outcome
  })

  return async ({ method, argument, timeoutMs }) => {
    const id = ++lastId
    calls++
    let outcome = await started
    if (outcome.kind === 'ready') {
      child.send({ id, method, argument })
      outcome = await reply(id, timeoutMs)
    }
    calls--
    // A late hook may be in an endless loop, and nothing but ending it can stop that.
    if (isRetired || !['answered', 'threw'].includes(outcome.kind)) retire()
    return outcome
  }
}
