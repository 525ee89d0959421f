import { execFile } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { type Address, getAddress } from 'viem'
import { expect, test } from 'vitest'
import { createInterlock } from '../../../orchestrator/index.ts'
import type { Submission } from '../../../orchestrator/owner/index.ts'
import { readConfig, setConfig } from '../../../orchestrator/workspace/index.ts'
import { startKeeperHub } from '../../../sandbox/keeperhub/server.ts'
import { STRANGER } from '../../support/chain.ts'
import { type CliOptions, runCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { approve, everydayRules, setUpWorkspace, tempDir, useChain } from '../../support/workspace.ts'

const TO_SELF = { to: 'self', value: '0.0001 ETH' }

const chain = await useChain()

/** Runs a command that must succeed. */
async function ok<Json = Record<string, unknown>>(line: string, options: CliOptions): Promise<Json> {
  const result = await runCli<Json>([...line.split(' '), '--json'], options)
  expect(result.code, result.stdout).toBe(0)
  return result.json
}

async function paySelf(options: CliOptions): Promise<string> {
  const interlock = await createInterlock(options)
  const { code, status } = await interlock.send(TO_SELF).finally(interlock.close)
  return code ?? status
}

test('from an empty folder to a payment, with a keystore that cast wrote', LONG, async () => {
  const [wallet, owner, dir] = [await chain.newAccount(), await chain.newAccount(), tempDir()]
  await chain.cast(
    'wallet',
    'import',
    'agent',
    '-k',
    dir,
    '--private-key',
    wallet.key,
    '--unsafe-password',
    'pass word',
  )
  const env = { INTERLOCK_WALLET_KEYSTORE: 'agent', INTERLOCK_WALLET_PASSWORD: 'pass word' }
  const init = `init --rpc ${chain.url}`
  const wrong = await runCli(init.split(' '), { dir, env: { ...env, INTERLOCK_WALLET_PASSWORD: 'other' } })
  expect([wrong.code, existsSync(join(dir, 'interlock.json'))]).toEqual([2, false])

  writeFileSync(join(dir, '.gitignore'), 'notes')
  expect(await ok(init, { dir, env })).toMatchObject({ chainId: 84532, wallet: getAddress(wallet.address) })
  expect(readFileSync(join(dir, '.gitignore'), 'utf8')).toBe('notes\n.env\n.interlock/\nbackups/\n')
  const policy = JSON.parse(readFileSync(join(dir, 'policy/policy.json'), 'utf8'))
  expect([policy.tokens, existsSync(join(dir, 'policy', policy.$schema))]).toEqual([{}, true])

  const asOwner = { dir, env: { INTERLOCK_OWNER_KEY: owner.key } }
  const { digest, warnings } = await ok('policy check', { dir })
  await ok('deploy', asOwner)
  expect([warnings, await ok('policy anchor', asOwner)]).toMatchObject([[], { digest }])
  await ok('send -', { dir, env, input: JSON.stringify(TO_SELF) })
  expect(await chain.nonce(wallet.address)).toBe(1)
  expect(await runCli(init.split(' '), { dir, env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('deployed'),
  })
})

test('a contract as owner makes the printed calls', LONG, async () => {
  const [wallet, guardian] = [await chain.newAccount(), await chain.newAccount()]
  const safe = await chain.deploy('GasStationSafe', [STRANGER])
  const options = {
    dir: tempDir(),
    env: { INTERLOCK_WALLET_KEY: wallet.key, INTERLOCK_GUARDIAN_KEY: guardian.key },
  }
  async function throughSafe(line: string): Promise<void> {
    for (const { to, data } of (await ok<Submission>(`${line} --print`, options)).calls)
      await chain.write(safe, 'execute(address,uint256,bytes)', [to, 0n, data])
  }
  await ok(`init --rpc ${chain.url}`, options)
  await throughSafe(`deploy --owner ${safe}`)
  expect(await paySelf(options)).toBe('NO_POLICY')
  await throughSafe('policy anchor')
  expect(await paySelf(options)).toBe('executed')

  const frozen = await runCli(['freeze', '--reason', 'leak\u001b[2J'], options)
  expect(frozen.stdout).toContain('Frozen on chain')
  const { stdout } = await runCli(['status'], options)
  expect(stdout).toMatch(/^FROZEN.*leak\\u\{1b\}.*cast send 0x\w{40} 0x\w+ /s)
  expect(await paySelf(options)).toBe('FROZEN')
  await throughSafe('unfreeze')
  expect(await paySelf(options)).toBe('executed')

  await throughSafe('guardian set none')
  const { freezeSwitch, policyRegistry } = readConfig(options.dir).registries ?? {}
  for (const registry of [freezeSwitch, policyRegistry])
    expect(BigInt(await chain.read<string>(registry as Address, 'guardian() returns (address)'))).toBe(0n)
})

test('a workspace adopts a set that the forge script deployed', LONG, async () => {
  const [wallet, owner, dir] = [await chain.newAccount(), await chain.newAccount(), tempDir()]
  const forge = ['script/foundry.mjs', 'forge', 'script', 'script/Deploy.s.sol', '--broadcast']
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [...forge, '--rpc-url', chain.url, '--private-key', owner.key],
    {
      env: {
        ...process.env,
        INTERLOCK_OWNER: owner.address,
        INTERLOCK_GUARDIAN: '',
        FOUNDRY_BROADCAST: join(dir, 'broadcast'),
        FOUNDRY_OUT: join(dir, 'out'),
        FOUNDRY_CACHE_PATH: join(dir, 'cache'),
      },
    },
  )
  const printed = [...stdout.matchAll(/(\w+): contract \w+ (0x\w{40})/g)].map(([, name, address]) => [
    name,
    address,
  ])
  const options = { dir, env: { INTERLOCK_WALLET_KEY: wallet.key, INTERLOCK_OWNER_KEY: owner.key } }
  await ok(`init --rpc ${chain.url}`, options)
  setConfig(dir, 'registries', Object.fromEntries(printed))
  expect(await paySelf(options)).toBe('NOT_AFFIRMED')
  await ok('unfreeze', options)
  await ok('policy anchor', options)
  expect(await paySelf(options)).toBe('executed')
})

test("init finds KeeperHub's wallet, and the first sponsored send does not freeze it", LONG, async () => {
  const [wallet, owner, dir] = [await chain.newAccount(), await chain.newAccount(), tempDir()]
  const hub = await startKeeperHub({ rpcUrl: chain.url, walletKey: wallet.key })
  const options = { dir, env: { KEEPERHUB_API_KEY: hub.apiKey, INTERLOCK_OWNER_KEY: owner.key } }
  try {
    const init = await ok(`init --rpc ${chain.url} --executor keeperhub --keeperhub-url ${hub.url}`, options)
    expect(init.wallet).toBe(getAddress(wallet.address))
    expect((await runCli(['deploy'], options)).stdout).toContain(`The delegate ${getAddress(hub.delegate)}`)
    await ok('policy anchor', options)
    expect(await paySelf(options)).toBe('executed')
    expect(await ok('status', options)).toMatchObject({ frozen: false, delegate: getAddress(hub.delegate) })
  } finally {
    await hub.close()
  }
})

test('revoke, review a draft, and hand the trail to an auditor', LONG, async () => {
  const usdc = await chain.deployToken('USDC', 6)
  const rules = everydayRules(usdc, chain.newAddress())
  const wallet = await setUpWorkspace(chain, rules)
  await wallet.lands(approve('USDC', 'spender1', '2 USDC'))
  await wallet.lands(approve('USDC', 'spender2', '1 USDC'))
  expect((await runCli(['revoke'], wallet)).code).toBe(2)
  await ok('revoke --spender spender1', wallet)
  expect((await wallet.status()).allowances).toMatchObject([{ spender: 'spender2' }])

  wallet.write({ policy: { ...rules.policy, rules: [] } })
  const [diff, replay] = await Promise.all([
    runCli(['policy', 'diff'], wallet),
    runCli(['policy', 'replay'], wallet),
  ])
  expect(diff.stdout).toMatch(/Tightens .*pay-eth/)
  expect(replay.stdout).toMatch(/blocked +USDC.approve\(spender1, 2 USDC\), which was executed/)

  await ok('audit anchor', wallet)
  const { stdout: trail } = await runCli(['audit', 'export'], wallet)
  const { freezeSwitch, auditAnchor } = wallet.registries
  const verify = `audit verify - --rpc ${chain.url} --freeze-switch ${freezeSwitch} --audit-anchor ${auditAnchor}`
  const auditor = { dir: tempDir() }
  const cut = `${trail.split('\n').slice(0, 5).join('\n')}\n`
  const results = await Promise.all([
    runCli(['audit', 'verify'], wallet),
    runCli(verify.split(' '), { ...auditor, input: trail }),
    runCli(verify.split(' '), { ...auditor, input: cut }),
    runCli(['audit', 'verify', '-', '--offline'], { ...auditor, input: trail.replace('2 USDC', '1 USDC') }),
  ])
  expect(results.map(({ code }) => code)).toEqual([0, 0, 3, 3])
  expect(results[3].stdout).toMatch(/Problem +seq \d+/)
})
