import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import type { Hex } from 'viem'

// The build puts what this module reads in its place, so the published package needs neither file.

/** A folder of an installed package. */
export function packageFolder(name: string, ...path: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)), ...path)
}

function codeIn(path: string, pattern: RegExp): Hex {
  const code = pattern.exec(readFileSync(path, 'utf8'))?.[1]
  if (!code) throw new Error(`${path} no longer holds the bytecode that the sandbox needs`)
  return `0x${code}`
}

/** Permit2's runtime code and Multicall3's creation code, as others publish them. */
export function readPublishedCode(): { permit2: Hex; multicall3: Hex } {
  return {
    permit2: codeIn(
      packageFolder('@uniswap/v4-periphery', 'lib/permit2/test/utils/DeployPermit2.sol'),
      /hex"([0-9a-f]+)"/,
    ),
    multicall3: codeIn(
      packageFolder('viem', 'constants/contracts.ts'),
      /multicall3Bytecode =\s*'0x([0-9a-f]+)'/,
    ),
  }
}
