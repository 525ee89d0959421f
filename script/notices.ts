import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** The licence texts of the packages that some bundled modules come from. */
export function noticesFor(moduleIds: Iterable<string>): string {
  const folders = [...moduleIds].flatMap((id) => /^[^\0]*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? [])
  const notices = [...new Set(folders)].map((folder) => {
    const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim()
    const { name, version, license } = JSON.parse(read('package.json'))
    const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file))
    return [`===== ${name} ${version} (${license})`, ...texts.map(read)].join('\n\n')
  })
  const heading = "Interlock's command line and console include code from these packages."
  return `${[heading, ...[...new Set(notices)].sort()].join('\n\n')}\n`
}
