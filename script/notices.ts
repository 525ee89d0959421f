import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageFolder } from '../sandbox/published-code.ts'

/** The licences of the contracts whose bytecode the command line puts on a local chain. */
function contractNotices(): string[] {
  const licence = (name: string, path: string): string =>
    readFileSync(packageFolder(name, path), 'utf8').trim()
  const permit2 = licence('@uniswap/v4-periphery', 'lib/permit2/LICENSE')
  return [
    `===== Permit2 (MIT), as bytecode. Source: https://github.com/Uniswap/permit2\n\n${permit2}`,
    `===== Solmate (AGPL-3.0-only), whose SafeTransferLib is compiled into Permit2. Source: lib/solmate in Permit2's\n\n${licence('@uniswap/v4-periphery', 'lib/permit2/lib/solmate/LICENSE')}`,
    // viem carries the bytecode without its licence, which has the same terms as Permit2's.
    `===== Multicall3 (MIT), as bytecode. Source: https://github.com/mds1/multicall3\n\n${permit2.replace(/Copyright \(c\).*/, 'Copyright (c) 2023 Matt Solomon')}`,
  ]
}

/** The licence texts of the packages that some bundled modules come from, and of the bundled contracts. */
export function noticesFor(moduleIds: Iterable<string>): string {
  const folders = [...moduleIds].flatMap((id) => /^[^\0]*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? [])
  const notices = [...new Set(folders)].map((folder) => {
    const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim()
    const { name, version, license } = JSON.parse(read('package.json'))
    const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file))
    return [`===== ${name} ${version} (${license})`, ...texts.map(read)].join('\n\n')
  })
  const heading = "Interlock's command line and console include code from these packages."
  return `${[heading, ...[...new Set(notices)].sort(), ...contractNotices()].join('\n\n')}\n`
}
