import { relative, resolve } from 'node:path'
import { columns, safe, shellWord } from '../style.ts'

/** Commands to run next, each with its purpose, and with `--dir` unless the workspace is the current folder. */
export function nextLines(
  dir: string,
  steps: readonly (readonly [command: string, purpose: string])[],
): string[] {
  const flag = relative('.', resolve(dir)) === '' ? '' : ` --dir ${shellWord(dir)}`
  const rows = steps.map(([command, purpose]) => [`interlock ${command}${flag}`, `# ${purpose}`])
  return ['', 'Next:', ...columns(rows).map((line) => `  ${safe(line)}`)]
}
