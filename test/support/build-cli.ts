import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { build, type Rolldown, type UserConfig } from 'tsdown'
import type { TestProject } from 'vitest/node'
import { cli } from '../../tsdown.config.ts'

/** One file of a bundle: the files and packages that loading it loads, and the source files that it holds. */
export type Chunk = Pick<Rolldown.OutputChunk, 'fileName' | 'imports' | 'moduleIds'>

/** Bundles into `outDir`, and gives the chunks. */
export async function bundle(config: UserConfig, outDir: string): Promise<Chunk[]> {
  const built = await build({
    ...config,
    outDir,
    dts: false,
    config: false,
    logLevel: 'error',
    report: false,
  })
  return built
    .flatMap(({ chunks }) => chunks)
    .filter((chunk) => chunk.type === 'chunk')
    .map(({ fileName, imports, moduleIds }) => ({ fileName, imports, moduleIds }))
}

declare module 'vitest' {
  interface ProvidedContext {
    cliPath: string
    cliChunks: Chunk[]
  }
}

/** Bundles the bin once, into a folder of this run's own. It is inside the project so that libsql and anvil resolve. */
export async function setup(project: TestProject): Promise<() => void> {
  const cache = join(project.config.root, 'cache')
  mkdirSync(cache, { recursive: true })
  const outDir = mkdtempSync(join(cache, 'cli-'))
  project.provide('cliChunks', await bundle(cli, outDir))
  project.provide('cliPath', join(outDir, 'cli.js'))
  return () => rmSync(outDir, { recursive: true, force: true })
}
