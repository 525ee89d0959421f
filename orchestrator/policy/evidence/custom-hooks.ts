import { createHash } from 'node:crypto'
import { readFile, stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { z } from 'zod'
import { printable, quote, toJson, within, withoutUrlPaths } from '../../base/index.ts'
import { assertBounded, messageOf, Refusal } from '../../model/index.ts'
import type { HookSettings } from '../write-policy.ts'
import { callModule } from './module-process.ts'
import type { WritePolicy, WriteVerdict } from './write-policy.ts'

const MAX_MODULE_BYTES = 1024 * 1024
const MAX_EVIDENCE_BYTES = 16 * 1024

const verdictSchema = z.strictObject({
  decision: z.enum(['allow', 'warn', 'block']),
  code: z.string().regex(/^[\w.-]{1,64}$/),
  reason: z.string().optional(),
  evidence: z.unknown().optional(),
  expiresAt: z.int().optional(),
  retryable: z.boolean().optional(),
})

/** The settings of a hook that a user wrote. */
export type CustomSettings = Exclude<HookSettings, { kind: 'price-safety' }>

/** Calls one function of a user's hook, within its time. Whatever goes wrong is a `Refusal`. */
export type CustomRunner = <Method extends keyof WritePolicy>(
  settings: CustomSettings,
  method: Method,
  argument: Parameters<Required<WritePolicy>[Method]>[0],
) => Promise<unknown>

/** Creates a runner for the hooks registered through the library, and for modules under `dir`. */
export function createCustomRunner(dir: string, registered: Record<string, WritePolicy>): CustomRunner {
  const known = new Map(Object.entries(registered))
  const sources = new Map<string, Buffer>()

  return async (settings, method, argument) => {
    const { timeoutMs } = settings
    if (settings.kind === 'registered') {
      const hook = known.get(settings.name)
      if (!hook) throw new Refusal('HOOK_UNAVAILABLE', 'no hook of this name is registered')
      return runHere(async () => hook[method]?.(argument as never), timeoutMs)
    }
    const { path, sha256 } = settings
    // It runs the very bytes that were hashed, so that no later edit can matter.
    const source = sources.get(sha256) ?? (await readPinned(dir, path, sha256))
    sources.set(sha256, source)
    const { kind, text } = await callModule(sha256, source, { method, argument, timeoutMs })
    if (kind === 'answered') return JSON.parse(text)
    if (kind === 'late') throw late(timeoutMs)
    if (kind === 'no-hook') throw unavailable(path, 'exports no beforeWrite')
    if (kind === 'not-loaded')
      throw unavailable(
        path,
        'could not be loaded; it must be one ES module that imports only node: built-ins',
      )
    throw kind === 'threw' ? threw(text) : new Refusal('HOOK_FAILED', text, { retryable: true })
  }
}

/** A registered hook is part of the caller's own program, so it runs in this thread. */
async function runHere(run: () => Promise<unknown>, timeoutMs: number): Promise<unknown> {
  const deadline = performance.now() + timeoutMs
  const giveUp = (): never => {
    throw late(timeoutMs)
  }
  const answer = await within(
    timeoutMs,
    run().catch((error) => Promise.reject(threw(error))),
    giveUp,
  )
  // A hook that holds the thread cannot be interrupted, but its late answer does not count.
  return performance.now() > deadline ? giveUp() : answer
}

function late(timeoutMs: number): Refusal {
  return new Refusal('HOOK_TIMEOUT', `it did not answer within ${timeoutMs} ms`, { retryable: true })
}

function threw(error: unknown): Refusal {
  return new Refusal('HOOK_FAILED', `it threw: ${withoutUrlPaths(messageOf(error))}`, { retryable: true })
}

function unavailable(path: string, problem: string): Refusal {
  return new Refusal('HOOK_UNAVAILABLE', `the module ${quote(path)} ${problem}`)
}

/** A module's bytes. Throws a `Refusal` unless they have the hash that the policy pins. */
export async function readPinned(dir: string, path: string, sha256: string): Promise<Buffer> {
  const file = resolve(dir, path)
  const found = await stat(file).catch(({ code }: NodeJS.ErrnoException) => {
    if (code === 'ENOENT') return undefined
    throw unavailable(path, `cannot be read (${code})`)
  })
  if (!found?.isFile() || found.size > MAX_MODULE_BYTES)
    throw unavailable(path, 'is not a file of at most 1 MB')
  const bytes = await readFile(file)
  if (createHash('sha256').update(bytes).digest('hex') !== sha256.replace(/^0x/, ''))
    throw unavailable(path, 'does not have the SHA-256 that the policy pins')
  return bytes
}

/** Checks and copies a hook's answer. Throws a `Refusal` if it is malformed or too large. */
export function readVerdict(answer: unknown): WriteVerdict {
  try {
    const { reason, evidence, ...rest } = verdictSchema.parse(answer)
    assertBounded(evidence, 'evidence', MAX_EVIDENCE_BYTES)
    const copy = evidence === undefined ? undefined : toJson(evidence)
    z.string().max(MAX_EVIDENCE_BYTES).optional().parse(JSON.stringify(copy))
    return { ...rest, reason: reason && withoutUrlPaths(printable(reason)), evidence: copy }
  } catch {
    throw new Refusal('HOOK_INVALID', 'its answer is not a verdict with at most 16 KB of JSON as evidence')
  }
}
