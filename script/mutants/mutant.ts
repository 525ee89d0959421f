/** One safety check taken out, and the test that must then fail. */
export type Mutant = {
  name: string
  file: string
  /** Literal text that occurs exactly once in the file. */
  remove: string
  /** What takes its place; nothing unless given. */
  put?: string
  /** A vitest or forge file, and text from the name of a test in it. */
  caughtBy: readonly [file: string, test: string]
}

/** A test that must fail: its file, and text from its name. */
type Catcher = Mutant['caughtBy']

/** A source file of the gate. */
export const gate = (file: string): string => `orchestrator/gate/${file}.ts`
/** A test of the gate. */
export const gateTest = (file: string, test: string): Catcher => [
  `test/orchestrator/gate/${file}.test.ts`,
  test,
]
/** A test that tampers with one check. */
export const eachCheck = (test: string): Catcher => ['test/orchestrator/red-team/each-check.test.ts', test]

/** A source with a mutant applied. Throws unless its text occurs exactly once, so that none goes stale in silence. */
export function mutate(source: string, { name, file, remove, put = '' }: Omit<Mutant, 'caughtBy'>): string {
  const parts = source.split(remove)
  if (parts.length === 2) return parts.join(put)
  throw new Error(`${name} matches ${file} ${parts.length - 1} times, not once: mend it in script/mutants/`)
}
