import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Abi, Hex } from 'viem'
import { z } from 'zod'

/** What it takes to deploy a contract. */
export type Artifact = { abi: Abi; bytecode: Hex }

const FORGE_OUT = fileURLToPath(new URL('../../out', import.meta.url))
const BUILD = 'run `node script/foundry.mjs forge build`'

// forge nests the bytecode, and Uniswap v2's build leaves out the 0x.
const artifactSchema = z.object({
  abi: z.custom<Abi>(Array.isArray),
  bytecode: z
    .union([z.string(), z.object({ object: z.string() }).transform(({ object }) => object)])
    .transform((code): Hex => `0x${code.replace(/^0x/, '')}`),
})

/** The contract of this name that forge built, whichever file holds it. */
export function forgeArtifact(name: string): Artifact {
  const folders = existsSync(FORGE_OUT) ? readdirSync(FORGE_OUT) : []
  const [path, rival] = folders.map((folder) => join(FORGE_OUT, folder, `${name}.json`)).filter(existsSync)
  if (!path) throw new Error(`out/ holds no contract named ${name}: ${BUILD}`)
  if (rival) throw new Error(`${path} and ${rival} share a name: rename one, or delete out/ and ${BUILD}`)
  return artifactSchema.parse(JSON.parse(readFileSync(path, 'utf8')))
}

/** A contract as its makers published it, such as `@uniswap/v2-periphery/build/WETH9.json`. */
export function packageArtifact(specifier: string): Artifact {
  return artifactSchema.parse(JSON.parse(packageFile(specifier)))
}

/** The text of a file in an installed package. */
export function packageFile(specifier: string): string {
  return readFileSync(createRequire(import.meta.url).resolve(specifier), 'utf8')
}
