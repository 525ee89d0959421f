import { createHash } from 'node:crypto'
import { readFile, stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { z } from 'zod'
import { within } from '../base/async.ts'
import { messageOf, Refusal } from '../base/errors.ts'
import { toJson } from '../base/json.ts'
import { assertBounded } from '../base/json-text.ts'
import { printable, quote } from '../base/text.ts'
import type { HookSettings } from '../policy/write-policy.ts'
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

/** Finds a user's hook and hands it to `use`, all within its time. Whatever goes wrong is a `Refusal`. */
export type CustomRunner = <T>(
  settings: CustomSettings,
  use: (hook: WritePolicy) => T | Promise<T>,
) => Promise<T>

/** Creates a runner for the hooks registered through the library, and for modules under `dir`. */
export function createCustomRunner(dir: string, registered: Record<string, WritePolicy>): CustomRunner {
  const known = new Map(Object.entries(registered))
  const modules = new Map<string, WritePolicy>()

  async function find(settings: CustomSettings): Promise<WritePolicy> {
    if (settings.kind === 'registered') {
      const hook = known.get(settings.name)
      if (hook) return hook
      throw new Refusal('HOOK_UNAVAILABLE', 'no hook of this name is registered')
    }
    const hook = modules.get(settings.sha256) ?? (await importPinned(dir, settings.path, settings.sha256))
    modules.set(settings.sha256, hook)
    return hook
  }

  return async (settings, use) => {
    const deadline = performance.now() + settings.timeoutMs
    const late = (): never => {
      throw new Refusal('HOOK_TIMEOUT', `it did not answer within ${settings.timeoutMs} ms`, {
        retryable: true,
      })
    }
    const run = async (hook: WritePolicy) => {
      try {
        return await use(hook)
      } catch (error) {
        throw new Refusal('HOOK_FAILED', `it threw: ${withoutUrlPaths(messageOf(error))}`, {
          retryable: true,
        })
      }
    }
    const result = await within(settings.timeoutMs, find(settings).then(run), late)
    // A hook that holds the thread cannot be interrupted, but its late answer does not count.
    return performance.now() > deadline ? late() : result
  }
}

function unavailable(path: string, problem: string): Refusal {
  return new Refusal('HOOK_UNAVAILABLE', `the module ${quote(path)} ${problem}`)
}

/** A module's bytes. Throws a `Refusal` unless they have the hash that the policy pins. */
export async function readPinned(dir: string, path: string, sha256: string): Promise<Buffer> {
  const file = resolve(dir, path)
  const found = await stat(file).catch(() => undefined)
  if (!found?.isFile() || found.size > MAX_MODULE_BYTES)
    throw unavailable(path, 'is not a file of at most 1 MB')
  const bytes = await readFile(file)
  if (createHash('sha256').update(bytes).digest('hex') !== sha256.replace(/^0x/, ''))
    throw unavailable(path, 'does not have the SHA-256 that the policy pins')
  return bytes
}

/** Runs the very bytes that were hashed, so that no edit between reading and importing can matter. */
async function importPinned(dir: string, path: string, sha256: string): Promise<WritePolicy> {
  const bytes = await readPinned(dir, path, sha256)
  const module = await import(`data:text/javascript;base64,${bytes.toString('base64')}`).catch(() => {
    throw unavailable(path, 'could not be loaded; it must be one ES module that imports only node: built-ins')
  })
  const hook = module.default ?? module
  if (typeof hook.beforeWrite !== 'function') throw unavailable(path, 'exports no beforeWrite')
  return hook
}

/** Providers put keys in URLs, and errors repeat them. */
function withoutUrlPaths(text: string): string {
  return text.replace(/\b(https?|wss?):\/\/(?:[^\s/]*@)?([^\s/?#]*)\S*/gi, '$1://$2')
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
