/** @module-tag slow */

import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Address, zeroAddress } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import type { Decision } from '../../../orchestrator/index.ts'
import { diagnose, initWorkspace, openUndeployed, setConfig } from '../../../orchestrator/workspace/index.ts'
import { interview } from '../../../orchestrator/workspace/interview.ts'
import type { PlayedScene } from '../../../sandbox/demo/demo.ts'
import { type Call, type Faults, startProxy } from '../../../sandbox/provider/proxy.ts'
import { runCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import {
  approve,
  everydayRules,
  setUpWorkspace,
  type TestWorkspace,
  tempDir,
  useChain,
} from '../../support/workspace.ts'

const chain = await useChain()
let usdc: Address

beforeAll(async () => {
  usdc = await chain.deployToken('USDC', 6)
})

describe('doctor', () => {
  const setUp = (): Promise<TestWorkspace> => setUpWorkspace(chain, everydayRules(usdc, chain.newAddress()))

  it('finds nothing in a sound workspace', async () => {
    const { dir, env } = await setUp()
    const { code, stdout } = await runCli(['doctor'], { dir, env })
    expect(code, stdout).toBe(0)
    expect(stdout).not.toContain('→')
  })

  it('says what a day costs, by the pause between looks and by whether an allowance stands', async () => {
    const w = await setUp()
    const cost = async () => {
      const workspace = await openUndeployed(w)
      const text = (await diagnose(workspace).finally(workspace.close)).find(
        ({ check }) => check === 'cost',
      )?.text
      return Number(/about ([\d,]+) calls/.exec(text ?? '')?.[1]?.replaceAll(',', ''))
    }
    const idle = await cost()
    await w.lands(approve('USDC', 'spender1', '1 USDC'))
    const watchful = await cost()
    setConfig(w.dir, 'watch', { pollSeconds: 20 })
    expect(watchful).toBeGreaterThan(idle)
    expect(await cost()).toBeLessThan(idle)
  })

  const faults: [string, (w: TestWorkspace) => unknown, string, string][] = [
    ['another chain', (w) => setConfig(w.dir, 'chainId', 8453), 'node', 'rpcUrl'],
    ['no registries', (w) => setConfig(w.dir, 'registries', undefined), 'registries', 'interlock deploy'],
    [
      'other bytecode',
      (w) => setConfig(w.dir, 'registries', { ...w.registries, auditAnchor: usdc }),
      'registries',
      'interlock.json',
    ],
    [
      'an unknown delegate',
      (w) => chain.delegate(w.wallet.key, usdc),
      'delegation',
      'interlock unfreeze --delegate',
    ],
    [
      'wrong decimals',
      (w) => w.write({ policy: { tokens: { USDC: { address: usdc, decimals: 18 } }, rules: [] } }),
      'tokens',
      'tokens.USDC.decimals',
    ],
    [
      'wrong decimals in force, mended in the files alone',
      async (w) => {
        const address = await chain.deployToken('USDC', 18)
        const withDecimals = (decimals: number) => ({
          policy: { tokens: { USDC: { address, decimals } }, rules: [] },
          invariants: {},
        })
        await w.anchor(withDecimals(18))
        // The token is upgraded once the policy is in force.
        await chain.client.setCode({
          address,
          bytecode: (await chain.client.getCode({ address: usdc })) ?? '0x',
        })
        await chain.client.mine({ blocks: 1 })
        w.write(withDecimals(6))
      },
      'tokens',
      'policy anchor',
    ],
    ['no gas', (w) => chain.client.setBalance({ address: w.wallet.address, value: 1n }), 'gas', 'Send ETH'],
    [
      "another wallet's key",
      (w) => Object.assign(w.env, { INTERLOCK_WALLET_KEY: w.owner.key }),
      'executor',
      "wallet's key",
    ],
    [
      "another guardian's key",
      (w) => Object.assign(w.env, { INTERLOCK_GUARDIAN_KEY: w.owner.key }),
      'roles',
      'guardian set',
    ],
    [
      'a broken policy file',
      (w) => writeFileSync(join(w.dir, 'policy/policy.json'), '{'),
      'policy files',
      'brackets',
    ],
    [
      'a policy with no rules',
      (w) => w.anchor({ policy: { rules: [] }, invariants: {} }),
      'digest',
      'Add a rule',
    ],
    [
      'a fee cap that no transaction fits',
      (w) =>
        w.anchor({
          invariants: { ...everydayRules(usdc, usdc).invariants, fees: { perAction: '1 wei' } },
        }),
      'rehearsal',
      'fee',
    ],
    ['a lost store', (w) => rmSync(join(w.dir, '.interlock'), { recursive: true }), 'freeze', '--new-store'],
  ]

  async function failures({ dir, env }: TestWorkspace): Promise<Record<string, string | undefined>> {
    const workspace = await openUndeployed({ dir, env })
    const findings = await diagnose(workspace).finally(workspace.close)
    return Object.fromEntries(
      findings.filter(({ verdict }) => verdict === 'fail').map(({ check, mend }) => [check, mend]),
    )
  }

  it.each(faults)('names %s, with its mend', async (_, breakIt, check, mend) => {
    const w = await setUp()
    await breakIt(w)
    expect((await failures(w))[check]).toContain(mend)
  })

  const refusing = (isRefused: (call: Call) => boolean): Faults => ({
    intercept: (call) =>
      isRefused(call) ? { error: { code: -32602, message: 'invalid params' } } : undefined,
  })
  const ignoresBlockOverrides: Faults = {
    intercept: ({ method, params }, forward) =>
      method === 'eth_call' ? forward({ method, params: params.slice(0, 3) }) : undefined,
  }

  it.each<[string, Faults, string]>([
    [
      'refuses block overrides',
      refusing(({ method, params }) => method === 'eth_call' && params.length > 3),
      'overrides',
    ],
    ['ignores block overrides', ignoresBlockOverrides, 'overrides'],
    ['only reads', { missingMethods: ['eth_sendRawTransaction'] }, 'methods'],
    ['gives no estimate', { missingMethods: ['eth_estimateGas'] }, 'methods'],
    ['gives no receipts', { missingMethods: ['eth_getTransactionReceipt'] }, 'methods'],
    [
      'traces no call with fees',
      refusing(
        ({ method, params }) =>
          method === 'debug_traceCall' && JSON.stringify(params).includes('maxFeePerGas'),
      ),
      'rehearsal',
    ],
  ])('is not ready on a node that %s', async (_, faults, check) => {
    const [w, proxy] = await Promise.all([setUp(), startProxy(chain.url, faults)])
    setConfig(w.dir, 'rpcUrl', proxy.url)
    expect(await failures(w).finally(proxy.close)).toHaveProperty(check)
  })

  it('tries a fallback node by itself', async () => {
    const [w, proxy] = await Promise.all([
      setUp(),
      startProxy(chain.url, { missingMethods: ['debug_traceCall', 'eth_simulateV1'] }),
    ])
    setConfig(w.dir, 'fallbackRpcUrls', [proxy.url])
    expect(Object.keys(await failures(w).finally(proxy.close))).toEqual(['fallback 1 trace'])
  })
})

it('init turns answers into a policy, and asks again after a bad one', async () => {
  const [dir, payee, { key }] = [tempDir(), chain.newAddress(), await chain.newAccount()]
  const notNode = await startProxy(chain.url, { missingMethods: ['eth_chainId'] })
  const answers = ['htp:/node', notNode.url, chain.url, '0x1234', zeroAddress, payee, '1,5', '0.25']
  const problems: unknown[] = []
  const ask = async (_question: string, problem?: string) => {
    if (problem) problems.push(problem)
    return answers.shift()
  }
  await initWorkspace({ dir, env: { INTERLOCK_WALLET_KEY: key }, ask }).finally(notNode.close)
  const read = (name: string): unknown => JSON.parse(readFileSync(join(dir, `policy/${name}.json`), 'utf8'))
  expect(read('policy')).toMatchObject({
    addresses: { payee },
    rules: [{ to: ['payee', 'self'] }, { revokes: true }],
  })
  expect(read('invariants')).toMatchObject({ outflows: [{ asset: 'ETH', max: '0.25 ETH', window: '24h' }] })
  expect(problems).toEqual([
    expect.stringMatching(/^the URL: is not an http/),
    expect.stringMatching(/^the URL: .*eth_chainId/),
    expect.stringContaining('is not an address'),
    expect.stringContaining('zero address'),
    expect.stringContaining('separator'),
  ])
})

it.each([
  [['0.5eth', '100 usdc'], { ETH: '0.5 ETH', USDC: '100 USDC' }],
  [['5 Gwei', '1 eth', 'lots', '7USDC'], { ETH: '5 gwei', USDC: '7 USDC' }],
])('init reads the amounts %j', async (amounts, daily) => {
  const answers = [chain.newAddress(), ...amounts]
  const choices = await interview(async () => answers.shift(), { USDC: { address: usdc, decimals: 6 } })
  expect(choices.daily).toEqual(daily)
})

describe('demo --rpc', () => {
  it('plays on a node that has no cheats, paid for by a throwaway key', LONG, async () => {
    const proxy = await startProxy(chain.url)
    const env = { INTERLOCK_DEMO_KEY: (await chain.newAccount(0.1)).key }
    const { code, json, stdout } = await runCli<{ scenes: PlayedScene[] }>(
      ['demo', '--rpc', proxy.url, '--json'],
      { env },
    )
    await proxy.close()
    expect(code, stdout).toBe(0)
    expect(json.scenes).toHaveLength(10)
    expect(proxy.calls.filter(({ method }) => /^(anvil|evm)_|^eth_sendTransaction/.test(method))).toEqual([])
  })

  it('refuses a mainnet before it reads the key', async () => {
    const proxy = await startProxy(chain.url, {
      intercept: ({ method }) => (method === 'eth_chainId' ? { result: '0x2105' } : undefined),
    })
    const { code, stderr } = await runCli(['demo', '--rpc', proxy.url])
    await proxy.close()
    expect([code, stderr]).toEqual([2, expect.stringContaining('chain 8453, which may be a mainnet')])
  })
})

it('approve works by file from a machine with no workspace, and reject needs no key', LONG, async () => {
  const [approver, treasury] = [await chain.newAccount(), chain.newAddress()]
  const w = await setUpWorkspace(chain, {
    policy: {
      rules: [
        { name: 'pay', to: [treasury], maxValue: '1 ETH', approval: { approvers: [approver.address] } },
      ],
    },
    invariants: { outflows: [{ asset: 'ETH', max: '1 ETH' }] },
  })
  const { code, json: held } = await runCli<Decision>(['send', '-', '--json'], {
    ...w,
    input: JSON.stringify({ to: treasury, value: '5 wei' }),
  })
  expect([code, held.status]).toEqual([4, 'held'])
  const away = { dir: tempDir(), env: { INTERLOCK_APPROVER_KEY: approver.key } }
  writeFileSync(join(away.dir, 'request.json'), (await runCli(['approve', held.id, '--print'], w)).stdout)
  const signed = await runCli<{ signature: string }>(
    ['approve', held.id, '--request', 'request.json', '--json'],
    away,
  )
  expect(signed.stderr).toContain('send 0.000000000000000005 ETH')
  expect((await runCli(['approve', held.id, '--signature', signed.json.signature], w)).code).toBe(0)
  expect(await chain.balanceOf('ETH', treasury)).toBe(5n)

  const { id } = await w.send({ to: treasury, value: '6 wei' })
  expect(
    (await runCli(['reject', id], { dir: w.dir, env: { ...w.env, INTERLOCK_WALLET_KEY: undefined } })).code,
  ).toBe(0)
  expect((await w.decision(id)).code).toBe('REJECTED')
})
