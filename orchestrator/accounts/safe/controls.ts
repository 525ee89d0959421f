import { type Address, getAddress, zeroAddress } from 'viem'
import { together } from '../../chain/index.ts'
import type { ControlChange, Controls } from '../account.ts'
import { anchorOf, controlsOf, type Installation, type SafeControls } from './state.ts'

/** A Safe's controls as the watcher follows them. It also wakes when the module's policy changes. */
export function watchedControls(installation: Installation): Controls {
  const controls = controlsOf(installation.safe)
  return {
    read: together([controls], ([read]) => listed(read)),
    queries: [...controls.queries, ...anchorOf(installation).queries],
    describe: (change) => ({ event: 'safe-changed', message: inWords(installation, change) }),
  }
}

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

function inWords({ operator }: Installation, { control, added, removed }: ControlChange): string {
  const parts = [
    added.length > 0 && `added ${added.join(', ')}`,
    removed.length > 0 && `removed ${removed.join(', ')}`,
  ]
  const how = control === 'threshold' ? `from ${removed} to ${added}` : parts.filter(Boolean).join('; ')
  const isOperator = control === 'owners' && added.includes(getAddress(operator))
  return `the Safe's ${control} changed: ${how}${isOperator ? '. THE OPERATOR IS NOW AN OWNER, so the module no longer bounds its key' : ''}`
}
