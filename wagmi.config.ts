import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { defineConfig, type Plugin } from '@wagmi/cli'
import type { Abi } from 'viem'
import { z } from 'zod'

// `npm run generate` builds here afresh. In `out/`, deleted contracts linger and `forge lint` leaves bare ABIs.
const buildDir = 'cache/generate/out'

const code = z.object({ object: z.string().regex(/^0x[0-9a-f]*$/) })
const artifactSchema = z.object({ abi: z.custom<Abi>(Array.isArray), bytecode: code, deployedBytecode: code })
const originSchema = z.object({
  metadata: z.object({ settings: z.object({ compilationTarget: z.record(z.string(), z.string()) }) }),
})

const artifacts = readdirSync(buildDir, { recursive: true, encoding: 'utf8' })
  .filter((path) => /\.sol[\\/].+\.json$/.test(path))
  .flatMap((path) => {
    const json: unknown = JSON.parse(readFileSync(join(buildDir, path), 'utf8'))
    // A library file that declares no contract has no metadata.
    return Object.entries(originSchema.safeParse(json).data?.metadata.settings.compilationTarget ?? {})
      .filter(([source]) => source.startsWith('contracts/'))
      .map(([, name]) => ({ name, ...artifactSchema.parse(json) }))
  })

const bytecode: Plugin = {
  name: 'Bytecode',
  run: ({ contracts }) => ({
    imports: "import type { Hex } from 'viem'",
    content: contracts
      .flatMap(({ name, meta }) => {
        const artifact = artifacts.find((candidate) => candidate.name === name)
        if (!artifact || artifact.bytecode.object === '0x') return []
        const prefix = meta.abiName.replace(/Abi$/, '')
        return [
          `export const ${prefix}Bytecode: Hex = '${artifact.bytecode.object}'`,
          `export const ${prefix}DeployedBytecode: Hex = '${artifact.deployedBytecode.object}'`,
        ]
      })
      .join('\n\n'),
  }),
}

export default defineConfig({
  out: 'generated/contracts.ts',
  contracts: artifacts.map(({ name, abi }) => ({ name, abi })),
  plugins: [bytecode],
})
