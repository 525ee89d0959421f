import { execFile } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { cliEnv, cliPath } from './cli.ts'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** The examples in a language on a page of the manual, from a heading on if one is given. */
export function examplesOf(page: string, language: string, heading?: string): string[] {
  const text = readFileSync(`${ROOT}docs/${page}.md`, 'utf8')
  const part = heading ? (text.split(`\n## ${heading}\n`)[1] ?? '') : text
  return [...part.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(
    ([, code = '']) => code,
  )
}

/** The first of `examplesOf`, which must exist. */
export function exampleOf(page: string, language: string, heading?: string): string {
  const [code] = examplesOf(page, language, heading)
  if (!code) throw new Error(`docs/${page}.md has no ${language} example ${heading ?? ''}`)
  return code
}

/** Runs shell commands in a folder where the bin is installed, and gives what they printed. */
export async function runShell(
  script: string,
  cwd: string,
  env: Record<string, string> = {},
): Promise<string> {
  const bin = join(cwd, 'node_modules/.bin')
  mkdirSync(bin, { recursive: true })
  writeFileSync(join(bin, 'interlock'), `#!/bin/sh\nexec "${process.execPath}" "${cliPath}" "$@"\n`, {
    mode: 0o755,
  })
  const options = { cwd, env: cliEnv({ PATH: `${bin}:${process.env.PATH}`, ...env }) }
  return (await promisify(execFile)('bash', ['-c', script], options)).stdout
}

/** Runs a script beside this project's packages, and gives what it printed. */
export async function runScript(code = '', env: Record<string, string>): Promise<string> {
  const args = ['--input-type=module', '-e', code]
  return (await promisify(execFile)(process.execPath, args, { cwd: ROOT, env })).stdout
}
