import { execFile } from 'node:child_process'
import { cpSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, expect, it } from 'vitest'
import { sha256 } from '../../../orchestrator/base/index.ts'
import { startChain } from '../../support/chain.ts'
import { cliEnv, cliPath, runCli } from '../../support/cli.ts'
import { closeWorkspaces, openRule, setUpWorkspace, tempDir } from '../../support/workspace.ts'

afterAll(closeWorkspaces)

it('keeps compiled code, but never runs a cache that is broken or of other code', async () => {
  const dir = tempDir()
  cpSync(cliPath, join(dir, 'cli.mjs'))
  cpSync(join(dirname(cliPath), 'cli'), join(dir, 'cli'), {
    recursive: true,
    filter: (path) => !path.includes('.cache'),
  })
  const [cacheFile, main] = [join(dir, `cli/other-${process.arch}.cache`), join(dir, 'cli/main.cjs')]
  const help = async (): Promise<string> =>
    (await promisify(execFile)(process.execPath, [join(dir, 'cli.mjs'), '--help'], { env: cliEnv() })).stdout

  expect(existsSync(cacheFile)).toBe(false)
  const text = await help()
  const { ino } = statSync(cacheFile)
  expect(await help()).toBe(text)
  expect(statSync(cacheFile).ino).toBe(ino)

  writeFileSync(main, readFileSync(main, 'utf8').replace('the current folder', 'THE CURRENT FOLDER'))
  expect(await help()).toContain('THE CURRENT FOLDER')
  writeFileSync(cacheFile, readFileSync(cacheFile).subarray(0, 1_000))
  expect(await help()).toContain('THE CURRENT FOLDER')
})

it("imports a write policy's module, from cached code too", async ({ onTestFinished }) => {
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
  for (const run of ['first', 'cached'])
    expect((await check()).json, run).toMatchObject({ status: 'allowed' })
})
