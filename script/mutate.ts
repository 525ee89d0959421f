// Takes out one safety check at a time, in a copy of the tree, and fails unless a test notices.
// `npm run test:mutation -- stage- nonce` tries only the mutants whose names start that way.
import { execFile } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { z } from 'zod'
import { MUTANTS, type Mutant, mutate } from './mutants/index.ts'

const COPIED = ['orchestrator', 'console', 'sandbox', 'contracts', 'generated', 'script', 'test', 'out']
const SETTINGS = ['package.json', 'tsconfig.json', 'foundry.toml', 'remappings.txt']
// The project's own configuration also bundles the bin, which none of these tests runs.
const VITEST_CONFIG =
  'export default { test: { testTimeout: 120_000, hookTimeout: 120_000, isolate: false, strictTags: false } }'

type Result = { name: string; passed: boolean }

const status = z.object({ status: z.string() })
const forgeReport = z.record(z.string(), z.object({ test_results: z.record(z.string(), status) }))
const vitestReport = z.object({
  testResults: z.array(z.object({ assertionResults: z.array(status.extend({ fullName: z.string() })) })),
})

const copy = mkdtempSync(join(tmpdir(), 'interlock-mutation-'))
process.on('exit', () => rmSync(copy, { recursive: true, force: true }))
process.on('SIGINT', () => process.exit(130))

/** Runs a script in the copy and reads its report. A run that gives none, such as a failed build, is an error. */
async function report<T>(schema: z.ZodType<T>, args: string[]): Promise<T> {
  const [stdout, stderr] = await new Promise<[string, string]>((done) =>
    execFile(process.execPath, args, { cwd: copy, maxBuffer: 2 ** 28 }, (_, ...output) => done(output)),
  )
  const json = stdout.split('\n').find((line) => line.startsWith('{"'))
  if (!json) throw new Error(`${args.join(' ')} gave no report:\n${stdout}${stderr}`)
  return schema.parse(JSON.parse(json))
}

async function runForge(files: string[], pattern: string): Promise<Result[]> {
  const filter = ['--match-path', `{${files.join(',')}}`, '--match-test', pattern]
  const suites = await report(forgeReport, ['script/foundry.mjs', 'forge', 'test', '--json', ...filter])
  return Object.values(suites)
    .flatMap((suite) => Object.entries(suite.test_results))
    .map(([name, result]) => ({ name, passed: result.status === 'Success' }))
}

async function runVitest(files: string[], pattern: string): Promise<Result[]> {
  const flags = ['--bail=1', '--reporter=json', '--testNamePattern', pattern]
  const run = await report(vitestReport, ['node_modules/vitest/vitest.mjs', 'run', ...files, ...flags])
  return run.testResults
    .flatMap((file) => file.assertionResults)
    .filter((test) => test.status === 'passed' || test.status === 'failed')
    .map((test) => ({ name: test.fullName, passed: test.status === 'passed' }))
}

/** Runs the tests that some mutants name, and gives those mutants whose tests failed. One that did not run is an error. */
async function withFailingTests(mutants: readonly Mutant[]): Promise<Mutant[]> {
  const results: Result[] = []
  for (const [ending, run] of Object.entries({ '.sol': runForge, '.ts': runVitest })) {
    const tests = mutants.map(({ caughtBy }) => caughtBy).filter(([file]) => file.endsWith(ending))
    const pattern = tests.map(([, test]) => test.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|')
    if (tests.length > 0) results.push(...(await run([...new Set(tests.map(([file]) => file))], pattern)))
  }
  const own = ({ caughtBy }: Mutant): Result[] => results.filter(({ name }) => name.includes(caughtBy[1]))
  const failing = mutants.filter((mutant) => own(mutant).some(({ passed }) => !passed))
  const missing = mutants.find((mutant) => own(mutant).length === 0)
  if (missing && failing.length === 0) throw new Error(`${missing.caughtBy.join(': ')} did not run`)
  return failing
}

async function isCaught(mutant: Mutant): Promise<boolean> {
  const path = join(copy, mutant.file)
  const source = readFileSync(path, 'utf8')
  writeFileSync(path, mutate(source, mutant))
  const failing = await withFailingTests([mutant])
  writeFileSync(path, source)
  return failing.length > 0
}

const prefixes = process.argv.slice(2)
const unknown = prefixes.find((prefix) => !MUTANTS.some(({ name }) => name.startsWith(prefix)))
if (unknown) throw new Error(`no mutant's name starts with "${unknown}": see script/mutants/`)
const chosen = MUTANTS.filter(({ name }) => prefixes.length === 0 || prefixes.some((p) => name.startsWith(p)))

for (const path of [...COPIED, ...SETTINGS]) cpSync(path, join(copy, path), { recursive: true })
symlinkSync(resolve('node_modules'), join(copy, 'node_modules'))
writeFileSync(join(copy, 'vitest.config.js'), VITEST_CONFIG)

const [broken] = await withFailingTests(chosen)
if (broken)
  throw new Error(`${broken.caughtBy.join(': ')} fails with nothing taken out, so it proves nothing`)

let caught = 0
for (const mutant of chosen) {
  const noticed = await isCaught(mutant)
  console.log(`${noticed ? 'caught  ' : 'SURVIVED'} ${mutant.name}`)
  caught += Number(noticed)
}
console.log(`${caught} of ${chosen.length} mutants were caught`)
process.exitCode = caught === chosen.length ? 0 : 1
