/** @module-tag slow */

import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { type Address, parseEther } from 'viem'
import { beforeAll, expect, test } from 'vitest'
import type { Decision } from '../../../orchestrator/index.ts'
import { startChain } from '../../support/chain.ts'
import { type CliOptions, runCli, spawnCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import {
  everydayRules,
  setUpWorkspace,
  type TestWorkspace,
  tempDir,
  transfer,
  useChain,
} from '../../support/workspace.ts'

const DROP = { to: 'treasury', value: '0.0004 ETH' }

const chain = await useChain()
let usdc: Address
let shared: TestWorkspace

async function newWallet() {
  const treasury = chain.newAddress()
  return { treasury, wallet: await setUpWorkspace(chain, everydayRules(usdc, treasury)) }
}

function send({ dir, env }: CliOptions, action: object, ...flags: string[]) {
  return runCli<Decision>(['send', '-', ...flags], { dir, env, input: JSON.stringify(action) })
}

beforeAll(async () => {
  usdc = await chain.deployToken('USDC', 6)
  shared = (await newWallet()).wallet
})

test('three separate processes share one cap', LONG, async () => {
  const { wallet, treasury } = await newWallet()
  const first = await send(wallet, DROP, '--json')
  const second = await send(wallet, DROP)
  const third = await send(wallet, DROP)
  expect([first.code, second.code, third.code]).toEqual([0, 0, 3])
  expect(third.stdout).toContain('✓ freeze  ✓ policy  ✓ effect  ✗ invariants  · simulate  · execute')
  expect(third.stdout).toContain('0.0012 ETH in 24h would pass the cap of 0.001 ETH')
  expect(second.stdout).toMatch(/Transaction 0x[0-9a-f]{64} \(success/)
  expect(second.stdout).not.toContain('\u001b')
  expect(await chain.balanceOf('ETH', treasury)).toBe(parseEther('0.0008'))
  expect(await chain.nonce(wallet.wallet.address)).toBe(2)
  const shown = await runCli(['--json', '--dir', wallet.dir, 'show', first.json.id])
  expect(shown.json).toMatchObject({ status: 'executed', transactions: first.json.transactions })
})

test('of 20 processes at once, exactly two land', LONG, async () => {
  const { wallet, treasury } = await newWallet()
  const results = await Promise.all(Array.from({ length: 20 }, () => send(wallet, DROP, '--json')))
  const outcomes = results.map(({ code, json }) => `${code} ${json.code ?? json.status}`).sort()
  expect(outcomes).toEqual([...Array(2).fill('0 executed'), ...Array(18).fill('3 OUTFLOW_CAP')])
  expect(await chain.balanceOf('ETH', treasury)).toBe(parseEther('0.0008'))
  expect(await chain.nonce(wallet.wallet.address)).toBe(2)
})

test("a dry run's effect can be pasted as expect, and --adapt lowers an amount", LONG, async () => {
  const { wallet, treasury } = await newWallet()
  await chain.write(usdc, 'mint(address,uint256)', [wallet.wallet.address, 7_000_000n])
  const action = transfer('USDC', 'treasury', '2.5 USDC')
  const { stdout, code } = await runCli(['check', '-'], { dir: wallet.dir, input: JSON.stringify(action) })
  const pasted = JSON.parse(`{${stdout.slice(stdout.indexOf('"expect"'))}}`)
  expect([code, pasted.expect]).toEqual([
    0,
    [{ kind: 'send', asset: 'USDC', amount: '2.5 USDC', to: 'treasury' }],
  ])
  await wallet.lands({ ...action, ...pasted })
  const adapted = await send(wallet, transfer('USDC', 'treasury', '9 USDC'), '--adapt')
  expect(adapted.stdout).toMatch(/^EXECUTED {2}USDC.transfer\(treasury, 4.5 USDC\).*Tried first/s)
  expect(await chain.balanceOf(usdc, treasury)).toBe(7_000_000n)
})

test.each([
  ['malformed JSON', '{\n"to": "treasury"\n"value": "1"}', /pay.json: line 3.*\n.*commas/],
  [
    'a bad checksum',
    '{"to": "0x036cbD53842c5426634e7929541eC2318f3dCF7e"}',
    /pay.json: to: .*checksum.*copy it/,
  ],
  ['an unknown key', '{"to": "treasury", "vaule": "1"}', /pay.json: unknown key "vaule".*one of: to, value/],
  ['a bare fraction', '{"to": "treasury", "value": "0.5"}', /pay.json: value: .*no unit.*Add its unit/s],
  ['a missing field', '{"value": "1"}', /pay.json: to: is missing; add it/],
])('%s exits 2, naming the file, the field and the mend', async (_, content, message) => {
  writeFileSync(join(shared.dir, 'pay.json'), content)
  const result = await runCli(['send', 'pay.json'], shared)
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) })
})

test('a missing key, a flood and usage mistakes exit 2 with one JSON document', async () => {
  const key = shared.wallet.key
  const results = await Promise.all([
    send({ dir: shared.dir }, DROP, '--json'),
    runCli(['check', '-', '--json'], { dir: shared.dir, input: ' '.repeat(2_000_000) }),
    runCli(['status', '--json'], { dir: tempDir() }),
    runCli(['freeze', '--json']),
    runCli(['--json', key]),
  ])
  const messages = [
    /INTERLOCK_WALLET_KEY: is not set/,
    /standard input: .*limit/,
    /interlock.json: does not/,
    /--reason/,
    /unknown command/,
  ]
  expect(results.map(({ code, json }) => [code, json])).toMatchObject(
    messages.map((message) => [2, { error: { message: expect.stringMatching(message) } }]),
  )
  expect(results.at(-1)?.stdout).not.toContain(key.slice(2))
  expect(await chain.nonce(shared.wallet.address)).toBe(0)
})

test('the wrong chain behind the URL exits 2, and a dead node is a refusal', async () => {
  const other = await startChain({ chainId: 1 })
  const options = { dir: shared.dir, env: { ...shared.env, INTERLOCK_RPC_URL: other.url } }
  const wrong = await send(options, DROP).finally(other.stop)
  expect(wrong).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/interlock.json: rpcUrl: .*serves chain 1,.*correct chainId/s),
  })
  options.env.INTERLOCK_RPC_URL += '/v2/secret-path'
  const [dead, status] = await Promise.all([send(options, DROP), runCli(['status'], options)])
  expect(dead).toMatchObject({ code: 3, stderr: '', stdout: expect.stringMatching(/^BLOCKED.*✗ freeze/s) })
  expect(status).toMatchObject({ code: 3, stdout: expect.stringMatching(/^STOPPED/) })
  expect(dead.stdout + status.stdout).not.toContain('secret-path')
})

test('files saved on Windows read like any other', async () => {
  const { wallet } = await newWallet()
  writeFileSync(join(wallet.dir, 'pay.json'), JSON.stringify(DROP, null, 2))
  writeFileSync(join(wallet.dir, '.env'), `INTERLOCK_WALLET_KEY=${wallet.wallet.key}\n`)
  for (const name of ['pay.json', '.env', 'interlock.json', 'policy/policy.json', 'policy/invariants.json']) {
    const path = join(wallet.dir, name)
    writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replaceAll('\n', '\r\n')}`)
  }
  const { json } = await runCli(['send', 'pay.json', '--json'], { dir: wallet.dir })
  expect(json).toMatchObject({ status: 'executed', warnings: [] })
})

test('a closed pipe is quiet', async () => {
  const child = spawnCli(['audit', 'export'], shared)
  child.stdout.destroy()
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [0, null]])
})
