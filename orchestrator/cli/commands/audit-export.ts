import { createWriteStream } from 'node:fs'
import { text } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { exportTrail } from '../../ledger/index.ts'
import { InputError, messageOf } from '../../model/index.ts'
import { exportConsole, gateSource } from '../../servers/index.ts'
import { openUndeployed, type Workspace } from '../../workspace/index.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { choiceOption } from '../options.ts'
import { stream } from '../output.ts'
import { done } from '../style.ts'

/** `interlock audit export` */
export function run({
  dir,
  json,
  options,
}: Invocation<{ format?: string; out?: string }>): Promise<Report | number> {
  const { out } = options
  const format = choiceOption(options.format, '--format', ['jsonl', 'markdown', 'html'])
  async function write({ gate }: Workspace): Promise<Report | number> {
    const pieces = format === 'html' ? exportConsole(gateSource(gate)) : exportTrail(gate.ledger, format)
    if (out !== undefined) {
      await pipeline(pieces, createWriteStream(out)).catch((error: NodeJS.ErrnoException) => {
        throw error.syscall ? new InputError('--out', `cannot be written (${messageOf(error)})`) : error
      })
      return { json: { format, out }, text: [done(`Wrote ${out}`)] }
    }
    if (!json) return stream(pieces).then(() => EXIT.ok)
    const whole = await text(pieces)
    if (format !== 'jsonl') return { json: { format, text: whole }, text: [] }
    const lines = whole.split('\n').filter(Boolean)
    return { json: { format, entries: lines.map((line) => JSON.parse(line)) }, text: [] }
  }
  return withWorkspace(dir, write, openUndeployed)
}
