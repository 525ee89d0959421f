import { execFile } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { type Address, getAddress, type Hex } from 'viem'
import { expect, it } from 'vitest'
import { calldata, STRANGER } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { deploySafe } from '../../support/safe.ts'
import { everydayRules, setUpWorkspace, tempDir, transfer, useChain } from '../../support/workspace.ts'

const chain = await useChain()

type Printed = {
  calls: { to: Address; value: string; data: Hex; function: string }[]
  module: Address
  batchFile?: string
}

it('a Safe that owns its registries installs, anchors and removes a module from imported files', {
  ...LONG,
  timeout: 300_000,
}, async () => {
  const [usdc, treasury, safe] = [
    await chain.deployToken('USDC', 6),
    chain.newAddress(),
    await deploySafe(chain, '1.5.0'),
  ]
  const rules = everydayRules(usdc, treasury)
  const w = await setUpWorkspace(chain, rules)
  await chain.write(usdc, 'mint(address,uint256)', [safe.address, 10n ** 9n])
  for (const registry of [w.registries.freezeSwitch, w.registries.policyRegistry]) {
    await chain.write(registry, 'transferOwnership(address)', [safe.address], { from: w.owner.address })
    await safe.exec({ to: registry, data: calldata('acceptOwnership()') })
  }
  const run = async <Json>(args: string, input?: object) => {
    const result = await runCli<Json>(args.split(' '), {
      dir: w.dir,
      env: w.env,
      input: input && JSON.stringify(input),
    })
    expect(result.code, result.stdout + result.stderr).toBe(0)
    return result
  }
  /** Has the Safe make the calls in a command's file, and gives their names. */
  const importing = async (args: string): Promise<string[]> => {
    const { calls, batchFile } = (await run<Printed>(`${args} --json`)).json
    if (batchFile) await safe.exec(...JSON.parse(readFileSync(batchFile, 'utf8')).transactions)
    return calls.map((call) => call.function.replace(/\(.*/, ''))
  }

  const { freezeSwitch: FREEZE_SWITCH, policyRegistry: POLICY_REGISTRY } = w.registries
  const env = {
    ...process.env,
    SAFE: safe.address,
    OPERATOR: w.wallet.address,
    FREEZE_SWITCH,
    POLICY_REGISTRY,
    FOUNDRY_BROADCAST: tempDir(),
  }
  const script = [
    'script/foundry.mjs',
    'forge',
    'script',
    'script/DeploySafeModule.s.sol',
    '--rpc-url',
    chain.url,
    '--broadcast',
    '--unlocked',
    '--sender',
    STRANGER,
  ]
  const { stdout } = await promisify(execFile)(process.execPath, script, { env })
  const [, module] = /module: contract SafeModule (0x\w{40})/.exec(stdout) ?? []

  expect(await importing(`safe install --safe ${safe.address} --module ${module}`)).toEqual([
    'list',
    'setPolicy',
    'enableModule',
  ])
  expect(await importing('safe install')).toEqual([])
  expect(existsSync(join(w.dir, '.interlock/safe-batch.json'))).toBe(false)
  await run('send -', transfer('USDC', 'treasury', '5 USDC'))
  expect(await chain.balanceOf(usdc, treasury)).toBe(5_000_000n)

  const figure =
    'could take 500 USDC a day, to treasury, or to anyone by way of spender1, spender2 or spender3'
  const [checked, status] = [(await run('policy check')).stdout, (await run('status')).stdout]
  for (const text of [checked, status]) expect(text).toContain(figure)
  expect(checked).toMatch(/Gate only[\s\S]*IDLE_IN_SAFE/)
  expect(status).toContain(getAddress(safe.address))
  expect((await run('doctor')).stdout).toContain('the operator is none of its owners')
  await run('audit verify')

  w.write({ invariants: { ...rules.invariants, actions: [{ max: 9 }] } })
  expect(await importing('policy anchor --print')).toEqual(['setPolicy', 'setPolicy'])
  await run('freeze --reason test')
  expect(await importing('unfreeze --print')).toEqual(['affirm'])
  await run('send -', transfer('USDC', 'treasury', '6 USDC'))

  expect(await importing('safe remove')).toEqual(['disableModule'])
  expect(await importing('safe remove')).toEqual([])
  expect((await run<{ wallet: string }>('status --json')).json.wallet).toBe(getAddress(w.wallet.address))
})
