import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, it } from 'vitest'
import * as library from '../orchestrator/index.ts'
import manifest from '../package.json' with { type: 'json' }

const ROOT = fileURLToPath(new URL('..', import.meta.url))
const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8')
const filesIn = (folder: string, ending: string): string[] =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name))
const PAGES = [
  ...readdirSync(ROOT).filter((name) => name.endsWith('.md')),
  ...filesIn('docs', '.md'),
  ...filesIn('policy', '.md'),
]

it('no page or message teaches a command that could download a package by name', () => {
  const launches = /\b(npx|pnpx|bunx|npm (exec|x)|(pnpm|yarn) dlx) +\S|"command": *"(npx|pnpx|bunx|npm)"/
  const installs =
    /\b(npm|pnpm|yarn|bun) (install|i|add)( -\S+)* (?!interlock@(file:|git\+))[\w@]|npm:interlock/
  const lines = [...PAGES, ...filesIn('orchestrator', '.ts'), ...filesIn('sandbox', '.ts')].flatMap((file) =>
    read(file).split('\n'),
  )
  expect(lines.filter((line) => launches.test(line) || installs.test(line))).toEqual([])
})

it('the pages import the package by its name, which is not the stranger’s', () => {
  // The changelog shows how to keep the old name working.
  const manual = PAGES.filter((page) => page !== 'CHANGELOG.md')
  const imported = manual.flatMap((page) => read(page).match(/(?<=from ')interlock[^']*/g) ?? [])
  expect(new Set([manifest.name, ...imported])).toEqual(new Set(['interlock-gate']))
  expect(Object.keys(manifest.bin)).toEqual(['interlock'])
})

it('every link leads to a heading of a file that is packed', () => {
  const packed = [...manifest.files, 'README.md', 'LICENSE']
  const anchorsOf = (page: string): string[] =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title = '']) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page
      const isPacked = packed.some((file) => `${target}/`.startsWith(`${file}/`))
      return isPacked && existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : [`${page}: ${link}`]
    }),
  )
  expect(broken).toEqual([])
})

it('the library exports what its page says, and nothing by accident', () => {
  const errors = ['InputError', 'InterlockError']
  const abis = ['auditAnchorAbi', 'freezeSwitchAbi', 'guardedAccountAbi', 'policyRegistryAbi']
  expect(Object.keys(library).sort()).toEqual(
    [...errors, ...abis, 'createInterlock', 'interlockAccount', 'interlockTransport'].sort(),
  )
})
