import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** The examples in a language on a page of the manual, from a heading on if one is given. */
export function examplesOf(page: string, language: string, heading?: string): string[] {
  const text = readFileSync(`${ROOT}docs/${page}.md`, 'utf8')
  const part = heading ? (text.split(`\n## ${heading}\n`)[1] ?? '') : text
  return [...part.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(
    ([, code = '']) => code,
  )
}

/** Runs a script beside this project's packages, and gives what it printed. */
export async function runScript(code = '', env: Record<string, string>): Promise<string> {
  const args = ['--input-type=module', '-e', code]
  return (await promisify(execFile)(process.execPath, args, { cwd: ROOT, env })).stdout
}
