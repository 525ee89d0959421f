import { join } from 'node:path'
import { parse } from 'dotenv'
import { InputError } from '../base/errors.ts'
import { readTextFile } from './files.ts'

/** Environment variables. */
export type Env = Readonly<Record<string, string | undefined>>

/** The environment laid over a workspace's `.env`. An empty value counts as unset. */
export function readEnv(dir: string, env: Env): Env {
  const text = readTextFile(join(dir, '.env'), '.env') ?? ''
  if (text.includes('\0'))
    throw new InputError('.env', 'holds NUL bytes (perhaps UTF-16)', 'Save it as UTF-8.')
  const entries = [...Object.entries(parse(text)), ...Object.entries(env)]
  return Object.fromEntries(entries.filter(([, value]) => value?.trim()))
}
