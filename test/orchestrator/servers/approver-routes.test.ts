import { afterAll, expect, it, onTestFinished } from 'vitest'
import { timeInWords } from '../../../orchestrator/base/index.ts'
import { approvalLines } from '../../../orchestrator/cli/views/approval.ts'
import { decisionLines } from '../../../orchestrator/cli/views/decision.ts'
import { statusLines } from '../../../orchestrator/cli/views/status.ts'
import type { Action } from '../../../orchestrator/index.ts'
import {
  approvalRequest,
  approve,
  createToken,
  freeze as freezeWith,
  signApproval,
} from '../../../orchestrator/owner/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { runCli } from '../../support/cli.ts'
import { type SetUp, tempDir, transfer, useChain } from '../../support/workspace.ts'
import { ask, closeServed, setUpServed, whilePaused } from './support.ts'

const chain = await useChain()
afterAll(closeServed)

async function setUp(config?: SetUp['config']) {
  const [usdc, boss] = [await chain.deploy('UsdcLikeToken'), await chain.newAccount()]
  const approval = { approvers: ['boss'], expiresAfter: '3h' }
  const bounded = [{ kind: 'send', asset: 'USDC', max: '30 USDC', to: 'clerk' }]
  const pay = (to: string) => ({
    name: to,
    to: ['USDC'],
    function: 'transfer(address,uint256)',
    args: { 0: { in: [to] }, 1: 'any' },
  })
  const w = await setUpServed(chain, {
    config,
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses: { vendor: chain.newAddress(), clerk: chain.newAddress(), boss: boss.address },
      rules: [
        { name: 'pay-eth', to: ['vendor'], maxValue: '1 ETH', approval },
        { ...pay('vendor'), approval },
        { ...pay('clerk'), approval, expect: bounded },
      ],
    },
    invariants: {
      outflows: [
        { asset: 'USDC', max: '200 USDC', window: '2h' },
        { asset: 'ETH', max: '1 ETH' },
      ],
    },
  })
  await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 1_000_000_000n])
  const request = async (id: string) => (await approvalRequest(w.gate, id)).request
  const agree = async (id: string) => approve(w.gate, id, await signApproval(boss.account, await request(id)))
  return { w, request, agree, token: (await createToken(w.gate, 'finance', 'approver')).token }
}

async function skipTo(timestamp: number): Promise<void> {
  await chain.client.setNextBlockTimestamp({ timestamp: BigInt(timestamp) })
  await chain.client.mine({ blocks: 1 })
}

it('the worst case of a plain transfer names its payee, is held to it, and is no wider than its rule', async () => {
  const { w, request, agree } = await setUp()
  const expectation: Action['expect'] = [{ kind: 'send', asset: 'USDC', max: '150 USDC' }]
  const cases: [Action, string][] = [
    [{ to: 'vendor', value: '0.3 ETH' }, 'send 0.3 ETH to vendor'],
    [{ ...transfer('USDC', 'clerk', '20 USDC'), expect: expectation }, 'send 30 USDC to clerk'],
    [{ ...transfer('USDC', 'vendor', '90 USDC'), expect: expectation }, 'send 150 USDC to vendor'],
  ]
  let id = ''
  for (const [action, worst] of cases) {
    const held = await w.send(action)
    id = held.id
    for (const lines of [approvalLines(await request(id)), decisionLines(held, String)])
      expect(lines.join('\n')).toContain(`At worst    ${worst}\n`)
  }
  expect(await agree(id)).toMatchObject({ status: 'executed', declared: [{ max: '150 USDC', to: 'vendor' }] })
})

it('an approved action says which cap it waits for and until when, records that once, and goes then', async () => {
  const { w, agree } = await setUp()
  const hold = async (amount: number) => (await w.send(transfer('USDC', 'vendor', `${amount} USDC`))).id
  const [first, second, third, id] = [await hold(30), await hold(100), await hold(60), await hold(90)]
  const now = async () => Number((await chain.client.getBlock()).timestamp)
  await agree(first)
  await skipTo((await now()) + 600)
  await agree(second)
  const paidAt = await now()
  await skipTo(paidAt + 600)
  await agree(third)

  const { waiting } = await agree(id)
  const until = waiting?.until ?? 0
  expect(waiting?.code).toBe('OUTFLOW_CAP')
  expect(Math.abs(until - (paidAt + 7_200))).toBeLessThan(60)
  const words = `approved, and waits for a cap: 280 USDC in 2h would pass the cap of 200 USDC. There is room at ${timeInWords(until)}`
  for (const lines of [decisionLines(await w.decision(id), String), statusLines(await w.status())]) {
    expect(lines.join('\n')).toContain(words)
    expect(lines.join('\n')).not.toContain('interlock approve')
  }
  await skipTo(until - 120)
  expect((await w.decision(id)).status).toBe('held')
  expect(JSON.stringify(await w.trail()).match(/"event":"waiting"/g)).toHaveLength(1)
  await skipTo(until)
  const sent = await w.decision(id)
  expect([sent.status, sent.waiting]).toEqual(['executed', undefined])
})

it("an approver's token rejects from another machine, and approves nothing without a signature", async () => {
  const { w, token } = await setUp()
  const { id } = await w.send({ to: 'vendor', value: '0.1 ETH' })
  for (const body of [{}, { signature: '0x' }])
    expect((await ask(`${w.url}/approvals/${id}`, token, body)).ok).toBe(false)
  expect((await ask(`${w.url}/approvals/${id}/reject`, token)).status).toBe(405)
  const reject = () =>
    runCli(['reject', id, '--url', w.url, '--reason', 'not ours'], {
      dir: tempDir(),
      env: { INTERLOCK_TOKEN: token },
    })
  expect(await reject()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Rejected: 0.1 ETH to vendor'),
  })
  expect(await w.decision(id)).toMatchObject({ code: 'REJECTED', reason: 'a person rejected it: not ours' })
  expect((await reject()).stderr).toContain('is not waiting for approval')
})

it("an approver's token freezes, and spends the guardian's gas once however often it asks", async () => {
  const { w, token } = await setUp()
  const freeze = (body: object) => ask(`${w.url}/freeze`, token, body)
  for (const body of [{}, { reason: ' ' }, { reason: 'x'.repeat(301) }])
    expect((await freeze(body)).status).toBe(400)
  expect((await w.status()).frozen).toBe(false)
  const nonce = await chain.nonce(w.guardian.address)
  for (const answer of await Promise.all([1, 2, 3].map(() => freeze({ reason: 'a drill' }))))
    expect(await answer.json()).toMatchObject({ frozen: true, onChain: true })
  expect(await chain.nonce(w.guardian.address)).toBe(nonce + 1)
  await w.refuses({ to: 'vendor', value: '0.1 ETH' }, 'freeze')
})

it("a repeated freeze costs no gas while the first has yet to land, or the chain's state cannot be read", async () => {
  const node = await startProxy(chain.url)
  onTestFinished(node.close)
  const { w, token } = await setUp({ rpcUrl: node.url, waitSeconds: 1 })
  const freeze = async () => (await ask(`${w.url}/freeze`, token, { reason: 'again' })).json()
  const nonce = await chain.nonce(w.guardian.address)
  await whilePaused(chain, async () => {
    for (const _ of [1, 2]) expect(await freeze()).toMatchObject({ frozen: true, onChain: false })
  })
  expect(await chain.nonce(w.guardian.address)).toBe(nonce + 1)
  node.faults.missingMethods = ['eth_call']
  const blind = await freeze()
  expect(await chain.nonce(w.guardian.address)).toBe(nonce + 1)
  expect(blind).toMatchObject({ frozen: true, problem: expect.stringContaining('could not be read') })
})

it('a freeze that did not reach the chain is carried there by the next', async () => {
  const { w, token } = await setUp()
  await freezeWith(w.gate, 'with no key at hand', [])
  const answer = await ask(`${w.url}/freeze`, token, { reason: 'again' })
  expect(await answer.json()).toMatchObject({ onChain: true, hash: expect.any(String) })
})

it("the server's own token, which an agent may hold, neither rejects nor freezes", async () => {
  const { w } = await setUp()
  const { id } = await w.send({ to: 'vendor', value: '0.1 ETH' })
  for (const path of [`/approvals/${id}/reject`, '/freeze'])
    expect((await ask(w.url + path, w.token, { reason: 'a drill' })).status).toBe(403)
  expect([(await w.decision(id)).status, (await w.status()).frozen]).toEqual(['held', false])
  expect(await (await ask(`${w.url}/console/trail?after=-1`, w.token)).json()).toMatchObject({
    mayDecide: false,
  })
})
