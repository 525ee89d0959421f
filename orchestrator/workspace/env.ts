import { join } from 'node:path'
import { parse } from 'dotenv'
import { InputError } from '../model/index.ts'
import { type EnvFault, findEnvFaults } from './env-faults.ts'
import { readTextFile } from './files.ts'

/** Environment variables. */
export type Env = Readonly<Record<string, string | undefined>>

function layOver(dir: string, env: Env): { env: Env; faults: EnvFault[] } {
  const text = readTextFile(join(dir, '.env'), '.env') ?? ''
  const values = parse(text)
  const faults = findEnvFaults(text, values)
  const sound = Object.entries(values).filter(([name]) => !faults.some(({ variable }) => variable === name))
  const entries = [...sound, ...Object.entries(env)]
  return { env: Object.fromEntries(entries.filter(([, value]) => value?.trim())), faults }
}

function errorOf({ line, problem, hint }: EnvFault, more = ''): InputError {
  return new InputError(`.env: line ${line}`, problem + more, hint)
}

/** The environment laid over a workspace's `.env`. An empty value counts as unset. */
export function readEnv(dir: string, given: Env): Env {
  const { env, faults } = layOver(dir, given)
  if (faults[0]) throw errorOf(faults[0])
  return env
}

/** As `readEnv`, but bad lines are skipped, unless one of them may be what names the store. */
export function salvageEnv(dir: string, given: Env): { env: Env; skipped: InputError[] } {
  const { env, faults } = layOver(dir, given)
  const doubt = faults.find(({ mayNameStore }) => mayNameStore)
  if (doubt && !env.INTERLOCK_DATABASE_URL)
    throw errorOf(doubt, ', so it is not known which store to freeze, and nothing was frozen')
  return { env, skipped: faults.map((fault) => errorOf(fault)) }
}
