import { availableParallelism, cpus, loadavg } from 'node:os'
import { messageOf } from '../../orchestrator/model/index.ts'
import {
  burst,
  callsPerPayment,
  dryRunAfterCrash,
  flood,
  guardedBurst,
  idleApproval,
} from './base-payments.ts'
import { idleWatcher, nextReport, revokeUnderLoad } from './base-watching.ts'
import { deployUnderLag } from './deploy.ts'
import type { Figure } from './figure.ts'
import { longHistory, verification } from './history.ts'
import { concurrency, latency, roundTrips } from './network.ts'
import { policyVerdict } from './policy.ts'
import { type Rig, startRig } from './rig.ts'

// `npm run bench [-- ROW ...]`. It exits with 1 if a target is missed. docs/internals/performance.md gives the methods.

const ROWS: Record<string, (rig: Rig) => Promise<Figure[]>> = {
  calls: callsPerPayment,
  burst,
  flood,
  idle: idleWatcher,
  approval: idleApproval,
  revoke: revokeUnderLoad,
  crash: dryRunAfterCrash,
  deploy: deployUnderLag,
  guarded: guardedBurst,
  reconcile: nextReport,
  policy: policyVerdict,
  latency,
  concurrency,
  // Its contracts make anvil slower to mine, which the two rows above would count as the gate's time.
  'round-trips': roundTrips,
  history: longHistory,
  verify: verification,
}

function printTable(figures: readonly Figure[]): void {
  const lines = [
    ['Work', 'Measured', 'Baseline', 'Target', ''],
    ...figures.map(({ work, measured, baseline, target, holds }) => [
      work,
      measured,
      baseline,
      target,
      holds ? 'ok' : 'MISSED',
    ]),
  ]
  const widthOf = (column: number): number => Math.max(...lines.map((cells) => cells[column]?.length ?? 0))
  for (const cells of lines)
    console.log(
      cells
        .map((cell, column) => cell.padEnd(widthOf(column)))
        .join('  ')
        .trimEnd(),
    )
}

const asked = process.argv.slice(2)
const unknown = asked.find((name) => !Object.hasOwn(ROWS, name))
if (unknown !== undefined) {
  console.error(`There is no row "${unknown}". Name any of: ${Object.keys(ROWS).join(', ')}.`)
  process.exit(2)
}

console.log(
  `Node ${process.version}, ${availableParallelism()} x ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`,
)
const rig = await startRig()
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => void rig.close().finally(() => process.exit(1)))
const figures: Figure[] = []
for (const [name, measure] of Object.entries(ROWS)) {
  if (asked.length > 0 && !asked.includes(name)) continue
  console.error(`Measuring ${name}`)
  const failed = (error: unknown): Figure[] => [
    { work: name, measured: messageOf(error), baseline: '', target: '', holds: false },
  ]
  figures.push(...(await measure(rig).catch(failed)))
}
await rig.close()
printTable(figures)
if (figures.some(({ holds }) => !holds)) process.exitCode = 1
