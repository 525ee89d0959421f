import { createWriteStream } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { fileURLToPath } from 'node:url'
import { trailHead, trailPages } from '../../orchestrator/ledger/index.ts'
import { STORE_FILE } from '../../orchestrator/workspace/index.ts'
import type { TestWorkspace } from '../support/workspace.ts'
import { type Figure, medians, ratioFigure } from './figure.ts'
import { payerWithPast } from './past.ts'
import { land, type Rig, runNode } from './rig.ts'

const BARE_VERIFY = fileURLToPath(new URL('bare-verify.mjs', import.meta.url))
const MEMORY_LIMIT_MB = 200
// Linux hands a parent's peak on to its child, so `resourceUsage().maxRSS` would give this process's.
const REPORT_PEAK = `data:text/javascript,import { readFileSync } from 'node:fs';
  process.on('exit', () => console.error(readFileSync('/proc/self/status', 'utf8')))`

let filling: Promise<TestWorkspace> | undefined

/** Both rows use one store, since it takes a while to fill. */
function veteran(rig: Rig): Promise<TestWorkspace> {
  filling ??= payerWithPast(rig, 1_000_000)
  return filling
}

/** A whole payment with no delay to the node, so that nothing hides the store's share. */
export async function longHistory(rig: Rig): Promise<Figure[]> {
  const [old, young] = [await rig.open(await veteran(rig)), await rig.open(await payerWithPast(rig, 1_000))]
  const contenders = { large: () => land(old), small: () => land(young) }
  const { large, small } = await medians(contenders, { warmUp: 15, rounds: 60 })
  return [ratioFigure('Decision after 1,000,000 entries', large, [small, 'after 1,000'], 1.2)]
}

/** The bin verifying an export and the store itself, each with the chain's anchors. */
export async function verification(rig: Rig): Promise<Figure[]> {
  const { dir, gate } = await veteran(rig)
  const exported = join(dir, 'trail.jsonl')
  await pipeline(async function* () {
    for await (const lines of trailPages(gate.ledger)) yield `${lines.join('\n')}\n`
  }, createWriteStream(exported))
  const entries = Number((await gate.ledger.read(trailHead))?.seq) + 1
  const sources = [
    { name: 'export', path: exported, args: [exported] },
    { name: 'store', path: join(dir, STORE_FILE), args: [] },
  ]
  const figures: Figure[] = []
  for (const { name, path, args } of sources) {
    const peaks = { verify: 0, bare: 0 }
    const contender = (who: keyof typeof peaks, command: string[]) => async (): Promise<void> => {
      const { stdout, stderr } = await runNode(['--import', REPORT_PEAK, ...command])
      if (JSON.parse(stdout).entries !== entries) throw new Error(`not all ${entries} entries were read`)
      peaks[who] = Math.max(peaks[who], (Number(/VmHWM:\s*(\d+)/.exec(stderr)?.[1]) * 1024) / 1e6)
    }
    const { verify, bare } = await medians(
      {
        verify: contender('verify', [rig.cli, 'audit', 'verify', ...args, '--json', '--dir', dir]),
        bare: contender('bare', [BARE_VERIFY, path]),
      },
      { warmUp: 0, rounds: 3 },
    )
    const work = `audit verify, 1,000,000 entries, ${name}`
    figures.push(ratioFigure(work, verify, [bare, 'read, parse, SHA-256'], 3), {
      work: '  its peak memory',
      measured: `${peaks.verify.toFixed(0)} MB`,
      baseline: `${peaks.bare.toFixed(0)} MB`,
      target: `under ${MEMORY_LIMIT_MB} MB`,
      holds: peaks.verify < MEMORY_LIMIT_MB,
    })
  }
  return figures
}
