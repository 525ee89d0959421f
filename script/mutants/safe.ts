import { gate, type Mutant } from './mutant.ts'

const safe = (file: string): string => `orchestrator/accounts/safe/${file}.ts`
const safeTest = (test: string) => ['test/orchestrator/safe/gate.test.ts', test] as const

const differential = ['test/orchestrator/safe/differential.test.ts', 'and no more'] as const
const thief = ['test/contracts/SafeModule.invariant.t.sol', 'invariant_AThiefIsHeld'] as const

/** The gate's side of a Safe. */
export const SAFE: Mutant[] = [
  {
    name: 'safe-wider-leaf',
    file: safe('compile'),
    remove: 'ranges: rangesOf(demands)',
    put: 'ranges: rangesOf(demands).map((range) => ({ ...range, min: 0n }))',
    caughtBy: differential,
  },
  {
    name: 'safe-thief-window',
    file: 'contracts/safe/Meter.sol',
    remove: 'uint256(chargedAt) + window ?',
    put: 'uint256(chargedAt) + window / 2 ?',
    caughtBy: thief,
  },
  {
    name: 'safe-thief-allowance',
    file: 'contracts/safe/SafeModule.sol',
    remove: '_clearAllowance(calls[i]);',
    caughtBy: thief,
  },
  {
    name: 'safe-room',
    file: gate('check/invariants'),
    remove: 'route?.assertRoom?.(unseen.map(({ plan }) => plan))',
    caughtBy: safeTest('says when budget frees'),
  },
  {
    name: 'safe-in-flight',
    file: safe('route'),
    remove: 'ahead.flatMap(',
    put: 'ahead.slice(0, 0).flatMap(',
    caughtBy: safeTest('counts what is in flight'),
  },
  {
    name: 'safe-rehearsal',
    file: gate('check/simulate'),
    remove: 'await examined.route?.rehearse?.(first)',
    caughtBy: safeTest('is simulated'),
  },
  {
    name: 'safe-lone-allowance',
    file: safe('admit'),
    remove: 'if (!unused) return carried',
    put: 'if (carried) return carried',
    caughtBy: safeTest('an allowance by itself'),
  },
  {
    name: 'safe-owner',
    file: safe('inspect'),
    remove: 'controls.owners.includes(site.sender)',
    put: 'false',
    caughtBy: safeTest('an operator that is an owner'),
  },
]
