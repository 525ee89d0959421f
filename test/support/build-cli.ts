import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'tsdown'
import type { TestProject } from 'vitest/node'
import { cli } from '../../tsdown.config.ts'

declare module 'vitest' {
  interface ProvidedContext {
    cliPath: string
  }
}

/** Bundles the bin once, into a folder of this run's own. It is inside the project so that libsql and anvil resolve. */
export async function setup(project: TestProject): Promise<() => void> {
  const cache = join(project.config.root, 'cache')
  mkdirSync(cache, { recursive: true })
  const outDir = mkdtempSync(join(cache, 'cli-'))
  // A fault in one command should fail the tests that run the bin, and leave the others to run.
  await build({ ...cli, outDir, config: false, logLevel: 'error', report: false }).catch(console.error)
  project.provide('cliPath', join(outDir, 'cli.js'))
  return () => rmSync(outDir, { recursive: true, force: true })
}
