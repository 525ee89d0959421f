import { once } from 'node:events'
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { STRANGER } from '../../support/chain.ts'
import { runCli, spawnCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { everydayRules, setUpWorkspace, type TestWorkspace, useChain } from '../../support/workspace.ts'

const chain = await useChain()
let w: TestWorkspace

beforeAll(async () => {
  const rules = everydayRules(await chain.deployToken('USDC', 6), chain.newAddress())
  w = await setUpWorkspace(chain, { ...rules, config: { watch: { pollSeconds: 0.05 } } })
})

function startWatcher() {
  const child = spawnCli(['watch'], w)
  onTestFinished(() => void child.kill('SIGKILL'))
  let output = ''
  child.stdout.on('data', (chunk) => {
    output += chunk
  })
  return { child, says: (text: string) => vi.waitFor(() => expect(output).toContain(text), 60_000) }
}

test('`send --reconcile` adds the report to the decision', LONG, async () => {
  const input = JSON.stringify({ to: 'treasury', value: '0.0004 ETH' })
  const { code, json } = await runCli(['send', '-', '--reconcile', '--json'], {
    dir: w.dir,
    env: w.env,
    input,
  })
  expect(json).toMatchObject({
    status: 'executed',
    reconciliation: { status: 'clean', matched: [{ id: json.id }] },
  })
  expect(code).toBe(0)
})

test(
  'a watcher takes over from one that was killed, and `reconcile` shows what it froze for',
  LONG,
  async () => {
    const first = startWatcher()
    await first.says('leading')
    const second = startWatcher()
    expect(await runCli(['watch', '--once'], w)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Caught up'),
    })
    first.child.kill('SIGKILL')
    await chain.client.sendTransactionSync({ account: w.wallet.account, to: STRANGER, value: 10n ** 15n })
    await second.says('ALERT unauthorized')
    second.child.kill('SIGTERM')
    expect(await once(second.child, 'close')).toEqual([0, null])

    const { code, stdout } = await runCli(['reconcile'], w)
    expect(stdout).toMatch(/ETH +0.0004 ETH +0.0014 ETH/)
    expect(code).toBe(3)
  },
)

test('`watch clear` names a spender that is not flagged', async () => {
  const { code, stderr } = await runCli(['watch', 'clear', 'spender1', '--print'], w)
  expect([code, stderr]).toEqual([2, expect.stringContaining('spender1 is not flagged')])
})
