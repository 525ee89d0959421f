import type { Mutant } from './mutant.ts'

const valueTest = (file: string, test: string) => [`test/orchestrator/value/${file}.test.ts`, test] as const
const harmful = (row: string) => valueTest('table', `a plain wallet when its agent is subverted ${row}`)
const LOAN = valueTest('losses', 'a loan is held to its cap')
const BUDGET = valueTest('losses', 'judges an exchange at its worst')

/** Losses, prices, loans and positions. */
export const VALUE: Mutant[] = (
  [
    ['per-action', 'policy/invariants/losses', 'loss <= allowed', 'true', BUDGET],
    ['draws', 'policy/invariants/losses', 'meter !== LOSS_METER', 'true', BUDGET],
    [
      'stale',
      'policy/prices',
      'now - updatedAt > price.maxAge',
      'false',
      valueTest('losses', 'refuses what needs a price'),
    ],
    [
      'guard',
      'gate/check/effect',
      'appraisal.floors[index]',
      'undefined',
      valueTest('losses', 'goes on chain'),
    ],
    ['debt-cap', 'effects/loans', 'total > cap', 'false', LOAN],
    ['health', 'effects/loans', 'health >= minHealth', 'true', LOAN],
    [
      'in-flight',
      'policy/invariants/judge',
      "[...own, ...others].includes('loan')",
      'false',
      valueTest('loans', 'does not rise twice'),
    ],
    [
      'oracle',
      'protocols/morpho',
      'min(price, firstPrice ?? price)',
      'price',
      harmful('Morpho: pushes the oracle'),
    ],
    [
      'position',
      'gate/check/effect',
      'assertPositionsKept({ ruling, positions })',
      '',
      harmful('positions: adds to a'),
    ],
    ['pre-sign', 'gate/check/effect', 'await assertOrdersSeen(context)', '', harmful('CoW: a blind')],
    [
      'version',
      'gate/check/swap-limits',
      'ruling.matches[index]?.isByVersion',
      'false',
      harmful('router: a minimum that'),
    ],
  ] as const
).map(([name, file, remove, put, caughtBy]) => ({
  name: `value-${name}`,
  file: `orchestrator/${file}.ts`,
  remove,
  put,
  caughtBy,
}))
