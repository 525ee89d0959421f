import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { MUTANTS, mutate } from '../../../script/mutants.ts'

const read = (path: string): string => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8')

it.each(MUTANTS)('the mutant $name still matches once, and its test exists', (mutant) => {
  const source = read(mutant.file)
  expect(mutate(source, mutant)).not.toBe(source)
  expect(read(mutant.caughtBy[0])).toContain(mutant.caughtBy[1])
})

it('the threat model takes each of its 19 losses to tests that exist', () => {
  const losses = read('docs/threat-model.md')
    .split(/^### \d+\. /m)
    .slice(1)
  expect(losses).toHaveLength(19)
  for (const loss of losses) {
    const cited = [...loss.matchAll(/^- \[[^\]]+\]\(\.\.\/(test\/[^)]+)\): (.+)$/gm)]
    expect(cited.length, loss).toBeGreaterThan(0)
    for (const [, file = '', names = ''] of cited)
      for (const name of names.slice(1, -1).split('", "'))
        expect(read(file).includes(name), `${file} has no test "${name}"`).toBe(true)
  }
})
