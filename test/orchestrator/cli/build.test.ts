import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, inject, it } from 'vitest'
import { sha256 } from '../../../orchestrator/base/index.ts'
import { library } from '../../../tsdown.config.ts'
import { bundle, type Chunk } from '../../support/build-cli.ts'
import { startChain } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import { closeWorkspaces, openRule, setUpWorkspace, tempDir } from '../../support/workspace.ts'

afterAll(closeWorkspaces)

const STAND_INS = /\/sandbox\/(keeperhub\/|insight\.ts)/

/** The source files and packages that are loaded with the chunk that holds a source file. */
function loadedWith(chunks: Chunk[], source: string): string[] {
  const names = new Set(
    chunks
      .filter(({ moduleIds }) => moduleIds.some((id) => id.endsWith(source)))
      .map(({ fileName }) => fileName),
  )
  expect(names.size, source).toBe(1)
  const named = (name: string) => chunks.find(({ fileName }) => fileName === name)
  for (const name of names) for (const imported of named(name)?.imports ?? []) names.add(imported)
  return [...names]
    .flatMap((name) => named(name)?.moduleIds ?? name)
    .map((id) => id.replace(process.cwd(), ''))
}

const matching = (ids: string[], pattern: RegExp): string[] => ids.filter((id) => pattern.test(id))

it('no command but `dev` and `demo` loads the sandbox', () => {
  const commands = readdirSync('orchestrator/cli/commands').filter((file) => !/^de(v|mo)\.ts$/.test(file))
  for (const file of ['main.ts', ...commands.map((command) => `commands/${command}`)])
    expect(matching(loadedWith(inject('cliChunks'), `/cli/${file}`), /^\/sandbox\//), file).toEqual([])
})

it('`demo --rpc` and `dev --fork` load no stand-in service, and the local demo does', () => {
  const standIns = (source: string): string[] => matching(loadedWith(inject('cliChunks'), source), STAND_INS)
  expect([standIns('/commands/demo.ts'), standIns('/commands/dev.ts')]).toEqual([[], []])
  expect(standIns('/demo/local.ts')).not.toEqual([])
})

it('importing the library loads no sandbox, console, MCP SDK, database driver or bundler', async () => {
  const loaded = loadedWith(await bundle(library, tempDir()), '/servers/viem.ts')
  expect(loaded).toContain('viem')
  expect(matching(loaded, /^(\/sandbox\/|\/console\/|@modelcontextprotocol|pg$|libsql$|tsdown$)/)).toEqual([])
})

it("the bin runs a write policy's module in its own process", async ({ onTestFinished }) => {
  const chain = await startChain()
  onTestFinished(chain.stop)
  const source = "export default { beforeWrite: () => ({ decision: 'allow', code: 'FINE' }) }"
  const writePolicy = {
    mode: 'enforce',
    targets: [{ chainId: 84532, contract: 'shop', selectors: ['buy()'], policy: 'mine' }],
    policies: { mine: { kind: 'module', path: 'hook.mjs', sha256: sha256(source) } },
  }
  const rules = [openRule('buy', ['shop'], 'buy()')]
  const addresses = { shop: chain.newAddress() }
  await chain.client.setCode({ address: addresses.shop, bytecode: '0x00' })
  const { dir, env } = await setUpWorkspace(chain, { policy: { addresses, rules, writePolicy } })
  const check = () =>
    runCli(['check', '-', '--json'], { dir, env, input: '{"to":"shop","function":"buy()"}' })
  expect((await check()).json).toMatchObject({ code: 'HOOK_UNAVAILABLE' })
  writeFileSync(join(dir, 'hook.mjs'), source)
  expect((await check()).json).toMatchObject({ status: 'allowed' })
})
