import { type Address, getAddress, zeroAddress } from 'viem'
import { z } from 'zod'
import { controlsOf, type SafeControls } from '../../accounts/index.ts'
import { storedBigint, wireAddress } from '../../base/index.ts'
import { readTogether, type Snapshot, viewAt } from '../../chain/index.ts'
import type { Gate } from '../../gate/index.ts'
import { defineNote } from '../../ledger/index.ts'
import { recordEvents, type WatchEvent } from './events.ts'

/** Each control as a list of words, so that one comparison serves them all. */
const seenRecord = z.object({
  safe: wireAddress,
  block: storedBigint,
  controls: z.record(z.string(), z.array(z.string())),
})
const seenNote = defineNote('safe-controls', seenRecord)

function listed(controls: SafeControls): Record<string, string[]> {
  const shown = (...addresses: Address[]): string[] =>
    addresses.filter((one) => one !== zeroAddress).map((one) => getAddress(one))
  return {
    owners: shown(...controls.owners),
    threshold: [String(controls.threshold)],
    modules: shown(...controls.modules),
    guard: shown(controls.guard),
    'module guard': shown(controls.moduleGuard),
    'fallback handler': shown(controls.fallbackHandler),
    implementation: shown(controls.singleton),
  }
}

function changeOf(gate: Gate, control: string, was: readonly string[], now: readonly string[]): WatchEvent[] {
  const [added, removed] = [now.filter((one) => !was.includes(one)), was.filter((one) => !now.includes(one))]
  if (added.length + removed.length === 0) return []
  const parts = [
    added.length > 0 && `added ${added.join(', ')}`,
    removed.length > 0 && `removed ${removed.join(', ')}`,
  ]
  const how = control === 'threshold' ? `from ${was} to ${now}` : parts.filter(Boolean).join('; ')
  const isOperator = control === 'owners' && added.includes(getAddress(gate.sender))
  const message = `the Safe's ${control} changed: ${how}${isOperator ? '. THE OPERATOR IS NOW AN OWNER, so the module no longer bounds its key' : ''}`
  return [{ event: 'safe-changed', level: 'alert', message, details: { control, added, removed } }]
}

/** Alerts to each change in who can move a Safe's funds. The first look at a Safe only takes note of it. */
export async function reviewSafe(gate: Gate, { head }: Snapshot): Promise<WatchEvent[]> {
  const safe = gate.account.installation?.safe
  if (!safe) return []
  const [read] = await readTogether(viewAt(gate.rpc, head), controlsOf(safe))
  const controls = listed(read)
  return gate.ledger.write(async (tx) => {
    const saved = await seenNote.read(tx)
    const seen = saved?.safe === safe ? saved : undefined
    if (seen && seen.block > head.number) return []
    const events = Object.entries(seen?.controls ?? {}).flatMap(([control, was]) =>
      changeOf(gate, control, was, controls[control] ?? []),
    )
    if (!seen || events.length > 0) await seenNote.save(tx, { safe, block: head.number, controls })
    await recordEvents(tx, events)
    return events
  })
}
