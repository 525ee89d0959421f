import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { compilePolicy } from '../orchestrator/policy/index.ts'
import manifest from '../package.json' with { type: 'json' }
import { startDev } from '../sandbox/dev.ts'
import { startKeeperHub } from '../sandbox/keeperhub/server.ts'
import { PARTIES, USDC } from '../sandbox/world.ts'
import { deployMarket, pricedTokens } from './orchestrator/value/rig.ts'
import { STRANGER } from './support/chain.ts'
import { exampleOf, examplesOf, runShell } from './support/examples.ts'
import { LONG } from './support/long.ts'
import { freePort } from './support/postgres.ts'
import { deploySafe } from './support/safe.ts'
import {
  everydayRules,
  setUpWorkspace,
  type TestWorkspace,
  tempDir,
  transfer,
  useChain,
} from './support/workspace.ts'

// The guides for agents, x402, signers, the console, alerts and services are run beside those features' tests.
const chain = await useChain()
const json = (page: string) => examplesOf(page, 'json').map((code) => JSON.parse(code))

/** Runs a guide's first commands in a workspace. One that fails ends the test. */
const follow = (guide: string, w: TestWorkspace, env: Record<string, string> = {}): Promise<string> =>
  runShell(`set -e\n${exampleOf(`guides/${guide}`, 'sh')}`, w.dir, {
    ...(w.env as Record<string, string>),
    OWNER_KEY: w.owner.key,
    ...env,
  })

async function setUpPayer(): Promise<TestWorkspace & { usdc: `0x${string}` }> {
  const usdc = await chain.deployToken('USDC', 6)
  const w = await setUpWorkspace(chain, everydayRules(usdc, chain.newAddress()))
  await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 10n ** 9n])
  return Object.assign(w, { usdc })
}

describe('the guide', LONG, () => {
  it('to a local chain pays over MCP, is refused, and pays through the library', async () => {
    const dev = await startDev({ dir: tempDir() })
    onTestFinished(dev.stop)
    const [overMcp = '', refusal = ''] = examplesOf('guides/getting-started', 'sh')
    const script = `${overMcp.replaceAll('8787', String(await freePort()))}kill $!; wait`
    expect(await runShell(script, dev.dir)).toContain('"status":"executed"')
    expect(await dev.cheats.balanceOf(PARTIES.treasury, USDC)).toBe(2_500_000n)
    expect(await runShell(refusal, dev.dir)).toMatch(/BLOCKED.*997\.5 USDC/s)

    const file = join(tempDir(), 'example.mjs')
    writeFileSync(
      file,
      exampleOf('reference/actions', 'js')
        .replace(`'${manifest.name}'`, JSON.stringify(join(import.meta.dirname, '../orchestrator/index.ts')))
        .replace('process.env.WORKSPACE', JSON.stringify(dev.dir)),
    )
    const log = vi.spyOn(console, 'log').mockImplementation(() => {})
    await import(pathToFileURL(file).href).finally(() => log.mockRestore())
    expect(await dev.cheats.balanceOf(PARTIES.treasury, USDC)).toBe(4_000_000n)
  })

  it('to a local key leads from an empty folder to a landed transaction', async () => {
    const [dir, wallet, guardian] = [tempDir(), await chain.newAccount(), await chain.newAccount()]
    writeFileSync(
      join(dir, '.env'),
      `INTERLOCK_WALLET_KEY=${wallet.key}\nINTERLOCK_GUARDIAN_KEY=${guardian.key}\n`,
    )
    const script = `set -e\n${exampleOf('guides/getting-started', 'sh', 'On Base Sepolia')}`
    const env = { RPC_URL: chain.url, OWNER_KEY: (await chain.newAccount()).key }
    expect(await runShell(script, dir, env)).toMatch(/The workspace is ready.*EXECUTED/s)
    expect(await chain.nonce(wallet.address)).toBe(1)
  })

  it("to KeeperHub finds its wallet, and affirms its sponsor's delegate", async () => {
    const wallet = await chain.newAccount()
    const hub = await startKeeperHub({ rpcUrl: chain.url, walletKey: wallet.key })
    onTestFinished(hub.close)
    const script = exampleOf('guides/keeperhub', 'sh').replace('keeperhub', `$& --keeperhub-url ${hub.url}`)
    const env = {
      RPC_URL: chain.url,
      OWNER_KEY: (await chain.newAccount()).key,
      KEEPERHUB_API_KEY: hub.apiKey,
    }
    const output = (await runShell(`set -e\n${script}`, tempDir(), env)).toLowerCase()
    expect(output).toContain(wallet.address.toLowerCase())
    expect(output).toContain('0x955d84139e7621bc571b117d8eb5d28a4a222c6f')
  })

  it('to approval pays after the second approver', async () => {
    const [usdc, treasury] = [await chain.deployToken('USDC', 6), chain.newAddress()]
    const [finance, ops] = [await chain.newAccount(), await chain.newAccount()]
    const w = await setUpWorkspace(chain, {
      policy: {
        tokens: { USDC: { address: usdc, decimals: 6 } },
        addresses: { treasury, finance: finance.address, ops: ops.address },
        rules: json('guides/approval'),
      },
      invariants: { outflows: [{ asset: 'USDC', max: '500 USDC' }] },
    })
    await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 10n ** 9n])
    const { id } = await w.send(transfer('USDC', 'treasury', '101 USDC'))
    // `approve` exits 4 for an action that is still held.
    await expect(
      follow('approval', w, { ID: id, INTERLOCK_APPROVER_KEY: finance.key }),
    ).rejects.toMatchObject({ code: 4 })
    await follow('approval', w, { ID: id, INTERLOCK_APPROVER_KEY: ops.key })
    expect(await chain.balanceOf(usdc, treasury)).toBe(101_000_000n)
  })

  it('to lending adds a preset', { timeout: 300_000 }, async () => {
    const market = await deployMarket(chain)
    const w = await setUpWorkspace(chain, { policy: { tokens: pricedTokens(market), rules: [] } })
    const output = await follow('defi', w, { POOL: market.pool })
    expect(output.replace(/\s+/g, ' ')).toContain('may supply, withdraw and repay USDC and WETH at pool')
  })

  it('to a Safe writes the file that enables the module', async () => {
    const [w, safe] = [await setUpPayer(), await deploySafe(chain, '1.4.1')]
    expect(await follow('safe', w, { SAFE: safe.address })).toMatch(/enableModule.*safe-batch\.json/s)
  })

  it('to the guard delegates the wallet', async () => {
    const w = await setUpPayer()
    await follow('guard', w)
    expect(await chain.client.getCode({ address: w.wallet.address })).toMatch(/^0xef0100/)
  })

  it('to auditing, backups and incidents verifies, restores and freezes', async () => {
    const w = await setUpPayer()
    await w.lands(transfer('USDC', 'treasury', '1 USDC'))
    const { freezeSwitch: FREEZE_SWITCH, auditAnchor: AUDIT_ANCHOR } = w.registries
    expect(await follow('audit', w, { RPC_URL: chain.url, FREEZE_SWITCH, AUDIT_ANCHOR })).toMatch(/verifie/i)
    expect(await follow('store', w)).toMatch(/restored/i)
    expect(await follow('runbook', w)).toContain('what you saw')
    await w.refuses(transfer('USDC', 'treasury', '1 USDC'), 'freeze', 'FROZEN')
  })
})

it("the manual's policies compile", () => {
  const [[policy, signing], [invariants]] = [json('reference/policy'), json('reference/budgets')]
  expect(compilePolicy({ policy, invariants }, STRANGER).rules).toHaveLength(4)
  const signer = { ...policy, addresses: { api: STRANGER }, rules: signing }
  expect(compilePolicy({ policy: signer, invariants }, STRANGER).rules).toHaveLength(3)
  const [use, tokens, limits] = json('guides/defi')
  const lending = { ...policy, tokens, addresses: { pool: STRANGER }, use: [use], rules: [] }
  expect(
    compilePolicy({ policy: lending, invariants: { version: 1, ...limits } }, STRANGER).uses,
  ).toHaveLength(1)
})
