import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { createPublicClient, http } from 'viem'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { createInterlock, type Status } from '../../../orchestrator/index.ts'
import { readConfig } from '../../../orchestrator/workspace/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { USDC } from '../../../sandbox/world.ts'
import { startChain } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import { startDevCli } from '../../support/dev.ts'
import { LONG } from '../../support/long.ts'
import {
  approve,
  closeWorkspaces,
  everydayRules,
  setUpWorkspace,
  tempDir,
  transfer,
} from '../../support/workspace.ts'

afterAll(closeWorkspaces)

async function dev(args: string[], dir: string) {
  const running = await startDevCli(args, { dir })
  onTestFinished(async () => void (await running.stop()))
  return running
}

function stamps(dir: string): string[] {
  return readdirSync(dir, { recursive: true, encoding: 'utf8' }).map(
    (name) => `${name} ${statSync(join(dir, name)).mtimeMs}`,
  )
}

test('dev makes a ready workspace, and replaces only its own', LONG, async () => {
  const dir = tempDir()
  const first = await dev([], dir)
  expect(readFileSync(join(dir, '.env'), 'utf8')).not.toContain(first.ownerKey.slice(2))
  const interlock = await createInterlock({ dir, env: {} })
  const statuses = []
  for (const name of first.actions)
    statuses.push((await interlock.send(JSON.parse(readFileSync(join(dir, name), 'utf8')))).status)
  await interlock.close()
  expect(statuses).toEqual(['executed', 'executed', 'executed', 'blocked', 'held'])
  expect(await runCli(['dev'], { dir })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('still runs'),
  })
  expect(await first.stop()).toBe(0)

  const second = await dev(['--keeperhub'], dir)
  expect(readFileSync(join(dir, '.env'), 'utf8')).not.toContain('WALLET_KEY')
  expect([second.approver?.key, second.actions]).toEqual([first.approver?.key, first.actions])
  expect((await runCli(['send', 'actions/pay-usdc.json', '--json'], { dir })).json.status).toBe('executed')
  await second.stop()

  appendFileSync(join(dir, '.env'), 'INSIGHT_API_KEY=real\n')
  const before = stamps(dir)
  expect(await runCli(['dev'], { dir })).toMatchObject({ code: 2, stderr: expect.stringContaining('.env') })
  expect(stamps(dir)).toEqual(before)
})

test("dev's throwaway approver is not anchored on a real chain", LONG, async () => {
  const dir = tempDir()
  const { rpcUrl, ownerKey } = await dev([], dir)
  const node = await startProxy(rpcUrl, {
    intercept: ({ method }) => (method === 'web3_clientVersion' ? { result: 'Geth/v1.16' } : undefined),
  })
  const env = { INTERLOCK_RPC_URL: node.url, INTERLOCK_OWNER_KEY: ownerKey }
  expect(await runCli(['policy', 'anchor'], { dir, env }).finally(node.close)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('addresses.dev-approver'),
  })
})

test("dev takes the repository's own policy", LONG, async () => {
  const dir = tempDir()
  for (const name of ['policy/policy.json', 'policy/invariants.json']) cpSync(name, join(dir, name))
  await dev([], dir)
  for (const token of ['USDC', 'WETH']) {
    const input = JSON.stringify(transfer(token, 'self', `0.001 ${token}`))
    expect((await runCli(['send', '-', '--json'], { dir, input })).json).toMatchObject({ status: 'executed' })
  }
})

test('dev --node puts a model node before a chain that strangers use', LONG, async () => {
  const dir = tempDir()
  const { rpcUrl } = await dev(['--node', 'free'], dir)
  expect(readConfig(dir).rpcUrl).toBe(rpcUrl)
  const client = createPublicClient({ transport: http(rpcUrl), cacheTime: 0 })
  expect((await runCli(['send', 'actions/pay-usdc.json', '--json'], { dir })).json).toMatchObject({
    status: 'executed',
    source: 'eth_simulateV1',
  })
  const toBlock = (await client.getBlockNumber()) - 10n
  await expect(client.getLogs({ fromBlock: toBlock - 10n, toBlock })).rejects.toThrow('10 block range')
  await expect
    .poll(
      async () => {
        const last = (await client.getBlockNumber()) - 10n
        return (await client.getLogs({ address: USDC, fromBlock: last - 9n, toBlock: last })).length
      },
      { timeout: 20_000, interval: 500 },
    )
    .toBeGreaterThan(4)
  const refusals = {
    'is in use': ['--node', 'hosted', '--port', new URL(rpcUrl).port],
    'hosted or free': ['--node', 'paid'],
  }
  for (const [problem, args] of Object.entries(refusals))
    expect(await runCli(['dev', ...args], { dir: tempDir() })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(problem),
    })
})

test(
  'a fork rehearses a workspace with its holdings, and touches neither it nor its chain',
  LONG,
  async () => {
    const chain = await startChain()
    onTestFinished(chain.stop)
    const [usdc, treasury] = [await chain.deployToken('USDC', 6), chain.newAddress()]
    const real = await setUpWorkspace(chain, everydayRules(usdc, treasury))
    await chain.write(usdc, 'mint(address,uint256)', [real.wallet.address, 40_000_000n])
    await real.lands(approve('USDC', 'spender1', '2 USDC'))
    await chain.write(usdc, 'approve(address,uint256)', [chain.newAddress(), 2_500_000n], {
      from: real.wallet.address,
    })
    const [before, block] = [stamps(real.dir), await chain.client.getBlockNumber()]
    expect((await runCli(['dev'], real)).code).toBe(2)

    const fork = await dev(['--fork', chain.url], real.dir)
    const { json: status } = await runCli<Status>(['status', '--json', '--dir', fork.dir])
    const ether = await chain.balanceOf('ETH', real.wallet.address)
    expect(status.balances.map(({ baseUnits }) => baseUnits)).toEqual([String(ether), '40000000'])
    expect(status.caps).toMatchObject([{ used: '4.5 USDC' }])
    const rehearsal = await createInterlock({ dir: fork.dir, env: {} })
    expect(await rehearsal.send(transfer('USDC', 'treasury', '40 USDC'))).toMatchObject({
      status: 'executed',
    })
    expect(await rehearsal.send(approve('USDC', 'spender2', '1 USDC'))).toMatchObject({
      code: 'AGGREGATE_ALLOWANCE_CAP',
    })
    await rehearsal.close()
    await fork.stop()

    expect([stamps(real.dir), await chain.client.getBlockNumber()]).toEqual([before, block])
    expect([await chain.balanceOf(usdc, treasury), existsSync(fork.dir)]).toEqual([0n, false])
  },
)
