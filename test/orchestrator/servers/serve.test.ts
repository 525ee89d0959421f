import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { getAddress } from 'viem'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { signApproval } from '../../../orchestrator/owner/index.ts'
import { connectApprovals, serve, startHttpServer } from '../../../orchestrator/servers/index.ts'
import { openWorkspace } from '../../../orchestrator/workspace/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { runCli, spawnCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { type Rules, setUpWorkspace, type TestWorkspace, useChain } from '../../support/workspace.ts'
import { ask, closeServed, newToken, setUpServed, whilePaused } from './support.ts'

const chain = await useChain()

afterAll(closeServed)

const paying = (to: string, approval?: object): Rules => ({
  policy: { rules: [{ name: 'pay', to: [to], maxValue: '1 ETH', approval }] },
  invariants: { outflows: [{ asset: 'ETH', max: '1 ETH' }] },
})

function writeEnv({ dir, env }: TestWorkspace, more: object): void {
  writeFileSync(
    join(dir, '.env'),
    Object.entries({ ...env, ...more })
      .map((entry) => entry.join('='))
      .join('\n'),
  )
}

test(
  'one process serves two wallets, each behind its token, watches them, and drains on SIGTERM',
  LONG,
  async () => {
    const treasury = chain.newAddress()
    const wallets = [await setUpWorkspace(chain, paying(treasury)), await setUpWorkspace(chain)] as const
    const tokens = [newToken(), newToken()] as const
    for (const index of [0, 1] as const) writeEnv(wallets[index], { INTERLOCK_TOKEN: tokens[index] })
    const child = spawnCli([
      'serve',
      '--port',
      '0',
      '--watch',
      '--json',
      ...wallets.flatMap(({ dir }) => ['--workspace', dir]),
    ])
    onTestFinished(() => void child.kill('SIGKILL'))
    let log = ''
    child.stderr.on('data', (chunk) => (log += chunk))
    const { url } = JSON.parse(String((await once(child.stdout, 'data'))[0]))
    const rpc = async (token: string, method: string, ...params: unknown[]) =>
      (await ask(`${url}/rpc`, token, { id: 1, method, params })).json()

    for (const index of [0, 1] as const)
      expect(await rpc(tokens[index], 'eth_accounts')).toMatchObject({
        result: [getAddress(wallets[index].wallet.address)],
      })
    const pay = { to: treasury, value: '0x1' }
    expect(await rpc(tokens[1], 'eth_sendTransaction', pay)).toMatchObject({ error: { code: 4001 } })
    const metrics = (token: string) => ask(`${url}/metrics`, token).then((response) => response.text())
    expect(await metrics(tokens[1])).toMatch(
      /^interlock_decisions_total\{.*status="blocked",stage="policy".*\} 1$/m,
    )
    expect(await metrics(tokens[0])).not.toContain(wallets[1].wallet.address)
    const statusOf = async (path: string) => (await fetch(url + path)).status
    for (const path of ['/', '/healthz', '/readyz']) expect(await statusOf(path)).toBe(200)
    for (const path of [
      '/rpc',
      '/mcp',
      '/metrics',
      '/approvals/1',
      '/approvals/1/reject',
      '/freeze',
      '/console/facts',
    ])
      expect(await statusOf(path)).toBe(401)

    const ended = once(child, 'close')
    const { answer } = await whilePaused(chain, async () => {
      const answer = rpc(tokens[0], 'eth_sendTransaction', pay)
      await vi.waitUntil(async () => (await chain.client.getTxpoolStatus()).pending === 1, 20_000)
      child.kill('SIGTERM')
      await vi.waitUntil(() => log.includes('draining'), 20_000)
      return { answer }
    })
    expect(await answer).toMatchObject({ result: expect.stringMatching(/^0x/) })
    expect(await ended).toEqual([0, null])
    const lines = log
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
    expect(lines).toContainEqual(expect.objectContaining({ message: 'decision', status: 'executed' }))
    expect(lines.filter(({ event }) => event === 'leading')).toHaveLength(2)
    for (const secret of [...tokens, wallets[0].wallet.key]) expect(log).not.toContain(secret)
  },
)

test('with several workspaces, an error names the one at fault', LONG, async () => {
  const [good, bad] = [await setUpWorkspace(chain), await setUpWorkspace(chain)]
  writeEnv(good, { INTERLOCK_TOKEN: newToken() })
  for (const name of ['INTERLOCK_RPC_URL', 'INTERLOCK_WALLET_KEY']) {
    writeEnv(bad, { INTERLOCK_TOKEN: newToken(), [name]: 'unusable' })
    expect(
      await runCli(['serve', '--port', '0', '--workspace', good.dir, '--workspace', bad.dir]),
    ).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`error: ${bad.dir}: ${name}: `),
    })
  }
})

test("neither command starts with the owner's key in reach, unless on a development chain", async () => {
  const proxy = await startProxy(chain.url)
  onTestFinished(() => proxy.close())
  const w = await setUpWorkspace(chain, {
    config: { rpcUrl: proxy.url },
    env: { INTERLOCK_TOKEN: newToken() },
  })
  const local = await openWorkspace({ dir: w.dir, env: { ...w.env, INTERLOCK_OWNER_KEY: w.owner.key } })
  await (await serve([local], { port: 0 })).close().finally(local.close)

  proxy.faults.intercept = ({ method }) =>
    method === 'web3_clientVersion' ? { result: 'Geth/v1.16' } : undefined
  expect(
    await runCli(['mcp'], { dir: w.dir, env: { ...w.env, INTERLOCK_OWNER_KEY: w.owner.key } }),
  ).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('INTERLOCK_OWNER_KEY: is within reach'),
  })
  writeEnv(w, { INTERLOCK_OWNER_KEYSTORE: 'owner.json' })
  const remote = await openWorkspace({ dir: w.dir, env: {} })
  await expect(serve([remote], { port: 0 }).finally(remote.close)).rejects.toThrow(
    'KEYSTORE: is within reach',
  )
  await expect(serve([w.workspace, w.workspace], { port: 0 })).rejects.toThrow("another workspace's token")

  const { url, close } = await serve([w.workspace], { port: 0 })
  proxy.faults.intercept = () => ({ error: { code: -32000, message: 'down' } })
  expect([(await fetch(`${url}/healthz`)).status, (await fetch(`${url}/readyz`)).status]).toEqual([200, 503])
  await close()
})

test('a held action is announced, and an approver elsewhere releases it; the token alone cannot', async () => {
  const announced: unknown[] = []
  const receiver = await startHttpServer({
    port: 0,
    routes: [
      {
        path: '/hook',
        isPublic: true,
        async handle(request, response) {
          announced.push(await json(request))
          response.end()
        },
      },
    ],
  })
  const [treasury, boss] = [chain.newAddress(), await chain.newAccount()]
  const w = await setUpServed(chain, {
    ...paying(treasury, { approvers: [boss.address] }),
    config: { watch: { pollSeconds: 0.1, webhookUrl: `${receiver.url}/hook` } },
    env: { INTERLOCK_WEBHOOK_SECRET: newToken() },
  })
  onTestFinished(async () => {
    await closeServed()
    await receiver.close()
  })
  const pay = { to: treasury, value: '0x5', idempotencyKey: 'order-1' }
  const { id } = (await w.rpc('eth_sendTransaction', pay)).error.data
  await vi.waitUntil(() => JSON.stringify(announced).includes(id), 20_000)

  const remote = connectApprovals(w.url, w.token)
  const request = await remote.request(id)
  await expect(remote.approve(id, await signApproval(w.wallet.account, request))).rejects.toMatchObject({
    code: 'NOT_AN_APPROVER',
  })
  expect((await ask(`${w.url}/approvals/${id}`, w.token, { approver: boss.address })).status).toBe(400)
  expect(await chain.balanceOf('ETH', treasury)).toBe(0n)
  const { status, transactions } = await remote.approve(id, await signApproval(boss.account, request))
  expect(status).toBe('executed')
  expect((await w.rpc('eth_sendTransaction', pay)).result).toBe(transactions[0]?.hash)
  expect(await chain.balanceOf('ETH', treasury)).toBe(5n)
})
