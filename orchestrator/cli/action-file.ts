import { printable, readUpTo } from '../base/index.ts'
import { type Action, decodeText, InputError, MAX_ACTION_BYTES, parseRequestText } from '../model/index.ts'
import { readTextFile } from '../workspace/index.ts'

const STDIN = 'standard input'

/** Reads an action from a file, or from standard input for `-`. The gate checks its shape, and calls it `source`. */
export async function readActionFile(path: string): Promise<{ action: Action; source: string }> {
  if (path === '-') return { action: parseRequestText(await readStdin(), STDIN) as Action, source: STDIN }
  const source = printable(path)
  const mend = 'Give the path of a JSON action from the current folder, or "-" for standard input.'
  const text = readTextFile(path, source, MAX_ACTION_BYTES)
  if (text === undefined) throw new InputError(source, 'does not exist', mend)
  return { action: parseRequestText(text, source) as Action, source }
}

async function readStdin(): Promise<string> {
  const { bytes, isCut } = await readUpTo(process.stdin, MAX_ACTION_BYTES)
  if (isCut) throw new InputError(STDIN, `is larger than the limit of ${MAX_ACTION_BYTES} bytes`)
  return decodeText(bytes, STDIN)
}
