import { execFile } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { afterAll, describe, expect, it, vi } from 'vitest'
import * as library from '../orchestrator/index.ts'
import { compilePolicy } from '../orchestrator/policy/index.ts'
import manifest from '../package.json' with { type: 'json' }
import { startDev } from '../sandbox/dev.ts'
import { PARTIES, USDC } from '../sandbox/world.ts'
import { STRANGER, startChain } from './support/chain.ts'
import { cliEnv, cliPath } from './support/cli.ts'
import { LONG } from './support/long.ts'
import { freePort } from './support/postgres.ts'
import { closeWorkspaces, tempDir } from './support/workspace.ts'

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

function blocks(page: string, language: string): string[] {
  return [...read(`docs/${page}.md`).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(
    ([, code = '']) => code,
  )
}

async function runShell(
  script: string | undefined,
  cwd: string,
  env: Record<string, string> = {},
): Promise<string> {
  const commands = `${blocks('getting-started', 'sh')[0]?.match(/^export PATH=.*/m)}\n${script}`
  const bin = join(cwd, 'node_modules/.bin')
  mkdirSync(bin, { recursive: true })
  writeFileSync(join(bin, 'interlock'), `#!/bin/sh\nexec "${process.execPath}" "${cliPath}" "$@"\n`, {
    mode: 0o755,
  })
  return (await promisify(execFile)('bash', ['-c', commands], { cwd, env: cliEnv(env) })).stdout
}

afterAll(closeWorkspaces)

describe('the examples', () => {
  it('on a local chain pay over MCP, are refused, and pay through the library', LONG, async () => {
    const dev = await startDev({ dir: tempDir() })
    try {
      const [, overMcp, refusal] = blocks('getting-started', 'sh')
      const script = `${overMcp?.replaceAll('8787', String(await freePort()))}kill $!; wait`
      expect(await runShell(script, dev.dir)).toContain('"status":"executed"')
      expect(await dev.cheats.balanceOf(PARTIES.treasury, USDC)).toBe(2_500_000n)
      expect(await runShell(refusal, dev.dir)).toMatch(/BLOCKED.*997\.5 USDC/s)

      const file = join(tempDir(), 'example.mjs')
      const source = JSON.stringify(join(ROOT, 'orchestrator/index.ts'))
      writeFileSync(
        file,
        String(blocks('library', 'js')[0])
          .replace(`'${manifest.name}'`, source)
          .replace('process.env.WORKSPACE', JSON.stringify(dev.dir)),
      )
      const log = vi.spyOn(console, 'log').mockImplementation(() => {})
      await import(pathToFileURL(file).href).finally(() => log.mockRestore())
      expect(await dev.cheats.balanceOf(PARTIES.treasury, USDC)).toBe(4_000_000n)
    } finally {
      await dev.stop()
    }
  })

  it('for a local key lead from an empty folder to a landed transaction', LONG, async () => {
    const chain = await startChain()
    try {
      const [dir, wallet, guardian, owner] = [
        tempDir(),
        await chain.newAccount(),
        await chain.newAccount(),
        await chain.newAccount(),
      ]
      writeFileSync(
        join(dir, '.env'),
        `INTERLOCK_WALLET_KEY=${wallet.key}\nINTERLOCK_GUARDIAN_KEY=${guardian.key}\n`,
      )
      const output = await runShell(`set -e\n${blocks('getting-started', 'sh').at(-1)}`, dir, {
        RPC_URL: chain.url,
        OWNER_KEY: owner.key,
      })
      expect(output).toMatch(/The workspace is ready.*EXECUTED/s)
      expect(await chain.nonce(wallet.address)).toBe(1)
    } finally {
      await chain.stop()
    }
  })

  it('of policies compile', () => {
    const json = (page: string) => blocks(page, 'json').map((code) => JSON.parse(code))
    const [policy, invariants] = json('policy')
    expect(compilePolicy({ policy, invariants }, STRANGER).rules).toHaveLength(4)
    const people = Object.fromEntries(
      ['api', 'finance', 'ops'].map((name, index) => [name, `0x${String(index + 2).repeat(40)}`]),
    )
    const rules = [...json('signatures').flat(), ...json('approval')]
    const extended = { ...policy, addresses: { ...policy.addresses, ...people }, rules }
    expect(compilePolicy({ policy: extended, invariants }, STRANGER).rules).toHaveLength(4)
    const [tokens, limits] = json('value')
    const lending = { ...policy, tokens, addresses: { pool: STRANGER }, use: json('presets'), rules: [] }
    expect(
      compilePolicy({ policy: lending, invariants: { version: 1, ...limits } }, STRANGER).uses,
    ).toHaveLength(1)
  })
})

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

it('every link leads to a file and a heading that exist', () => {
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
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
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
