import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { MUTANTS, mutate } from '../script/mutants/index.ts'

// The mutants take half an hour to run, so this is where a change that outdates one is noticed.
it('every mutant still applies to its source', () => {
  for (const mutant of MUTANTS) {
    const source = readFileSync(mutant.file, 'utf8')
    expect(mutate(source, mutant), mutant.name).not.toBe(source)
  }
})
