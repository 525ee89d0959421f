import { appendFileSync, existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { printable } from '../base/index.ts'
import { InputError, messageOf } from '../model/index.ts'
import { INVARIANTS_FILE, POLICY_FILE } from '../policy/index.ts'
import { readTextFile, writeJsonFile } from './files.ts'
import { SCHEMA_DIR, schemaRef, writeJsonSchemas } from './json-schemas.ts'
import type { PolicyFiles } from './starter.ts'

const IGNORED = ['.env', '.interlock/', 'backups/']

/** The files that were written, and those that were there already. */
export type Scaffold = { written: string[]; kept: string[] }

/** Writes the schemas, a `.gitignore` that keeps secrets out, and whichever policy files are missing. */
export function scaffold(dir: string, { policy, invariants }: PolicyFiles): Scaffold {
  try {
    mkdirSync(dir, { recursive: true })
  } catch (error) {
    throw new InputError('--dir', `${printable(dir)} cannot be a folder (${messageOf(error).split(',')[0]})`)
  }
  const result: Scaffold = { written: ignoreSecrets(dir), kept: [] }
  writeJsonSchemas(join(dir, SCHEMA_DIR))
  const keepOrWrite = (name: string, content: object): void => {
    const isThere = existsSync(join(dir, name))
    if (!isThere) writeJsonFile(join(dir, name), content)
    result[isThere ? 'kept' : 'written'].push(name)
  }
  // Starter caps name starter tokens, which a policy that is kept may not list.
  const caps = existsSync(join(dir, POLICY_FILE)) ? { version: 1 } : invariants
  keepOrWrite(POLICY_FILE, { $schema: schemaRef('policy', '..'), ...policy })
  keepOrWrite(INVARIANTS_FILE, { $schema: schemaRef('invariants', '..'), ...caps })
  return result
}

function ignoreSecrets(dir: string): string[] {
  const path = join(dir, '.gitignore')
  const text = readTextFile(path, '.gitignore') ?? ''
  const lines = text.split('\n').map((line) => line.trim())
  const missing = IGNORED.filter((pattern) => !lines.includes(pattern))
  if (missing.length === 0) return []
  appendFileSync(path, `${lines.at(-1) ? '\n' : ''}${missing.join('\n')}\n`)
  return ['.gitignore']
}
